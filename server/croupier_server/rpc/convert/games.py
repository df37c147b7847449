"""A game as a message, for one viewer.

A message for each of 1,000 cards would cost many times what the play did. So the contract gives
every list of a game's cards the same field number, and they are merged in as ready-made bytes.
"""

from functools import lru_cache

from croupier import v1
from croupier_server.caching import MIB, cached
from croupier_server.domain.games.card_set import BYTES_PER_FACE, card_set, read_face
from croupier_server.domain.games.game import Deal, Game
from croupier_server.domain.games.piles import Audience, Viewer, has_secret_places
from croupier_server.rpc.convert.cards import CARDS
from croupier_server.rpc.convert.scalars import set_milliseconds
from croupier_server.store.kinds.kind import Stored


def fill_game(message: v1.Game, stored: Stored[Game], viewer: Viewer) -> None:
    """Fill in all but the named notes, which `rpc/notes.py` adds."""
    game = stored.value
    message.id, message.key, message.version = stored.id, stored.key, stored.version
    message.note, message.stacked, message.last_event = game.note, bool(game.stack), game.last_event
    set_milliseconds(message.create_time, stored.created // 1000)
    if game.sealed or game.seed is not None:
        message.sealed, message.caller_seeded = game.sealed, game.seed is not None
    if game.deadline:
        set_milliseconds(message.deadline, game.deadline)
    if game.timer_fired:
        message.timer_fired = True
    if game.deal:
        _fill_deal(message.deal, game.deal)
    _fill_deal(message.next_deal, game.next_deal)
    card_fields = _card_fields(game.codes)
    for pile in game.piles.values():
        shown = message.piles.add(name=pile.name, size=len(pile.cards))
        if has_secret_places(pile):
            shown.secret_places = True
        _fill_audience(shown, pile.seen_by)
        shown.MergeFromString(b"".join(map(card_fields.__getitem__, pile.as_seen_by(viewer))))


def _fill_deal(message: v1.Deal, deal: Deal) -> None:
    message.number, message.commitment = deal.number, deal.commitment
    if deal.abandoned:
        message.abandoned = True
    if deal.seeds:
        message.seeds.extend(deal.seed_texts)
    if deal.pledges or deal.seeds_closed:
        message.seeds_closed, revealed = deal.seeds_closed, deal.revealed
        for one in deal.pledges:
            is_revealed = one.player_id in revealed
            message.pledges.add(player_id=one.player_id, pledge=one.pledge, revealed=is_revealed)
        message.plan.extend(deal.plan)
        for pile in deal.planned_piles:
            _fill_audience(message.planned_piles.add(name=pile.name), pile.seen_by)


def _fill_audience(message: v1.Pile | v1.PlannedPile, seen_by: Audience) -> None:
    if seen_by.everyone:
        message.seen_by.everyone = True
    elif seen_by.players:
        message.seen_by.players.extend(seen_by.players)


@lru_cache(maxsize=8192)  # A face has at most 129 bytes, so this holds under 4 MB.
def card_field(face: str) -> bytes:
    """Merging these bytes into a message appends one card to its list."""
    code, face_up = read_face(face)
    standard = CARDS.get(code, v1.Card())
    card = v1.GameCard(code=code, rank=standard.rank, suit=standard.suit, face_up=face_up)
    return v1.Pile(cards=[card]).SerializeToString()


def _fields_by_character(codes: str) -> dict[str, bytes]:
    """The bytes of the card that each character in one of this game's piles stands for."""
    return {character: card_field(face) for character, face in card_set(codes).face_of.items()}


_card_fields = cached(_fields_by_character, 8 * MIB, lambda fields: BYTES_PER_FACE * len(fields))
