"""What a player knows when deciding. Cards are points, with the ace as 1."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from croupier_server.domain.blackjack.rules import Action, Rules
from croupier_server.domain.blackjack.totals import ACE, POINTS, check_ten_counts, full_shoe
from croupier_server.domain.blackjack.view import TableView
from croupier_server.domain.errors import Reason, Refusal
from croupier_server.domain.limits import MAX_DECKS, check_limit

Counts = tuple[int, ...]
"""The number of cards of each point value: A, 2 to 9 and T."""


class Position(NamedTuple):
    rules: Rules
    hand: tuple[int, ...]
    up: int
    unseen: Counts
    actions: frozenset[Action] | None = None
    """The legal actions. None means whatever the rules allow a hand that has not been split."""
    split_hands: int = 1
    first: bool = True
    """Whether it is the first of its spot's hands, which holds the original bet."""


class Decision(NamedTuple):
    """A position at a live table. It is built only from the table's view and the cards shown."""

    position: Position
    player_id: str
    hand_index: int
    turn_token: str
    shown: Counts
    on_table: tuple[int, ...]

    def with_next_shoe(self) -> Position:
        """The position with the next shoe added to the unseen cards, for when this one is low."""
        coming = without(full_shoe(self.position.rules.decks), self.on_table)
        return self.position._replace(
            unseen=tuple(map(sum, zip(self.position.unseen, coming, strict=True)))
        )


def points(cards: Iterable[str]) -> tuple[int, ...]:
    return tuple(POINTS[card[0]] for card in cards)


def shoe_counts(rules: Rules, counts: Sequence[int]) -> Counts:
    """A caller's shoe, or a full one if there are no counts."""
    if not counts:
        return full_shoe(rules.decks)
    check_ten_counts(counts)
    check_limit("cards in a shoe", sum(counts), 52 * MAX_DECKS)
    return tuple(counts)


def unseen_counts(
    rules: Rules, shown: Sequence[int], shoe: Sequence[int], unseen: Sequence[int]
) -> Counts:
    if shoe and unseen:
        raise Refusal(Reason.INVALID_REQUEST, "Give either shoe or unseen, not both.")
    return shoe_counts(rules, unseen) if unseen else without(shoe_counts(rules, shoe), shown)


def without(shoe: Counts, cards: Sequence[int]) -> Counts:
    left = tuple(count - cards.count(card) for card, count in enumerate(shoe, ACE))
    for name, count, remainder in zip("A23456789T", shoe, left, strict=True):
        if remainder < 0:
            raise Refusal(
                Reason.INVALID_HAND,
                f"The shoe has {count} of {name}, fewer than are shown; change one or the other.",
            )
    return left


def decision(view: TableView, shown: Counts, player_id: str = "") -> Decision:
    """A player's pending decision. With no `player_id`, the first one pending at the table."""
    seats = [seen.seat for seen in view.seats]
    seat = next((s for s in seats if s.offered and player_id in ("", s.player_id)), None)
    if seat is None:
        raise Refusal(
            Reason.NOT_YOUR_TURN, "No decision is waiting; ask when the seat has legal actions."
        )
    full = full_shoe(view.rules.decks)
    position = Position(
        view.rules,
        points(seat.spot.hand.cards),
        points(view.dealer_cards)[-1],
        tuple(count - gone for count, gone in zip(full, shown, strict=True)),
        frozenset(seat.offered),
        len(seat.spot.hands),
        seat.spot.hand_index == 0,
    )
    held = [card for other in seats for hand in other.hands for card in hand.cards]
    on_table = points(view.dealer_cards + held)
    return Decision(position, seat.player_id, seat.hand_index, seat.turn_token, shown, on_table)
