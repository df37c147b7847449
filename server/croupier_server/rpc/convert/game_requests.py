"""Reading what a game is made of, and what a play asks for."""

from collections.abc import Sequence
from itertools import groupby
from typing import Any

from croupier import v1
from croupier_server.domain.cards import notation
from croupier_server.domain.cards.card import RANKS
from croupier_server.domain.cards.deck import packs
from croupier_server.domain.errors import Reason, Refusal
from croupier_server.domain.games import steps
from croupier_server.domain.games.card_set import MAX_CARDS, all_cards, starting_cards
from croupier_server.domain.games.guards import MAX_GUARDS
from croupier_server.domain.games.notes import MAX_NOTES, NoteChange
from croupier_server.domain.games.piles import (
    HOUSE,
    MAX_PILES,
    MAX_PLAYERS_IN_AUDIENCE,
    Audience,
    CardCount,
    PileSetting,
    Viewer,
)
from croupier_server.domain.games.play import MAX_STEPS
from croupier_server.domain.limits import check_limit, check_name
from croupier_server.rpc.convert.cards import read_card_texts
from croupier_server.rpc.convert.scalars import given, milliseconds

_COUNTS: dict[str | None, type[steps.Top | steps.Bottom | steps.AllBut | steps.AtRandom]] = {
    "top": steps.Top,
    "bottom": steps.Bottom,
    "all_but": steps.AllBut,
    "at_random": steps.AtRandom,
}


def read_viewer(request: Any) -> Viewer:
    viewer: str = request.viewer
    check_name("viewer", viewer)
    if not request.house:
        return viewer
    if viewer:
        raise Refusal(Reason.INVALID_REQUEST, "Give a viewer or house, not both.")
    return HOUSE


def read_contents(request: v1.CreateGameRequest) -> list[str]:
    check_limit("labels", len(request.labels), MAX_CARDS)
    asks_for_packs = bool(request.ranks) or request.HasField("packs")
    if request.cards and asks_for_packs:
        raise Refusal(Reason.INVALID_REQUEST, "Give either cards, or packs and ranks.")
    if asks_for_packs or not (request.cards or request.labels):
        listed = packs(given(request, "packs", 1), notation.parse_ranks(request.ranks) or RANKS)
    else:
        listed = read_card_texts(request.cards, "cards")
    labels = [(card.label, given(card, "count", 1)) for card in request.labels]
    return all_cards(listed, request.jokers, labels)


def read_piles(messages: Sequence[v1.PileSetting], room: int) -> list[PileSetting]:
    """`room` is how many starting cards they may have in all."""
    check_limit("piles", len(messages), MAX_PILES)
    piles = []
    for message in messages:
        piles.append(pile := _pile(message, room))
        room -= sum(card.count for card in pile.cards)
    return piles


def read_play(request: v1.MakePlayRequest, viewer: Viewer) -> steps.Play:
    notes, timer = [], None
    if request.notes:
        check_limit("notes that a play sets or removes", len(request.notes), 2 * MAX_NOTES)
        notes = list(map(_note, request.notes))
    if request.HasField("timer"):  # Only 0 clears the timer, so a fraction of 1 ms is rounded up.
        timer = milliseconds(request.timer) or int(request.timer.nanos > 0)
    return steps.Play(_steps(request.steps), viewer, given(request, "note"), notes, timer)


def read_guards(request: v1.MakePlayRequest) -> tuple[Sequence[str], Sequence[str]] | None:
    """The piles and the notes that must be unchanged, if the play names any."""
    piles, notes = request.unchanged_piles, request.unchanged_notes
    if not (piles or notes):
        return None
    for what, names in (("unchanged_piles", piles), ("unchanged_notes", notes)):
        check_limit(f"names in {what}", len(names), MAX_GUARDS)
        for name in names:
            check_name(f"a name in {what}", name)
    return piles, notes


def _steps(messages: Sequence[v1.Step]) -> list[steps.Step]:
    check_limit("steps in a play", len(messages), MAX_STEPS)
    play = [_step(message, index) for index, message in enumerate(messages)]
    choices = [step.choice for step in play if isinstance(step, steps.MoveCards | steps.Turn)]
    names = [choice.texts for choice in choices if isinstance(choice, steps.Named)]
    check_limit("cards named in a play", sum(map(len, names)), MAX_CARDS)
    notation.check_text_length(sum(len(text) for texts in names for text in texts))
    return play


def _step(message: v1.Step, index: int) -> steps.Step:
    match message.WhichOneof("kind"):
        case "move":
            move, choice = message.move, _choice(message.move.choice)
            to_place = given(move, "to_place")
            return steps.MoveCards(
                move.from_pile, move.to_pile, choice, move.to_bottom, move.face_up, to_place
            )
        case "deal":
            deal, count = message.deal, given(message.deal, "count", 1)
            check_limit("piles in a deal", len(deal.to_piles), MAX_PILES)
            return steps.DealRound(deal.from_pile, deal.to_piles, count, deal.face_up)
        case "shuffle":
            return steps.Shuffle(message.shuffle.pile)
        case "turn":
            turn = message.turn
            return steps.Turn(turn.pile, _choice(turn.choice), face_up=not turn.face_down)
        case "set_pile":
            return steps.SetPile(
                _pile(message.set_pile, MAX_CARDS), given(message.set_pile, "lasting")
            )
        case "remove_pile":
            return steps.RemovePile(message.remove_pile.pile)
        case "new_deal":
            withhold = given(message.new_deal, "withhold_secret")
            return steps.NewDeal(reveal=None if withhold is None else not withhold)
        case "close_seeds":
            check_limit("entries in a plan", len(message.close_seeds.plan), MAX_CARDS)
            return steps.CloseSeeds(list(message.close_seeds.plan))
    kinds = ", ".join(v1.Step.DESCRIPTOR.fields_by_name)
    raise Refusal(Reason.INVALID_REQUEST, f"In steps[{index}]: Set one of {kinds}.")


def _choice(message: v1.CardChoice) -> steps.Choice:
    match kind := message.WhichOneof("kind"):
        case None:
            return steps.Top(1)
        case "named":
            return steps.Named(message.named.cards)
        case "at":
            check_limit("places in a step", len(message.at.places), MAX_CARDS)
            return steps.At(message.at.places)
    return _COUNTS[kind](getattr(message, kind))


def _pile(message: v1.PileSetting, room: int) -> PileSetting:
    check_limit("a pile's starting cards", len(message.cards), MAX_CARDS)
    notation.check_text_length(sum(len(card.code) for card in message.cards))
    codes = starting_cards(((card.code, given(card, "count", 1)) for card in message.cards), room)
    cards = tuple(CardCount(code, len(list(copies))) for code, copies in groupby(codes))
    return PileSetting(
        message.name,
        _audience(message.seen_by, "pile"),
        given(message, "secret_places"),
        cards,
        given(message, "shuffle"),
    )


def _note(message: v1.NoteChange) -> NoteChange:
    seen_by = _audience(message.seen_by, "note") if message.HasField("seen_by") else None
    return NoteChange(message.name, given(message, "text"), seen_by)


def _audience(message: v1.Audience, noun: str) -> Audience:
    check_limit(f"players who see a {noun}", len(message.players), MAX_PLAYERS_IN_AUDIENCE)
    return Audience(message.everyone, tuple(dict.fromkeys(message.players)))
