"""Checks and refusals for the questions that have no exact answer."""

from collections.abc import Iterable, Sequence

from croupier_server.domain.blackjack.totals import ACE, TEN, check_ten_counts
from croupier_server.domain.errors import Reason, Refusal


def check_counts(counts: Sequence[int], least: int) -> None:
    check_ten_counts(counts)
    if sum(counts) < least:
        raise out_of_cards()


def check_points(cards: Iterable[int]) -> None:
    if not all(ACE <= card <= TEN for card in cards):
        raise Refusal(Reason.INVALID_CARD, "Give each card as its points, from 1 (ace) to 10.")


def out_of_cards() -> Refusal:
    return Refusal(
        Reason.SHOE_TOO_SMALL, "Some line of play uses up every card: add cards to the shoe."
    )


def certain_natural() -> Refusal:
    return Refusal(
        Reason.INVALID_HAND,
        "Every unseen card gives the dealer a natural, so the hand is never played:"
        " change the shoe or the up card.",
    )
