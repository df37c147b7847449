import os
import subprocess
import sys

import pytest
from matplotlib.image import imread

import croupier
from croupier import v1
from croupier_cli.pictures import check_plot
from croupier_cli.pictures.card import draw_card
from croupier_cli.pictures.plan_plays import index_marks
from tests.harness.servers import BIN, ROOT, clean_environment, run

SMALL = ["--rules", "vegas", "--set", "decks=1", "--seed", 1]
SHORT = ["--rounds", "1000", "--seed", "1"]


def test_a_card_has_every_play_and_joins_rows_that_are_alike(client, tmp_path):
    draw_card(
        path := tmp_path / "card.svg", client.chart("vegas"), "T", ["$1 to $5"], {("Hard 4", "2")}
    )
    drawn = path.read_text()
    for words in ("5–8", "13–16", "A, A", "Ds", "H*", "split", "$1 to $5"):
        assert f"<!-- {words} -->" in drawn
    assert "surrender" not in drawn


def test_a_plans_card_writes_each_index_as_a_departure_from_the_chart(client):
    table = (
        "Hand,Up,Index,Above,Below\nInsurance,A,3,Y,N\n13,2,-1,S,H\nA8,5,1,D,S\nTT,6,4,P,S\n"
        "15,10,4,S,H\n15,10,0,R,H\n16,10,0,S,H\n17,A,2,S,R\n11,6,-9,S,H\n"
    )
    *_, run = client.simulate("H17 LS", 1, counting=croupier.counting(index_file=table))
    assert index_marks(
        v1.PlanResponse(chart=client.chart("H17 LS"), index_plays=run.index_plays)
    ) == {
        ("Hard 13", "2"): ("H<−1",),
        ("Soft 19", "5"): ("D≥1",),
        ("Pair 10", "6"): ("P≥4",),
        ("Hard 15", "10"): ("U≥0", "else S≥4"),
        ("Hard 16", "10"): ("else S≥0",),
        ("Hard 17", "A"): ("U<2",),
        ("Hard 11", "6"): ("S≥−9", "H<−9"),
    }


@pytest.mark.long
@pytest.mark.parametrize(
    ("flags", "words"),
    [
        (
            ["--rules", "2D", "--system", "ko", "--bankroll", "$50,000", "--limits", "25-200"],
            ["KO at 2D S17 DAS 75%", "2 3 4 5 6 7", "Start each shoe at", "−4", "25", "50,000"],
        ),
        (
            [
                *SMALL[:4],
                "--max-indices",
                500,
                "--enter-at",
                1,
                "--leave-at",
                -1,
                "--move-cost",
                6,
                "--spots",
                2,
            ],
            ["Join a shoe at", "Leave it at or below", "Spots", "Take it from"],
        ),
        (["--rules", "simple", "--max-indices", 0], ["Hi-Lo at simple", "Bets in units"]),
    ],
    ids=["KO in money", "every index", "the simple game"],
)
def test_a_plan_is_drawn_as_a_card(croupier_says, tmp_path, flags, words):
    croupier_says("plan", *flags, "--rounds", "1M", "--seed", 1, "--card", tmp_path / "card.svg")
    drawn = (tmp_path / "card.svg").read_text()
    assert [one for one in words if f"<!-- {one} -->" not in drawn] == []


@pytest.mark.long
@pytest.mark.parametrize(
    ("name", "opening"), [("a.png", b"\x89PNG"), ("a.PDF", b"%PDF"), ("a.svg", b"<?xml")]
)
def test_a_chart_is_drawn_in_each_format(croupier_says, tmp_path, name, opening):
    own = ROOT / "tests/rpc/chart.csv"
    assert "it costs" in croupier_says(
        "chart", own, "--rules", "european", "--plot", tmp_path / name
    )
    assert (tmp_path / name).read_bytes().startswith(opening)


@pytest.mark.long
@pytest.mark.parametrize(
    "arguments",
    [
        ["simulate", "--rounds", 1],
        ["simulate", *SMALL, "--rounds", 500, "--ramp", "0:0", "--bankroll", 5],
        ["simulate", *SMALL, "--rounds", "1M", "--system", "ko", "--spots", 2, "--bankroll", "1e9"],
        ["plan", "--rounds", "10k", "--bankroll", 10, "--hours", 1],
        ["plan", *SMALL, "--rounds", 1, "--max-indices", 500],
    ],
    ids=["one round", "no bets", "a vast bankroll", "no ramp wins", "every index"],
)
def test_an_odd_run_still_makes_a_page(server, tmp_path, arguments):
    page = tmp_path / "page.png"
    done = run("croupier", *arguments, "--plot", page, CROUPIER_ADDRESS=server.address)
    assert (done.returncode, ".py:" in done.stderr) == (0, False), done.stderr
    assert imread(page).shape[:2] == (1040, 1430)


@pytest.mark.parametrize(
    ("name", "saying"),
    [("a.jpg", ".png, .svg or .pdf"), ("no/a.png", "No such file"), ("folder.png", "directory")],
)
def test_a_path_that_cannot_be_drawn_to_is_refused(tmp_path, name, saying):
    (tmp_path / "folder.png").mkdir()
    with pytest.raises(croupier.InvalidArgumentError, match=saying):
        check_plot(tmp_path / name)


def test_checking_a_path_changes_nothing(tmp_path):
    (old := tmp_path / "old.png").write_text("kept")
    check_plot(old)
    check_plot(tmp_path / "new.png")
    assert (list(tmp_path.iterdir()), old.read_text()) == ([old], "kept")


@pytest.mark.long
def test_without_matplotlib_a_plot_is_one_line_before_any_work(server, tmp_path):
    program = "import sys; sys.modules['matplotlib'] = None; import croupier_cli.app as a; a.main()"
    done = subprocess.run(
        [sys.executable, "-c", program, "plan", "--rounds", "1e11", "--plot", tmp_path / "a.png"],
        env=clean_environment(CROUPIER_ADDRESS=server.address),
        capture_output=True,
        text=True,
        timeout=60,
    )
    assert (done.returncode, len(done.stderr.splitlines())) == (1, 1)
    assert "pip install '.[plot]'" in done.stderr


@pytest.mark.long
@pytest.mark.parametrize(
    ("command", "saves"),
    [
        (["chart"], ["--plot"]),
        (["simulate", *SHORT], ["--plot"]),
        (["compare", *SHORT, "--max-indices", "0", "--vary", "decks=1,2"], ["--plot"]),
        (["plan", *SHORT], ["--plot", "--card", "--save-indices"]),
        (["plan", *SHORT, "--json"], ["--plot"]),
    ],
)
def test_files_are_saved_though_nobody_reads_the_output(server, tmp_path, command, saves):
    reader, writer = os.pipe()
    os.close(reader)  # This is what `| head` does once it has its lines.
    paths = {flag: tmp_path / f"{flag[2:]}.svg" for flag in saves}
    ran = subprocess.run(
        [BIN / "croupier", *command, *(f"{flag}={path}" for flag, path in paths.items())],
        stdout=writer,
        stderr=subprocess.PIPE,
        text=True,
        env=clean_environment(CROUPIER_ADDRESS=server.address),
    )
    os.close(writer)
    assert sorted(tmp_path.iterdir()) == sorted(paths.values()), ran.stderr
    assert "Traceback" not in ran.stderr
