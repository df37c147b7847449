"""Reading what a game is made of, and the steps of a play."""

from collections.abc import Sequence

from croupier import v1
from croupier_server.domain.cards import notation
from croupier_server.domain.cards.card import RANKS
from croupier_server.domain.cards.deck import packs
from croupier_server.domain.errors import Reason, Refusal
from croupier_server.domain.games import steps
from croupier_server.domain.games.card_set import MAX_CARDS, all_cards
from croupier_server.domain.games.game import MAX_PILES, MAX_PLAYERS_OF_PILE, Audience, PileSetting
from croupier_server.domain.games.play import MAX_STEPS
from croupier_server.domain.limits import check_limit
from croupier_server.rpc.convert.cards import read_card_texts
from croupier_server.rpc.convert.scalars import given

_COUNTS: dict[str | None, type[steps.Top | steps.Bottom | steps.AllBut | steps.AtRandom]] = {
    "top": steps.Top,
    "bottom": steps.Bottom,
    "all_but": steps.AllBut,
    "at_random": steps.AtRandom,
}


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


def read_piles(messages: Sequence[v1.PileSetting]) -> list[PileSetting]:
    check_limit("piles", len(messages), MAX_PILES)
    return [_pile(message) for message in messages]


def read_steps(messages: Sequence[v1.Step]) -> list[steps.Step]:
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
            return steps.MoveCards(
                move.from_pile, move.to_pile, choice, move.to_bottom, move.face_up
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
            return _pile(message.set_pile)
        case "new_deal":
            return steps.NewDeal(reveal=not message.new_deal.withhold_secret)
        case "close_seeds":
            return steps.CloseSeeds()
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


def _pile(message: v1.PileSetting) -> PileSetting:
    players = message.seen_by.players
    check_limit("players who see a pile", len(players), MAX_PLAYERS_OF_PILE)
    audience = Audience(message.seen_by.everyone, tuple(dict.fromkeys(players)))
    return PileSetting(message.name, audience)
