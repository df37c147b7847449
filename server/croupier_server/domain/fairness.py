"""Commit and reveal, for a table's shoes and a game's deals alike.

A secret's hash is published, players add seeds, and only then is anything drawn from the two.
The fairness page specifies `seeded_chance` exactly, and verifiers in other languages depend on it.
"""

import hashlib
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Self

from croupier_server.domain.errors import Reason, Refusal
from croupier_server.domain.limits import check_limit, check_name
from croupier_server.domain.shuffling import Chance

SECRET_BYTES = 32
MAX_SEEDS_PER_PLAYER = 4
MAX_SEEDS = 64


@dataclass(frozen=True, slots=True)
class PlayerSeed:
    player_id: str
    seed: str


@dataclass(slots=True)
class Committed:
    """The base of `Shoe` and `Deal`. Refusals use the subclass's name, in lower case."""

    number: int
    secret: bytes
    commitment: str
    seeds: list[PlayerSeed] = field(default_factory=list)

    @classmethod
    def from_secret(cls, secret: bytes, number: int) -> Self:
        return cls(number, secret, hashlib.sha256(secret).hexdigest())

    @property
    def seed_texts(self) -> list[str]:
        return [given.seed for given in self.seeds]

    def add_seed(self, player_id: str, seed: str, saved_commitment: str) -> None:
        what = type(self).__name__.lower()
        if not seed:
            raise Refusal(Reason.INVALID_REQUEST, "Give a seed: any text of your own choosing.")
        check_name("a seed", seed)
        if saved_commitment and saved_commitment.lower() != self.commitment:
            raise Refusal(
                Reason.STALE_COMMITMENT,
                f"That is not the next {what}'s commitment; get the new one, save it, "
                "and choose a fresh seed.",
            )
        own = sum(given.player_id == player_id for given in self.seeds)
        check_limit(f"one player's seeds for a {what}", own + 1, MAX_SEEDS_PER_PLAYER)
        check_limit(f"seeds for a {what}", len(self.seeds) + 1, MAX_SEEDS)
        self.seeds.append(PlayerSeed(player_id, seed))


def seeded_chance(purpose: bytes, secret: bytes, seeds: Iterable[str]) -> Chance:
    key = hashlib.sha256(purpose + secret)
    for seed in map(str.encode, seeds):
        key.update(len(seed).to_bytes(4, "big") + seed)
    return Chance(key.digest())
