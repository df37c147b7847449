"""`croupier drill`, and `play --coach` with the same saved plan."""

import json
import re

import pytest

import croupier
from croupier import v1
from croupier_cli.parsing.flags import RuleFlags
from croupier_cli.practice import Strategy, read_strategy
from tests.cli.terminals import Terminal
from tests.harness.servers import run

INDICES = "Hand,Up,Index,At or above,Below\n12,4,3,stand,hit\n"


@pytest.fixture(scope="module")
def plan(server, tmp_path_factory):
    folder = tmp_path_factory.mktemp("plan")
    (folder / "indices.csv").write_text(INDICES)
    flags = ["--set", "decks=1", "--limits", "25-200", "--rounds", "1M", "--seed", "1", "--json"]
    done = run(
        "croupier", "plan", *flags, "--indices", folder / "indices.csv", "--address", server.address
    )
    (folder / "plan.json").write_text(done.stdout)
    return folder / "plan.json"


def read(path):
    return read_strategy(path, RuleFlags(), None)


def test_a_miss_comes_round_again_and_mistakes_are_ranked_by_exact_cost(croupier_says, client):
    shown = croupier_says("drill", "--seed", "1", "--questions", "4", text="what\n" + "s\n" * 8)
    hands = re.findall(r"^(.+), (.+) against (.+)$", shown, re.MULTILINE)
    assert (len(hands), len(set(hands)), shown.count("Please answer")) == (9, 4, 1)
    costs = []
    for *cards, up in set(hands):
        values = client.evaluate_hand("vegas", cards, up)
        costs.append(getattr(values, croupier.action_name(values.best)) - values.stand)
    wanted = [f"{cost:.2%}" for cost in sorted(costs, reverse=True) if cost]
    assert len(wanted) > 1
    assert re.findall(r"[0-9.]+%$", shown, re.MULTILINE) == wanted
    assert f"{4 - len(wanted)} of 4 right the first time." in shown


@pytest.mark.long
def test_a_plan_is_drilled_to_the_end_by_one_who_learns_from_each_miss(server, plan):
    flags = ["--questions", "1", "--at-once", "52", "--seed", "1"]
    with Terminal(server, plan, *flags, name="drill", TERM="dumb") as terminal:
        for question in ("? (h/s", "? (h/s", "Running count?", "True count?", "Your bet?"):
            if question == "Running count?":
                terminal.answers("Press Enter to start.", "")
                ranks = re.findall("(.)[♣♦♥♠]", terminal.matches(r".*?Running count\?")[0])
                terminal.types(f"{sum((r in '23456') - (r in '0JQKA') for r in ranks)}\r")
                terminal.sees("which is within 30 s")
            else:
                terminal.answers(question, "?")
                terminal.answers(question, terminal.matches(r"answer is (\S+)\.\s")[1])
            terminal.sees("Right.")
        terminal.sees("1 of 5 right the first time.")
        assert terminal.process.wait(60) == 0


@pytest.mark.parametrize("key", ["\x03", pytest.param("\x04", marks=pytest.mark.long)])
def test_ctrl_c_and_ctrl_d_end_with_the_mistakes(server, key):
    with Terminal(server, name="drill") as terminal:
        terminal.answers("(h/s", "?")
        terminal.is_asked("(h/s")
        terminal.types(key)
        terminal.sees("0 of 1 right the first time.")
        assert terminal.process.wait(60) == 0


def test_the_coach_judges_bets_and_index_plays_by_the_plan(croupier_says, plan):
    answers = "hint\n$200\ns\nnope\n"
    shown = croupier_says("play", "--coach", plan, "--stack", "9 T 3 4 T", text=answers)
    least = 25 * read(plan).units_at(0)
    assert f"Hint: at a count of 0 the plan bets {least}." in shown
    assert re.search(rf"Coach: at a count of 0 the plan bets {least}. Yours costs about \d", shown)
    assert "Coach: hit, at a count of +2 (12 v 4: stand from +3, and hit below)." in shown
    assert "0 of 1 bets were the plan's" in shown


@pytest.mark.long
@pytest.mark.parametrize("command", [["drill"], ["play", "--coach"]])
def test_a_file_that_is_neither_kind_is_refused_in_one_line(server, tmp_path, command):
    (saved := tmp_path / "plan.txt").write_text("Win per hour  +12.5\n")
    done = run("croupier", *command, saved, "--address", server.address)
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (1, "", 1)
    assert "not from plan --json, so it was read as an index table. No row" in done.stderr


def test_too_much_and_too_little_both_cost_something():
    rows = [
        v1.CountResult(count=n, units=bet, spots=1, expected_return=n / 100, mean_square=1)
        for n, bet in ((1, 2), (2, 4))
    ]
    rows[0].frequency = 0.5
    strategy = Strategy(
        v1.Counting(), v1.PlanResponse(by_count=rows, expected_return=0.02, standard_deviation=2)
    )
    costs = [strategy.bet_cost(2, units) for units in (2, 4, 8)]
    assert costs == pytest.approx([0.01, 0, 0.04])
    assert strategy.miscount_cost(0.5) == pytest.approx(0.5 * 0.5 * 0.01)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-be"])
def test_a_plan_reads_the_same_however_it_was_saved(plan, tmp_path, encoding):
    saved = tmp_path / "plan.txt"
    saved.write_text(plan.read_text(), encoding, newline="\r\n")
    assert read(saved) == read(plan)
    saved.write_bytes(saved.read_bytes()[:1001])
    with pytest.raises(croupier.InvalidArgumentError, match=r"plan\.txt: The JSON is cut short"):
        read(saved)


@pytest.mark.parametrize(
    ("change", "why"),
    [
        (lambda fields: {"house_edge": 0.004}, "not a plan"),
        (lambda fields: [fields], "not a plan"),
        (lambda fields: fields | {"chip": "lots"}, "damaged"),
        (lambda fields: fields | {"newer": 1}, "newer croupier"),
        (lambda fields: fields | {"by_count": []}, "no results"),
        (lambda fields: fields | {"ramp": [{"units": 3}]}, "ramps differ"),
    ],
)
def test_other_json_is_refused_in_one_line(plan, tmp_path, change, why):
    (saved := tmp_path / "other.json").write_text(json.dumps(change(json.loads(plan.read_text()))))
    with pytest.raises(croupier.InvalidArgumentError, match=f"^[^\n]*{why}[^\n]*$"):
        read(saved)
