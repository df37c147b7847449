"""What each mistake cost."""

import croupier
from croupier_cli.analysis import action_values
from croupier_cli.output import console, working

_NEGLIGIBLE = 1e-9


class Coach:
    def __init__(self, seat: croupier.Seat) -> None:
        self._seat = seat
        self._costs: list[float] = []

    def judge(self, action: str, bet: int) -> None:
        """Call this just before the action is taken."""
        with working():
            advice = self._seat.advice()
        values, best = action_values(advice), croupier.action_name(advice.best)
        if best not in values:
            console.print("Coach: the best play needs a newer croupier.", style="dim")
            return
        cost = values[best] - values.get(action, values[best])
        self._costs.append(cost)
        if cost < _NEGLIGIBLE:
            console.print("Coach: that is the best play.", style="dim")
            return
        about = "" if advice.exact else "about "
        chips = f" ({cost * bet:,.2f} chips)" if bet else ""
        console.print(
            f"Coach: {best} was better. To {action} costs {about}{cost:.1%} of a bet{chips}.",
            style="magenta",
        )

    def sum_up(self) -> None:
        mistakes = sum(cost >= _NEGLIGIBLE for cost in self._costs)
        if self._costs:
            console.print(
                f"Coach: {len(self._costs) - mistakes} of {len(self._costs)} decisions were best. "
                f"The rest cost {sum(self._costs):.1%} of a bet in all."
            )
