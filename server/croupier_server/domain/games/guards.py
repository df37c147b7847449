"""What makes a play stale: narrow guards on piles and notes, and the timer."""

from collections.abc import Iterator, Sequence

from croupier_server.domain.errors import Reason, Refusal, quote
from croupier_server.domain.games import events
from croupier_server.domain.games.change import GameChange
from croupier_server.domain.games.game import Game
from croupier_server.domain.limits import MAX_TIMER_MILLISECONDS, check_range

MAX_GUARDS = 100


def check_unchanged(
    change: GameChange, expected_version: int | None, piles: Sequence[str], notes: Sequence[str]
) -> None:
    """Refuse the change if any of these piles or notes may have been touched since that version."""
    if expected_version is None:
        raise Refusal(
            Reason.INVALID_REQUEST, "Give expected_version with unchanged_piles or unchanged_notes."
        )
    version = change.version - 1
    if not change.game.guards.earliest <= expected_version <= version:
        raise _stale(f"The version is {version}, and no guard from {expected_version} holds")
    for what, touched in _touches(change.game, piles, notes):
        if touched > expected_version:
            raise _stale(f"The {what} may have been touched since version {expected_version}")


def set_timer(change: GameChange, milliseconds: int) -> None:
    check_range("milliseconds in a timer", milliseconds, 0, MAX_TIMER_MILLISECONDS)
    change.game.deadline = change.now + milliseconds if milliseconds else None
    change.record(events.TimerSet(change.game.deadline))


def time_out(change: GameChange) -> None:
    game = change.game
    if game.deadline is not None and game.deadline <= change.now:
        game.deadline, game.timer_fired, game.guards.earliest = None, True, change.version
        change.record(events.TimerFired(change.version))


def _touches(game: Game, piles: Sequence[str], notes: Sequence[str]) -> Iterator[tuple[str, int]]:
    """The game keeps no removed names, so any removal counts against a name that is absent."""
    for name in piles:
        pile = game.piles.get(name)
        yield f"pile {quote(name)}", pile.touched if pile else game.guards.pile_removed
    for name in notes:
        if not name:
            yield "note", game.guards.note_touched
        else:
            note = game.notes.get(name)
            yield f"note {quote(name)}", note.touched if note else game.guards.note_removed


def _stale(cause: str) -> Refusal:
    return Refusal(Reason.STALE_VERSION, f"{cause}; get the game again and decide afresh.")
