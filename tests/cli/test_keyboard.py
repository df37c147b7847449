"""What a person does at a real terminal."""

import os
import pty
import signal
import subprocess
import sys

import pytest

from tests.cli.terminals import Terminal
from tests.harness.servers import BIN, clean_environment, eventually

LEFT, UP, HOME, BACKSPACE, CTRL_C, CTRL_D = "\x1b[D", "\x1b[A", "\x01", "\x7f", "\x03", "\x04"


def in_full(case):
    return pytest.param(case, marks=pytest.mark.long)


@pytest.fixture
def table(client):
    """Bo has bet, and plays first. Whoever joins next is dealt 16, and a hit would bust it."""
    table = client.create_table("vegas", players={"bo": 100}, stack="T T 9 9 6 8 K")
    table.join("ada", 100)
    table.seat("bo").bet(10)
    return table


def ada_at(server, table, **environment):
    return Terminal(server, "--table", table.id, "--name", "ada", **environment)


def seated(table):
    return [seat.player_id for seat in table.get().seats if not seat.leaving]


@pytest.mark.parametrize("moment", [in_full("betting"), "waiting", in_full("deciding")])
def test_a_closed_terminal_leaves_its_seat(server, table, moment):
    with ada_at(server, table) as ada:
        ada.is_asked("Your bet")
        if moment != "betting":
            ada.types("10\r")
            ada.sees("Waiting for bo")
        if moment == "deciding":
            table.seat("bo").act("stand")
            ada.is_asked("Hit, stand")
        ada.close_window()
        ada.process.send_signal(signal.SIGHUP)  # as a shell passes it on
        ada.process.wait(30)
    assert seated(table) == ["bo"]


@pytest.mark.long
def test_a_closed_terminal_clears_a_table_of_its_own(server, client):
    before = {table.id for table in client.list_tables()}
    with Terminal(server, "--stack", "T 5 8 9") as terminal:
        terminal.is_asked("Hit or stand?")
        terminal.close_window()
        terminal.process.wait(30)
    assert {table.id for table in client.list_tables()} == before


@pytest.mark.long
def test_output_that_nobody_reads_any_more_leaves_the_seat(server, table):
    command = [BIN / "croupier", "play", "--table", table.id, "--name", "ada"]
    environment = clean_environment(CROUPIER_ADDRESS=server.address)
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen(command, env=environment, **pipes) as ada:
        ada.stdout.readline()
        ada.stdout.close()
        assert b"Traceback" not in ada.communicate(b"10\n", timeout=30)[1]
    assert seated(table) == ["bo"]


@pytest.mark.parametrize("kind", ["xterm", in_full("dumb")])
def test_what_is_typed_while_waiting_is_not_played(server, table, kind):
    with ada_at(server, table, TERM=kind) as ada:
        ada.answers("Your bet", 10)
        ada.sees("Waiting for bo")
        ada.types("h\rh\rh")
        table.seat("bo").act("stand")
        ada.answers("Hit, stand", "s")
        ada.is_asked("Play again?")
        assert "Please answer" not in ada.shown
    assert table.get().seats[1].hands[0].total == 16


@pytest.mark.long
def test_lines_can_be_edited_and_recalled_and_survive_news(server, client):
    table = client.create_table("vegas", stack="T 9 9 8")
    with ada_at(server, table) as ada:
        ada.answers("Your bet", f"x50{LEFT}{LEFT}{BACKSPACE}12")
        ada.sees("too few to bet 1,250")
        ada.is_asked("Your bet")
        ada.types(f"{HOME}7")
        ada.matches("7")
        table.join("bo", 0)
        ada.sees("bo joins")
        ada.answers("Your bet", 6)
        ada.answers("Hit, stand", "s")
        ada.sees("You win 76.")
        ada.answers("Play again?", "?")
        ada.sees("Play another round")
        ada.is_asked("Play again?")
        ada.types(UP)
        ada.matches(r"yes/no\).*\?")
        ada.types("\r")
        assert ada.sees("Play another round")


@pytest.mark.long
def test_the_timer_counts_down_in_the_question(server):
    with Terminal(server, "--turn-timeout", "90", "--stack", "T 5 8 9") as terminal:
        first = int(terminal.matches(r"(\d+) s left\. Hit or stand\?")[1])
        assert 30 < first <= 90
        assert terminal.matches(r"\x1b\[0;1m\d")  # only the digits that change are drawn again


@pytest.mark.parametrize("key", [CTRL_C, CTRL_D])
@pytest.mark.long
def test_ctrl_c_or_d_at_a_question_leaves_and_restores_the_terminal(server, key):
    with Terminal(server, "--stack", "T 5 8 9") as terminal:
        terminal.is_asked("Hit or stand?")
        terminal.types(key)
        terminal.sees("Goodbye.")
        assert (terminal.process.wait(30), terminal.echoes) == (0, True)


@pytest.mark.long
def test_ctrl_c_while_waiting_leaves(server, table):
    with ada_at(server, table) as ada:
        ada.answers("Your bet", 10)
        ada.sees("Waiting for bo")
        ada.types(CTRL_C)
        ada.sees("your hand has yet to settle")
    assert eventually(lambda: seated(table) == ["bo"])


_SIGNAL_INSIDE_THE_EDITOR = """
import signal, sys
from croupier_cli.commands.play.signals import interrupt_on_signals
from croupier_cli.keyboard.editor import Editor

unsent = [getattr(signal, sys.argv[1])]

def called_from(place, answer):
    if place == sys.argv[2] and unsent:
        signal.raise_signal(unsent.pop())
    return answer

interrupt_on_signals()
try:
    Editor(0.01).read(lambda: called_from("drawing", "Hit?"), lambda: called_from("polling", False))
except KeyboardInterrupt:
    sys.exit(7)
"""


@pytest.mark.parametrize(("name", "place"), [("SIGINT", "polling"), ("SIGTERM", "drawing")])
def test_a_signal_in_the_middle_of_the_editors_work_prints_no_traceback(name, place):
    screen, tty = pty.openpty()
    with os.fdopen(screen), os.fdopen(tty):
        done = subprocess.run(
            [sys.executable, "-c", _SIGNAL_INSIDE_THE_EDITOR, name, place],
            stdin=tty,
            stdout=tty,
            stderr=subprocess.PIPE,
            text=True,
            env=clean_environment(TERM="xterm"),
            timeout=60,
        )
    assert (done.returncode, done.stderr) == (7, "")
