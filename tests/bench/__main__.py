"""`make bench`. Each figure is a ratio to a yardstick that is measured in the same run."""

import platform
import sys

from tests.bench import analysis, moves, scale

PARTS = {
    "analysis": analysis.report,
    "moves": moves.report_cost,
    "scale": scale.report,
    "stores": moves.report_stores,
}

if __name__ == "__main__":
    chosen = sys.argv[1:] or list(PARTS)
    if unknown := set(chosen) - PARTS.keys():
        sys.exit(f"There is no part {unknown.pop()!r}; choose from {', '.join(PARTS)}.")
    print(f"Python {platform.python_version()} on {platform.system()} {platform.machine()}")
    for name in chosen:
        print(f"\n{name.capitalize()}")
        for label, figure in PARTS[name]():
            print(f"  {label:46}{figure}", flush=True)
