"""StrategyService."""

import secrets
from collections.abc import AsyncGenerator
from contextlib import aclosing
from dataclasses import replace

from croupier import v1
from croupier_server.analysis import jobs
from croupier_server.analysis.analyst import Analyst, insurance_choice
from croupier_server.analysis.results import insurance_value
from croupier_server.analysis.simulation.plan import Simulation
from croupier_server.domain.blackjack.totals import ACE, full_shoe, score_points
from croupier_server.domain.blackjack.view import shown_counts, view
from croupier_server.domain.errors import Reason, Refusal
from croupier_server.domain.limits import (
    MAX_CHART_BYTES,
    MAX_NAME_CHARACTERS,
    check_limit,
    check_range,
)
from croupier_server.domain.strategy import chart_csv, position
from croupier_server.domain.strategy.chart import Chart
from croupier_server.domain.strategy.comparison import differing_cells
from croupier_server.domain.strategy.play_codes import MAX_PRIVATE_CODES
from croupier_server.domain.strategy.position import Position, shoe_counts, unseen_counts
from croupier_server.rpc.call import Call
from croupier_server.rpc.convert import strategy as convert
from croupier_server.rpc.convert.rules import ACTIONS, read_rules
from croupier_server.rpc.convert.scalars import given
from croupier_server.rpc.service import Service
from croupier_server.store.things import TABLE

service = Service("StrategyService")


def _analyst(call: Call) -> Analyst:
    return call.backend.analyst.for_owner(call.owner.name)


async def _saved_chart(call: Call, file: v1.ChartFile) -> Chart:
    check_limit("private codes", len(file.codes), MAX_PRIVATE_CODES)
    for text in (*file.codes.keys(), *file.codes.values()):
        check_limit("characters in a private code", len(text), MAX_NAME_CHARACTERS)
    data = file.data or file.text.encode()
    if not data:
        raise Refusal(Reason.INVALID_CHART, "The chart is empty; give its data or text.")
    check_limit("bytes in a chart", len(data), MAX_CHART_BYTES)
    return await _analyst(call).run(chart_csv.read_chart, data, dict(file.codes))


@service.analysis
async def evaluate_hand(call: Call, request: v1.EvaluateHandRequest) -> v1.EvaluateHandResponse:
    rules = read_rules(request.rules)
    hand, up = convert.read_hand(request.hand), convert.read_up_card(request.up)
    unseen = unseen_counts(rules, (*hand, up), request.shoe, request.unseen)
    values = await _analyst(call).recall(jobs.hand_values, Position(rules, hand, up, unseen))
    return v1.EvaluateHandResponse(**convert.value_fields(values))


@service.answer
def evaluate_insurance(request: v1.EvaluateInsuranceRequest) -> v1.EvaluateInsuranceResponse:
    rules, shown = read_rules(request.rules), (*convert.read_hand(request.hand), ACE)
    value = insurance_value(unseen_counts(rules, shown, request.shoe, request.unseen))
    best = ACTIONS.numbers[insurance_choice(value)]
    return v1.EvaluateInsuranceResponse(expected_return=value, best=best)


@service.analysis
async def get_dealer_outcomes(
    call: Call, request: v1.GetDealerOutcomesRequest
) -> v1.GetDealerOutcomesResponse:
    rules = read_rules(request.rules)
    hand, up = convert.read_hand(request.hand), convert.read_up_card(request.up)
    unseen = unseen_counts(rules, (*hand, up), request.shoe, request.unseen)
    total = score_points(hand).total if hand else None
    odds = await _analyst(call).recall(
        jobs.dealer_outcomes, rules, up, unseen, total, request.given_no_natural
    )
    return v1.GetDealerOutcomesResponse(totals=odds.totals, bust=odds.bust, natural=odds.natural)


@service.analysis
async def get_advice(call: Call, request: v1.GetAdviceRequest) -> v1.GetAdviceResponse:
    system = convert.read_system(request.system)
    table = (await call.reader().load(TABLE, request.table_id)).value
    if request.player_id:
        table.seat(request.player_id)
    decision = position.decision(view(table), shown_counts(table), request.player_id)
    values, exact = await _analyst(call).advise(decision)
    return v1.GetAdviceResponse(
        **convert.value_fields(values),
        exact=exact,
        player_id=decision.player_id,
        hand_index=decision.hand_index,
        turn_token=decision.turn_token,
        **convert.count_fields(system, decision),
    )


@service.analysis
async def get_house_edge(call: Call, request: v1.GetHouseEdgeRequest) -> v1.GetHouseEdgeResponse:
    rules = read_rules(request.rules)
    shoe = shoe_counts(rules, request.shoe)
    value = await _analyst(call).recall(jobs.expected_return, rules, shoe)
    return v1.GetHouseEdgeResponse(expected_return=value, house_edge=0 - value)


@service.analysis
async def get_chart(call: Call, request: v1.GetChartRequest) -> v1.GetChartResponse:
    rules = read_rules(request.rules)
    shoe = shoe_counts(rules, request.shoe)
    chart = await _analyst(call).recall(jobs.basic_strategy, rules, shoe)
    return v1.GetChartResponse(chart=convert.chart_message(chart))


@service.analysis
async def read_chart(call: Call, request: v1.ReadChartRequest) -> v1.ReadChartResponse:
    chart = await _saved_chart(call, request.chart)
    return v1.ReadChartResponse(chart=convert.chart_message(chart))


@service.analysis
async def evaluate_chart(call: Call, request: v1.EvaluateChartRequest) -> v1.EvaluateChartResponse:
    analyst, rules = _analyst(call), read_rules(request.rules)
    shoe = shoe_counts(rules, request.shoe)
    chart = await _saved_chart(call, request.chart)
    best = await analyst.recall(jobs.basic_strategy, rules, shoe)
    own_return = await analyst.run(jobs.chart_return, rules, shoe, chart)
    best_return = await analyst.run(jobs.chart_return, rules, shoe, best)
    return v1.EvaluateChartResponse(
        expected_return=own_return,
        best_return=best_return,
        cost=best_return - own_return,
        differences=[
            convert.difference_message(row, up, chart, best)
            for row, up in differing_cells(rules, chart, best)
        ],
        chart=convert.chart_message(chart),
    )


@service.stream
async def simulate(call: Call, request: v1.SimulateRequest) -> AsyncGenerator[bytes, None]:
    analyst, rules = _analyst(call), read_rules(request.rules)
    check_range("rounds", request.rounds, 1, analyst.max_rounds)
    player = convert.read_counting(request.counting) if request.HasField("counting") else None
    seed = given(request, "seed", secrets.randbits(53))  # few enough bits for JavaScript
    bankroll = given(request, "bankroll")
    # Made before the charts, so that a senseless request is refused before any work is done.
    plan = Simulation(
        rules, Chart({}), request.rounds, seed, player, bankroll, request.other_players
    )
    with call.analysis_slot():
        own = await _saved_chart(call, request.chart) if request.HasField("chart") else None
        if own and not plan.other_players:
            plan = replace(plan, chart=own)
        else:
            basic = await analyst.recall(jobs.basic_strategy, rules, full_shoe(rules.decks))
            plan = replace(plan, chart=own or basic, basic=basic if own else None)
        async with aclosing(analyst.simulate(plan)) as reports:
            async for report in reports:
                yield convert.report_message(plan, report).SerializeToString()
