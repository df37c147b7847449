"""Exact values, charts and simulation."""

from collections.abc import AsyncGenerator, Iterable

from croupier import v1
from croupier._call import Call, Metadata
from croupier._charts import ChartLike, Codes, chart_file
from croupier._requests import (
    CardLike,
    Cards,
    RulesLike,
    Seconds,
    build,
)
from croupier.aio._caller import Caller


class StrategyCalls(Caller):
    async def house_edge(
        self,
        rules: RulesLike = None,
        *,
        shoe: Iterable[int] = (),
        timeout: Seconds = None,
        metadata: Metadata = None,
    ) -> v1.GetHouseEdgeResponse:
        """The player's exact `expected_return` per unit bet, with best play.

        A `shoe` is ten counts (A, 2 to 9, T), and by default is full.
        """
        request = build(v1.GetHouseEdgeRequest, rules=rules, shoe=shoe)
        call = Call(request, timeout, metadata)
        return await self._runner.run(call, v1.GetHouseEdgeResponse, analysis=True)

    async def evaluate_hand(
        self,
        rules: RulesLike,
        hand: Cards,
        up: CardLike,
        *,
        shoe: Iterable[int] = (),
        unseen: Iterable[int] = (),
        timeout: Seconds = None,
        metadata: Metadata = None,
    ) -> v1.EvaluateHandResponse:
        """Each action's exact value, and the `best`. `HasField` says whether an action is allowed.

        A `shoe` is ten counts (A, 2 to 9, T) before the shown cards are removed; `unseen` is the
        counts after. With neither, the shoe is full.
        """
        request = build(
            v1.EvaluateHandRequest, rules=rules, hand=hand, up=up, shoe=shoe, unseen=unseen
        )
        call = Call(request, timeout, metadata)
        return await self._runner.run(call, v1.EvaluateHandResponse, analysis=True)

    async def evaluate_insurance(
        self,
        rules: RulesLike,
        hand: Cards = (),
        *,
        shoe: Iterable[int] = (),
        unseen: Iterable[int] = (),
        timeout: Seconds = None,
        metadata: Metadata = None,
    ) -> v1.EvaluateInsuranceResponse:
        """The `expected_return` of insurance per unit of its own stake.

        `shoe` and `unseen` are as for `evaluate_hand`.
        """
        request = build(
            v1.EvaluateInsuranceRequest, rules=rules, hand=hand, shoe=shoe, unseen=unseen
        )
        call = Call(request, timeout, metadata)
        return await self._runner.run(call, v1.EvaluateInsuranceResponse)

    async def dealer_outcomes(
        self,
        rules: RulesLike,
        up: CardLike,
        *,
        hand: Cards = (),
        shoe: Iterable[int] = (),
        unseen: Iterable[int] = (),
        given_no_natural: bool = False,
        timeout: Seconds = None,
        metadata: Metadata = None,
    ) -> v1.GetDealerOutcomesResponse:
        """The chances of each of the dealer's `totals`, a `bust` and a `natural`.

        `shoe` and `unseen` are as for `evaluate_hand`.
        """
        request = build(
            v1.GetDealerOutcomesRequest,
            rules=rules,
            up=up,
            hand=hand,
            shoe=shoe,
            unseen=unseen,
            given_no_natural=given_no_natural,
        )
        call = Call(request, timeout, metadata)
        return await self._runner.run(call, v1.GetDealerOutcomesResponse, analysis=True)

    async def chart(
        self,
        rules: RulesLike = None,
        *,
        shoe: Iterable[int] = (),
        timeout: Seconds = None,
        metadata: Metadata = None,
    ) -> v1.Chart:
        """Basic strategy, as `rows` and as `csv`."""
        request = build(v1.GetChartRequest, rules=rules, shoe=shoe)
        call = Call(request, timeout, metadata)
        reply = await self._runner.run(call, v1.GetChartResponse, analysis=True)
        return reply.chart

    async def read_chart(
        self,
        chart: ChartLike,
        *,
        codes: Codes = None,
        timeout: Seconds = None,
        metadata: Metadata = None,
    ) -> v1.Chart:
        """Read a chart from a `Path`, or from CSV text or bytes. `codes` explains private codes."""
        request = build(v1.ReadChartRequest, chart=chart_file(chart, codes))
        call = Call(request, timeout, metadata)
        reply = await self._runner.run(call, v1.ReadChartResponse, analysis=True)
        return reply.chart

    async def evaluate_chart(
        self,
        rules: RulesLike,
        chart: ChartLike,
        *,
        codes: Codes = None,
        shoe: Iterable[int] = (),
        timeout: Seconds = None,
        metadata: Metadata = None,
    ) -> v1.EvaluateChartResponse:
        """What a chart, given as for `read_chart`, would `cost` against the best, and where."""
        request = build(
            v1.EvaluateChartRequest, rules=rules, chart=chart_file(chart, codes), shoe=shoe
        )
        call = Call(request, timeout, metadata)
        return await self._runner.run(call, v1.EvaluateChartResponse, analysis=True)

    def simulate(
        self,
        rules: RulesLike,
        rounds: float,
        *,
        seed: int | None = None,
        chart: ChartLike | None = None,
        codes: Codes = None,
        counting: v1.Counting | None = None,
        bankroll: float | None = None,
        other_players: int = 0,
        timeout: Seconds = None,
        metadata: Metadata = None,
    ) -> AsyncGenerator[v1.SimulateResponse, None]:
        """The figures so far, a few times a second, and lastly the result.

        `counting` comes from `croupier.counting()`. Any `other_players` act first, by basic
        strategy. It has no deadline but your `timeout`, and closing the iterator stops the work.
        """
        request = build(
            v1.SimulateRequest,
            rules=rules,
            rounds=rounds,
            seed=seed,
            chart=None if chart is None else chart_file(chart, codes),
            counting=counting,
            bankroll=bankroll,
            other_players=other_players,
        )
        return self._runner.stream(Call(request, timeout, metadata), v1.SimulateResponse)
