"""Secret places. Everyone gets them veiled, and the deal's secret unveils them afterwards.

The fairness page specifies this exactly.
"""

import struct
from collections.abc import Sequence
from typing import NamedTuple

from croupier_server.domain.fairness import seeded_chance
from croupier_server.domain.games.change import GameChange
from croupier_server.domain.games.events import SecretPlaces, Veil
from croupier_server.domain.games.piles import HOUSE, Audience, Pile, Viewer

_NONCE_BYTES = 16
_VEILED_RANGE = 1024
_PLACE_BYTES = 7


class Told(NamedTuple):
    """Places, and the only viewers who are told them."""

    places: Sequence[int]
    to: Audience


def told(pile: Pile, places: Sequence[int], giver: Viewer) -> Told:
    """`giver` is the play's viewer if the play itself gave these places, and is otherwise empty."""
    if giver is not HOUSE and giver and not pile.seen_by.includes(giver):
        return Told(places, Audience(players=(*pile.seen_by.players, giver)))
    return Told(places, pile.seen_by)


def veil(change: GameChange, left: Told | None, laid: Told | None = None) -> Veil | None:
    if not (left or laid):
        return None
    deal, nonce = change.game.deal, change.entropy(_NONCE_BYTES)
    assert deal
    chance = seeded_chance(b"croupier-veil-v1" + nonce, deal.secret, ())

    def hide(secret: Told) -> SecretPlaces:
        change.spend(_PLACE_BYTES * len(secret.places))
        change.spend_on_texts(*secret.to.players)
        veiled = [(place + chance.below(_VEILED_RANGE)) % _VEILED_RANGE for place in secret.places]
        return SecretPlaces(secret.to, _packed(secret.places), _packed(veiled))

    return Veil(nonce, hide(left) if left else None, hide(laid) if laid else None)


def unpacked(places: bytes) -> tuple[int, ...]:
    return struct.unpack(f">{len(places) // 2}H", places)


def _packed(places: Sequence[int]) -> bytes:
    return struct.pack(f">{len(places)}H", *places)
