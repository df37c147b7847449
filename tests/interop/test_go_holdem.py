"""The hold'em room of the guide for back ends: two instances, a ledger, and crashes of each."""

import json
import random
import re
import subprocess
import sys
from collections import Counter
from contextlib import ExitStack, suppress
from http.client import HTTPConnection
from urllib.parse import urlencode

import pytest

import croupier
from tests.harness.sealed_players import Program
from tests.harness.servers import Server, clean_environment, eventually, free_port
from tests.interop.programs import ROOT, run

pytestmark = pytest.mark.interop

SOURCE = ROOT / "client/examples/go/holdem"
PLAYERS = ["ada", "bob", "cy"]


class Instance:
    def __init__(self, server, *flags):
        self.address = f"127.0.0.1:{free_port()}"
        self._command = [SOURCE / "holdem", "-croupier", server.address, "-listen", self.address]
        self._command += flags

    def start(self):
        self._process = subprocess.Popen(self._command, env=clean_environment())
        return self

    def kill(self):
        self._process.kill()
        self._process.wait()

    def post(self, command, **fields):
        """Send a request until it is answered, and return the status."""

        def status():
            with suppress(ConnectionError):
                connection.close()
                connection.request("POST", f"/main/{command}?{urlencode(fields, doseq=True)}")
                return connection.getresponse().status

        connection = HTTPConnection(self.address, timeout=30)
        try:
            return eventually(status)
        finally:
            connection.close()


class Room:
    def __init__(self, stack, folder, clock):
        self.server = stack.enter_context(Server(folder / "croupier.db"))
        self.client = stack.enter_context(croupier.Client(self.server.address))
        self._file = folder / "ledger.jsonl"
        self.instances = [Instance(self.server, "-clock", clock) for _ in range(2)]
        self.bookkeeper = Instance(self.server, "-ledger", self._file)
        for program in (*self.instances, self.bookkeeper):
            stack.callback(program.start().kill)
        for instance in self.instances:
            assert instance.post("open", player=PLAYERS) == 200
        for player, chips in zip(PLAYERS, (50, 200, 1000), strict=True):
            self.buy(player, chips, payment=player)
        self.game, key = self.client.find_game("holdem/room/main"), self.client.public_key()
        self.players = [
            stack.enter_context(Program(self.server.address, self.game, player, key))
            for player in PLAYERS
        ]

    def buy(self, player, chips, payment):
        """Both instances get each payment, as when the first one's reply is lost."""
        for instance in self.instances:
            assert instance.post("buy", player=player, chips=chips, payment=payment) == 200

    def state(self):
        return json.loads(self.game.get().note)

    def ledger(self):
        return [json.loads(line)["Entry"] for line in self._file.read_text().split("\n")[:-1]]

    def tear_the_ledger(self):
        self.bookkeeper.kill()
        self._file.write_bytes(self._file.read_bytes()[:-9])
        self.bookkeeper.start()


@pytest.fixture
def open_room(tmp_path):
    with ExitStack() as stack:
        yield lambda clock: Room(stack, tmp_path, clock)


def test_hands_verify_and_the_books_balance_through_crashes(open_room):
    room, chance, bought = open_room("10m"), random.Random(1), 1250

    def next_turn():
        nonlocal bought
        state = room.state()
        for seat in state["Seats"]:
            if not (seat["Chips"] or seat["Bought"] or seat["In"]):
                room.buy(seat["Player"], 75, payment=(bought := bought + 75))
        return state["ToAct"] >= 0 and state

    while (state := eventually(next_turn))["Turn"] < 120:
        seat, (first, second) = state["Seats"][state["ToAct"]], chance.sample(room.instances, 2)
        move = {"player": seat["Player"], "turn": state["Turn"], "to": seat["Bet"] + seat["Chips"]}
        action = chance.choices(["fold", "call", "raise"], [1, 8, 1])[0]
        if first.post("move", action=action, **move) != 200:
            assert first.post("move", action="call", **move) == 200
        if state["Turn"] % 20 == 10:
            victim = [first, room.server, room.bookkeeper][state["Turn"] // 20 % 3]
            victim.kill()
            victim.start()
        assert second.post("move", action="call", **move) == 409

    ended = room.game.get().deal.number - 1
    assert ended > 5
    for seat, player in enumerate(room.players):
        player.verdicts(ended)
        dealt_in = [check for check in player.checks if f"seat {seat}" in check.plan]
        assert {check.verdict for check in dealt_in} == {"verified"}
    entries = 3 + ended + (bought - 1250) // 75
    eventually(lambda: len(room.ledger()) == entries)
    room.tear_the_ledger()
    eventually(lambda: len(room.ledger()) == entries)
    books = Counter()
    for entry in room.ledger():
        books.update(entry["Chips"])
    stacks = {s["Player"]: s["Chips"] + s["Bought"] + s["Paid"] for s in room.state()["Seats"]}
    assert (books, books.total()) == (stacks, bought)
    assert [note.text for note in room.game.get(viewer="ada").notes] == [""]


def test_a_timer_that_fired_while_no_instance_ran_is_acted_on_once(open_room):
    room = open_room("10m")
    state = eventually(lambda: (state := room.state())["ToAct"] >= 0 and state)
    for instance in room.instances:
        instance.kill()
    room.game.play(timer=0.01)
    eventually(lambda: room.game.get().timer_fired)
    for instance in room.instances:
        instance.start()

    eventually(lambda: room.state()["Turn"] > state["Turn"])
    room.buy("ada", 1, payment="by which time both instances have read the table")
    after = room.state()
    assert after["Turn"] == state["Turn"] + 1
    assert [seat["In"] for seat in after["Seats"]] == [at != state["ToAct"] for at in range(3)]


def test_a_player_who_has_gone_is_not_waited_for(open_room):
    room = open_room("200ms")
    room.players[2].stop()
    eventually(lambda: (deal := room.game.get().deal).number and "seat 2" not in deal.plan)


def test_the_guides_players_see_their_own_cards_and_verify_a_hand(tmp_path):
    with ExitStack() as stack:
        server = stack.enter_context(Server(tmp_path / "croupier.db"))
        stack.callback((room := Instance(server, "-clock", "10m").start()).kill)
        assert room.post("open", player=["ada", "bob"]) == 200
        screens = []
        for name in ("ada", "bob"):
            assert room.post("buy", player=name, chips=200, payment=name) == 200
            command = [sys.executable, SOURCE / "player.py", name, "--address", server.address]
            player = stack.enter_context(
                subprocess.Popen(command, stdout=subprocess.PIPE, text=True)
            )
            stack.callback(player.kill)
            screens.append(player.stdout)
        for seat, screen in enumerate(screens):
            assert re.fullmatch(rf"Turn 0 is bob's. seat {seat}: \w\w \w\w\n", next(screen))
        assert room.post("move", player="bob", turn=0, action="fold") == 200
        for screen in screens:
            assert next(line for line in screen if "Deal" in line) == "Deal 1 is verified.\n"


def test_the_betting_rules():
    done = run(["go", "test", "."], timeout=400, cwd=SOURCE)
    assert (done.returncode, done.stdout[:2]) == (0, "ok"), done.stdout + done.stderr


def test_the_guide_quotes_the_program():
    source = " ".join(" ".join(path.read_text().split()) for path in SOURCE.glob("*.go"))
    guide = (ROOT / "docs/guides/backends.md").read_text()
    quotes = re.findall(r"^```go\n(.*?)^```", guide, re.M | re.S)
    assert quotes
    assert [quote for quote in quotes if " ".join(quote.split()) not in source] == []
