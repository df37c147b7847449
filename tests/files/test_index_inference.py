"""Index tables that leave something out, and those that a loose reader would misread."""

import pytest

import croupier
from croupier_server.domain.errors import Refusal
from croupier_server.domain.strategy.index_plays import ILLUSTRIOUS_18
from croupier_server.files import read_index_table, write_indices
from tests.files.sample_indices import read, table_bytes


@pytest.mark.parametrize(
    ("name", "inferred"),
    [
        ("index-no-action.md", 3),
        ("index-in-words.md", 0),
        ("index-qualified-action.md", 0),
        ("index-rank-dash.md", 0),
        ("index-heading-words.md", 0),
        ("index-action-under-index.md", 0),
        ("index-side-by-side.md", 0),
        ("index-grid.txt", 4),
    ],
)
def test_a_saved_table_reads_as_its_clean_form(name, inferred):
    plays, reported = read(name)
    clean = table_bytes(name.partition(".")[0] + ".clean.csv").decode().splitlines()[1:]
    assert (plays, len(reported)) == (clean, inferred)


@pytest.mark.parametrize("rules", ["vegas", "8D H17 LS", "DD"])
def test_the_illustrious_18_need_no_actions(rules):
    whole = write_indices(ILLUSTRIOUS_18).splitlines()[1:]
    rows = " / ".join(line.rsplit(",", 2)[0] for line in whole)
    assert read(f"Hand,Up,Index / {rows}", rules)[0] == whole


@pytest.mark.parametrize(
    ("table", "plays"),
    [
        ("Hand,Up,TC >,Play / 12,3,1,stand", "Hard 12,3,2,stand,hit"),
        ("hand,dealer,index,over,under / 16,10,0,H,S", "Hard 16,10,0,hit,stand"),
        ("Hand,Up,Index,Play / 13,2,>=-1,hit", "Hard 13,2,-1,hit,stand"),
        ("Hand,Up,Index,Play / 13,2,-1,hit", "Hard 13,2,-1,stand,hit"),
        ("Hand,Up,Index,Below / 13,2,-1,hit", "Hard 13,2,-1,stand,hit"),
        ("Hand,Up,Index,Play / 15,10,<0,hit", "Hard 15,10,0,surrender,hit"),
        ("Play,Index / 14 v 2 (hit below),-4", "Hard 14,2,-4,stand,hit"),
        (
            "Play,Index / 14 v 10,3 / 15 v 10,0",
            "Hard 14,10,3,surrender,hit / Hard 15,10,0,surrender,hit",
        ),
        ("Hand,Up,Surrender at / 16,10,0", "Hard 16,10,0,surrender,hit"),
        ("Hand,Up,Hit below / 12,4,0", "Hard 12,4,0,stand,hit"),
        ("Hand,Up,TC,Basic,Deviation / 16,9,5,Hit/Surrender,Stand", "Hard 16,9,5,stand,hit"),
        ("Hand,Up,TC,Basic,Deviation / 16,9,5,Rh,Stand", "Hard 16,9,5,stand,hit"),
        ("Hand,Up,TC,If TC >= index,If TC < index / 9,2,1,D,H", "Hard 9,2,1,double,hit"),
        ("Hand;Up;Limit;Play / 16;10;0;stand", "Hard 16,10,0,stand,hit"),
        (
            "Main;Banque;Seuil;Jeu / 16;10;0;S / 12;A;20;S",
            "Hard 16,10,0,stand,hit / Hard 12,A,20,stand,hit",
        ),
        ("Doubling / Hand,Up,Index / Others / 12,3,2", "Hard 12,3,2,stand,hit"),
        ("Index, by hand, and by count / |Play|TC| / |9 v 2|1|", "Hard 9,2,1,double,hit"),
        ("Splits / Hand,Up,Index / 8,10,8", "Pair 8,10,8,stand,split"),
        (
            "Hard,,Soft / Play,Index,Play,Index / 16 v 10,0,18 v A,1",
            "Hard 16,10,0,stand,hit / Soft 18,A,1,stand,hit",
        ),
        (
            "Doubling / ,2,3,4,5,6 / 9,1,,,, / Surrender / ,2,3,4,5,6,7,8,9,T,A / 16,,,,,,,,,0,*",
            "Hard 9,2,1,double,hit / Hard 16,10,0,surrender,hit",
        ),
    ],
    ids=lambda value: value[:36],
)
def test_words_decide_and_the_engine_fills_in_the_rest(table, plays):
    assert " / ".join(read(table)[0]) == plays


@pytest.mark.parametrize(
    ("table", "cause"),
    [
        ("Hand,Up,Index,H17 / 12,6,-1,-3", "'Index' .* and 'H17' .* could each hold the index"),
        ("Hand,Up,Index,Use / 12,6,-1,no", "column 'Use'"),
        ("#,Play,Index / 1,16 v 10,0.1 / 2,12 v 3,1.4", "'0.1' .* whole number"),
        ("Hand,Up,Index,Play / 16,10,RC > 0,stand", "running count"),
        ("Hand,Up,Index,Play / 19,5,1,D", "write 'Soft 19'"),
        ("Hand,Up,Index,Play / 18,A,1,S", "write 'Soft 18'"),
        ("Hard totals / Hand,Up,Index,Play / Weiche / 19,5,1,D", "write 'Soft 19'"),
        ("Doubling / Hand,Up,Index / 9,3,-8-", "No action is given"),
        ("Hand,2,3,4,5,6 / 9,1 / 08-May,,,,,2", "'08-May' at row 3"),
        ("Count each hand that the dealer deals", "No row of headings"),
        ("Hand,Up,Index / 16,10,-1", "No action is given"),
        ("Hand,Up,Index / 9,2,9", "No action is given"),
        ("A,B,C,D / 9,2,1,D", "could each hold"),
        ("Hand 2 3 4 5 6 7 8 9 10 A / 16               5  0  8", "one cell for each up card"),
        ("Hand,2,3,4,5,6 / 12,3,2,0,-2,-1 / Take insurance at +3", "row 3 is not in the grid"),
        ("Hand,2,3,4,5,6 / 12,3,2,0.5,-2,-1", "'0.5' at row 2, column 4"),
    ],
    ids=lambda value: value[:36],
)
def test_what_would_be_a_guess_is_refused(table, cause):
    with pytest.raises(Refusal, match=cause):
        read(table)


def test_an_unbalanced_system_takes_running_counts_and_not_true_counts():
    assert read_index_table(b"Hand,Up,RC\n16,10,0", balanced=False)
    with pytest.raises(Refusal, match="it is a true count"):
        read_index_table(b"Hand,Up,TC\n16,10,0", balanced=False)


@pytest.mark.parametrize("rules", ["vegas", "LS"])
@pytest.mark.long
def test_a_server_infers_plays_and_reports_them(client, rules):
    table = "Play,Index\n16 v 10,0\n14 v 10,3\n"
    *_, run = client.simulate(rules, 10, counting=croupier.counting(index_file=table))
    above = [croupier.action_name(play.at_or_above) for play in run.index_plays]
    assert above == ["stand", "surrender"]
    assert any("inferred" in warning and "hard 14" in warning for warning in run.warnings)
