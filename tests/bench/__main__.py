"""`make bench`. Each figure is a ratio to a yardstick that is measured in the same run."""

import platform
import sys

from tests.bench import (
    advice,
    analysis,
    cluster,
    crowds,
    fairness,
    feed,
    games,
    growth,
    learning,
    moves,
    over_http,
    planning,
    proofs,
    scale,
    showdowns,
    start,
    tracing,
    watchers,
)

PARTS = {
    "advice": advice.report,
    "analysis": analysis.report,
    "start": start.report,
    "planning": planning.report,
    "cluster": cluster.report,
    "learning": learning.report,
    "moves": moves.report_cost,
    "bulk": moves.report_bulk,
    "tracing": tracing.report,
    "watched": games.report_watched,
    "watchers": watchers.report,
    "http": over_http.report,
    "feed": feed.report,
    "games": games.report,
    "proofs": proofs.report,
    "showdowns": showdowns.report,
    "stores": moves.report_stores,
    "commits": moves.report_slow_commits,
    "fairness": fairness.report,
    "crowds": crowds.report,
    "scale": scale.report,
    "disk": growth.report_disk,
    "size": growth.report_size,
    "pruning": growth.report_pruning,
}

if __name__ == "__main__":
    chosen = sys.argv[1:] or list(PARTS)
    if unknown := set(chosen) - PARTS.keys():
        sys.exit(f"There is no part {unknown.pop()!r}; choose from {', '.join(PARTS)}.")
    print(f"Python {platform.python_version()} on {platform.system()} {platform.machine()}")
    for name in chosen:
        print(f"\n{name.capitalize()}")
        for label, figure in PARTS[name]():
            print(f"  {label:56}{figure}", flush=True)
