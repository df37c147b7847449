"""Reading index plays as people save them, and writing them as CSV that reads back the same."""

from collections.abc import Iterable, Iterator

from croupier_server.domain.limits import check_limit
from croupier_server.domain.strategy.chart import Chart, Row
from croupier_server.domain.strategy.index_plays import MAX_INDEX_PLAYS, IndexPlay
from croupier_server.files.indices import columns, rows
from croupier_server.files.indices.sides import index_play
from croupier_server.files.labels import card_label, row_label
from croupier_server.files.lines import Line
from croupier_server.files.opening import possible_readings
from croupier_server.files.sections import body_lines, has_pairs_by_total, headed_reading


def read_indices(data: bytes, chart: Chart) -> tuple[IndexPlay, ...]:
    """Where the file gives only one action for a play, `chart` gives the other."""
    first: dict[tuple[Row | None, int, bool], tuple[IndexPlay, Line]] = {}
    for count, (play, line) in enumerate(_plays(data, chart), start=1):
        check_limit("index plays", count, MAX_INDEX_PLAYS)
        earlier, earlier_line = first.setdefault(play.decision, (play, line))
        if earlier != play:
            raise columns.index_refusal(
                f"There are two index plays for {play.subject}, in {earlier_line.name} and "
                f"{line.name}; keep one."
            )
    return tuple(play for play, _ in first.values())


def write_indices(plays: Iterable[IndexPlay]) -> str:
    return "Hand,Up,Index,At or above,Below\n" + "".join(
        f"{row_label(play.row) if play.row else 'Insurance'},{card_label(play.up)},"
        f"{play.index},{play.at_or_above},{play.below}\n"
        for play in plays
    )


def _plays(data: bytes, chart: Chart) -> Iterator[tuple[IndexPlay, Line]]:
    lines = headed_reading(possible_readings(data), columns.heading_of, columns.no_headings_refusal)
    bodies = list(
        body_lines(lines, columns.heading_of, columns.check_heading, rows.check_has_no_plays)
    )
    by_total = has_pairs_by_total((body, rows.hand_label(body)) for body in bodies)
    for body in bodies:
        if written := rows.written_play(body, by_total):
            for row in written.rows:
                yield index_play(written, row, chart), body.line
