"""A group of tables that play one game: all the state of a single or a vector environment."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from croupier_gym.compiled.features import Features, feature_space
from croupier_gym.compiled.game import game_of
from croupier_gym.compiled.shoes import TABLE, seed_table, stack_shoes
from croupier_gym.compiled.steps import observe_tables, reset_tables
from croupier_gym.observations import Mask, reset_needed
from croupier_gym.settings import Settings


class Pit:
    def __init__(self, settings: Settings, size: int) -> None:
        self.game = game_of(settings)
        self.tables = np.zeros(size, TABLE)
        (self.width,) = feature_space(settings.unseen_cards).shape
        self.seeded_by: np.random.Generator | None = None
        """The environment's `np_random` when the tables were last seeded."""

    def __setstate__(self, state: dict[str, Any]) -> None:
        # Numba is slow to recognise an unpickled dtype, and would do so at every call.
        vars(self).update(state, tables=state["tables"].view(TABLE))

    def blanks(self) -> tuple[Features, Mask]:
        """New arrays for observations and masks, since agents keep those that they are given."""
        size = len(self.tables)
        rows = np.zeros((size, self.width), np.float32)
        return rows, np.zeros((size, self.game.actions), np.int8)

    def reset(
        self, np_random: np.random.Generator, stack: list[str] | None, seeds: Iterable[int] = ()
    ) -> tuple[Features, Mask]:
        """Open a round at each table, from new shoes if there is a stack or a new `np_random`.

        A new `np_random` also seeds the tables, unless `seeds` has a seed for each.
        """
        game, tables = self.game, self.tables
        reseeded = np_random is not self.seeded_by
        if reseeded:
            self.seeded_by = np_random
            generators = list(map(np.random.default_rng, seeds)) or [np_random] * len(tables)
            for table, generator in zip(tables, generators, strict=True):
                seed_table(table, generator)
        new_shoes = reseeded or stack is not None
        if new_shoes:
            stack_shoes(tables, game.settings.rules.decks, stack or [])
        rows, masks = self.blanks()
        reset_tables(game.houses, game.menus, tables, new_shoes, rows, masks)
        return rows, masks

    def observe(self) -> tuple[Features, Mask]:
        if self.seeded_by is None:
            raise reset_needed()
        rows, masks = self.blanks()
        observe_tables(self.game.houses, self.game.menus, self.tables, rows, masks)
        return rows, masks
