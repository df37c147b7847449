"""The kernels that the environments call. They fill in arrays that start as zeros."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from croupier_gym.compiled.features import SHARES, Features, write_decision, write_hand
from croupier_gym.compiled.game import FIRST_BET, STAND, Menu
from croupier_gym.compiled.rounds import act, offers, open_round
from croupier_gym.compiled.shoes import Table, Tables, start_shoe
from croupier_gym.observations import BET, INSURANCE, NO_DECISION, PLAY, Mask
from croupier_server.analysis.jit import inlined, kernel
from croupier_server.analysis.simulation.house import (
    NO_CARD,
    ZERO_COUNT,
    House,
    count_column,
    int64,
)
from croupier_server.domain.blackjack.totals import ACE


@kernel
def observe_tables(houses: Any, menus: Any, tables: Tables, rows: Features, masks: Mask) -> None:
    house, menu = houses[0], menus[0]
    for index in range(len(tables)):
        table, row = tables[index], rows[index]
        unseen = house.shoe_size - table.dealt + (table.hole != NO_CARD)
        count = int64(count_column(house, table.running, unseen)) - ZERO_COUNT
        write_decision(row, table.decision, unseen, count)
        if table.decision == BET:
            for action in range(FIRST_BET, masks.shape[1]):
                masks[index, action] = 1
        else:
            write_hand(row, menu.looks[table.hand], table.up, table.bet / menu.largest_bet)
            legal = offers(menu, table)
            for action in range(FIRST_BET):
                masks[index, action] = legal >> action & 1
        share = 1 / max(unseen, 1)
        for card in range(len(row) - SHARES):
            row[SHARES + card] = table.unseen[ACE + card] * share


@inlined
def _step(house: House, menu: Menu, table: Table, action: int) -> float:
    act(house, menu, table, action)
    table.ended = table.decision == NO_DECISION
    return float(table.won) if table.ended else 0.0


@kernel
def reset_tables(
    houses: Any, menus: Any, tables: Tables, new_shoes: bool, rows: Features, masks: Mask
) -> None:
    """Open a round at every table. On a shoe that goes on, an unfinished round stands first."""
    house, menu = houses[0], menus[0]
    for index in range(len(tables)):
        table = tables[index]
        if new_shoes:
            start_shoe(house, menu, table)
        else:
            while table.decision in (PLAY, INSURANCE):
                act(house, menu, table, int64(STAND))
        open_round(house, menu, table)
    observe_tables(houses, menus, tables, rows, masks)


@kernel
def step_table(
    houses: Any, menus: Any, tables: Tables, action: int, rows: Features, masks: Mask
) -> tuple[float, bool]:
    """Step the only table. Return the reward, and whether the episode has ended."""
    reward = _step(houses[0], menus[0], tables[0], action)
    observe_tables(houses, menus, tables, rows, masks)
    return reward, tables[0].ended


@kernel
def step_tables(
    houses: Any,
    menus: Any,
    tables: Tables,
    actions: NDArray[np.int64],
    rewards: NDArray[np.float64],
    ended: NDArray[np.bool_],
) -> None:
    """Step every table. One whose episode had ended opens a round instead."""
    house, menu = houses[0], menus[0]
    for index in range(len(tables)):
        table = tables[index]
        if table.ended:
            open_round(house, menu, table)
        else:
            rewards[index] = _step(house, menu, table, actions[index])
            ended[index] = table.ended


@kernel
def reopen_tables(houses: Any, menus: Any, tables: Tables) -> None:
    """Open a round at each table whose episode has ended."""
    for index in range(len(tables)):
        if tables[index].ended:
            open_round(houses[0], menus[0], tables[index])
