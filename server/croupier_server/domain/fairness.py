"""Commit and reveal, for a table's shoes and a game's deals alike.

A secret's hash is published, players add seeds, and only then is anything drawn from the two.
The fairness page specifies `seeded_chance` exactly, and verifiers in other languages depend on it.
"""

import hashlib
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Self

from croupier_server.domain.errors import Reason, Refusal
from croupier_server.domain.journal import Entropy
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
        check_seed(seed)
        self.check_commitment(saved_commitment)
        own = sum(given.player_id == player_id for given in self.seeds)
        check_limit(f"one player's seeds for a {what}", own + 1, MAX_SEEDS_PER_PLAYER)
        check_limit(f"seeds for a {what}", len(self.seeds) + 1, MAX_SEEDS)
        self.seeds.append(PlayerSeed(player_id, seed))

    def check_commitment(self, saved: str) -> None:
        if saved and saved.lower() != self.commitment:
            raise Refusal(
                Reason.STALE_COMMITMENT,
                f"That is not the next {type(self).__name__.lower()}'s commitment; "
                "get the new one, save it, and choose a fresh seed.",
            )


def new_secret(purpose: bytes, seed: int | None, number: int, entropy: Entropy) -> bytes:
    """A shoe's or deal's secret. It follows from the creator's seed, if there is one."""
    if seed is None:
        return entropy(SECRET_BYTES)
    return hashlib.sha256(purpose + seed.to_bytes(8, "big") + number.to_bytes(8, "big")).digest()


def check_seed(seed: str) -> None:
    if not seed:
        raise Refusal(Reason.INVALID_REQUEST, "Give a seed: any text of your own choosing.")
    check_name("a seed", seed)


def seeded_chance(purpose: bytes, secret: bytes, seeds: Iterable[str]) -> Chance:
    return Chance(hashlib.sha256(purpose + secret + framed(seeds)).digest())


def framed(texts: Iterable[str]) -> bytes:
    """Each text in UTF-8 after its length, so that no two lists of texts give the same bytes."""
    return b"".join([len(text).to_bytes(4, "big") + text for text in map(str.encode, texts)])
