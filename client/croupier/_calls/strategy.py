"""Exact values, charts and simulation.

A `shoe` is ten counts (A, 2 to 9, T) before the shown cards are removed; `unseen` is the counts
after. With neither, the shoe is full.
"""

import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from croupier import v1
from croupier._calls import call
from croupier._calls.call import Call, CardLike, Cards, RulesLike
from croupier.errors import InvalidArgumentError

ChartLike = str | bytes | os.PathLike[str] | v1.Chart
Codes = Mapping[str, str] | None


def _chart_file(chart: ChartLike, codes: Codes) -> v1.ChartFile:
    if isinstance(chart, v1.Chart):
        return v1.ChartFile(text=chart.csv)
    if isinstance(chart, str):
        return v1.ChartFile(text=chart, codes=codes)
    try:
        data = chart if isinstance(chart, bytes) else Path(chart).read_bytes()
    except OSError as error:
        why = f"Cannot read the chart {error.filename}: {error.strerror}."
        raise InvalidArgumentError(why, "INVALID_CHART") from None
    return v1.ChartFile(data=data, codes=codes)


def _shown(
    rules: RulesLike, hand: Cards, shoe: Iterable[int], unseen: Iterable[int]
) -> dict[str, Any]:
    return {"rules": call.rules(rules), "hand": call.cards(hand), "shoe": shoe, "unseen": unseen}


def house_edge(
    self: object, rules: RulesLike = None, *, shoe: Iterable[int] = ()
) -> Call[v1.GetHouseEdgeResponse]:
    """The player's exact `expected_return` per unit bet, with best play."""
    request = v1.GetHouseEdgeRequest(rules=call.rules(rules), shoe=shoe)
    return call.whole(request, v1.GetHouseEdgeResponse, analysis=True)


def evaluate_hand(
    self: object,
    rules: RulesLike,
    hand: Cards,
    up: CardLike,
    *,
    shoe: Iterable[int] = (),
    unseen: Iterable[int] = (),
) -> Call[v1.EvaluateHandResponse]:
    """Each action's exact value, and the `best`. `HasField` says whether an action is allowed."""
    request = v1.EvaluateHandRequest(**_shown(rules, hand, shoe, unseen), up=call.card(up))
    return call.whole(request, v1.EvaluateHandResponse, analysis=True)


def evaluate_insurance(
    self: object,
    rules: RulesLike,
    hand: Cards = (),
    *,
    shoe: Iterable[int] = (),
    unseen: Iterable[int] = (),
) -> Call[v1.EvaluateInsuranceResponse]:
    """The `expected_return` of insurance per unit of its own stake."""
    request = v1.EvaluateInsuranceRequest(**_shown(rules, hand, shoe, unseen))
    return call.whole(request, v1.EvaluateInsuranceResponse)


def dealer_outcomes(
    self: object,
    rules: RulesLike,
    up: CardLike,
    *,
    hand: Cards = (),
    shoe: Iterable[int] = (),
    unseen: Iterable[int] = (),
    given_no_natural: bool = False,
) -> Call[v1.GetDealerOutcomesResponse]:
    """The chances of each of the dealer's `totals`, a `bust` and a `natural`."""
    request = v1.GetDealerOutcomesRequest(
        **_shown(rules, hand, shoe, unseen), up=call.card(up), given_no_natural=given_no_natural
    )
    return call.whole(request, v1.GetDealerOutcomesResponse, analysis=True)


def chart(self: object, rules: RulesLike = None, *, shoe: Iterable[int] = ()) -> Call[v1.Chart]:
    """Basic strategy, as `rows` and as `csv`."""
    request = v1.GetChartRequest(rules=call.rules(rules), shoe=shoe)
    return Call(request, lambda reply: reply.chart, analysis=True)


def read_chart(self: object, chart: ChartLike, *, codes: Codes = None) -> Call[v1.Chart]:
    """Read a chart from a `Path`, or from CSV text or bytes. `codes` explains private codes."""
    request = v1.ReadChartRequest(chart=_chart_file(chart, codes))
    return Call(request, lambda reply: reply.chart, analysis=True)


def evaluate_chart(
    self: object,
    rules: RulesLike,
    chart: ChartLike,
    *,
    codes: Codes = None,
    shoe: Iterable[int] = (),
) -> Call[v1.EvaluateChartResponse]:
    """What a chart, given as for `read_chart`, would `cost` against the best, and where."""
    request = v1.EvaluateChartRequest(
        rules=call.rules(rules), chart=_chart_file(chart, codes), shoe=shoe
    )
    return call.whole(request, v1.EvaluateChartResponse, analysis=True)


def simulate(
    self: object,
    rules: RulesLike,
    rounds: int,
    *,
    seed: int | None = None,
    chart: ChartLike | None = None,
    codes: Codes = None,
    counting: v1.Counting | None = None,
    bankroll: float | None = None,
    other_players: int = 0,
) -> Call[v1.SimulateResponse]:
    """The figures so far, a few times a second, and lastly the result. It has no deadline.

    `counting` comes from `croupier.counting()`. Any `other_players` act first, by basic strategy.
    Closing the iterator stops the work.
    """
    request = v1.SimulateRequest(
        rules=call.rules(rules),
        rounds=rounds,
        seed=seed,
        chart=None if chart is None else _chart_file(chart, codes),
        counting=counting,
        bankroll=bankroll,
        other_players=other_players,
    )
    return call.whole(request, v1.SimulateResponse, analysis=True)
