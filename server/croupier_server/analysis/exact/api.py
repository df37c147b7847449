"""The exact engine's entry points.

Cards are points from 1 (the ace) to 10, and a shoe is ten counts: A, 2 to 9, T. Arguments and
results can be pickled, and nothing is remembered about a shoe between calls.
"""

from croupier_server.analysis.exact.basic import basic_strategy
from croupier_server.analysis.exact.chart_play import cell_costs, chart_return
from croupier_server.analysis.exact.dealer import dealer_outcomes
from croupier_server.analysis.exact.hands import hand_values
from croupier_server.analysis.exact.openings import expected_return

__all__ = [
    "basic_strategy",
    "cell_costs",
    "chart_return",
    "dealer_outcomes",
    "expected_return",
    "hand_values",
]
