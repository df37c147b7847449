"""One player's game: ask when the table waits on this seat, and otherwise tell what happens."""

import os
import re
import secrets
from contextlib import suppress

import croupier
from croupier import v1
from croupier_cli.output import console
from croupier_cli.play.coach import Coach
from croupier_cli.play.inbox import Inbox
from croupier_cli.play.narrator import Narrator

_YES, _NO, _QUIT = ("yes", "y"), ("no", "n"), ("quit", "q", "exit")
_ANSWERS = {
    "hit": ("draw", "h"),
    "stand": ("s",),
    "double": ("d",),
    "split": ("p",),
    "surrender": ("r",),
    "insure": ("i", *_YES),
    "decline": _NO,
}
_USUAL_BET = 10


class _Quit(Exception):
    pass


class Game:
    def __init__(self, table: croupier.Table, name: str, chips: int, *, coached: bool) -> None:
        try:
            self._seat = table.join(name, chips)
        except croupier.AlreadyExistsError:
            self._seat = table.seat(name)
            console.print(f"Back in the seat of {name}.")
        self._table, self._view = table, table.get()
        self._with_chips = self._view.rules.min_bet > 0
        self._bet = max(_USUAL_BET, self._view.rules.min_bet) if self._with_chips else 0
        self._narrator = Narrator(self._view, name)
        self._inbox = Inbox(table.watch(after=self._view.last_event))
        self._coach = Coach(self._seat) if coached else None
        self._played = False
        self._waiting_for: object = None
        self.seeds: dict[str, str] = {}
        """The seed that this player added to each shoe, by its commitment."""

    def play(self) -> None:
        try:
            while True:
                # Another player or a timer may move first. The next look shows what happened.
                with suppress(croupier.AbortedError, croupier.FailedPreconditionError):
                    self._step()
        except _Quit:
            pass
        except (EOFError, KeyboardInterrupt):
            console.print()
        self._leave()

    def evidence_flags(self) -> str:
        """For the shoe in use, or else the last one that this player seeded."""
        in_use = self._view.shoe.commitment
        commitment = in_use if in_use in self.seeds else next(reversed(self.seeds), None)
        return f" --commitment {commitment} --seed {self.seeds[commitment]}" if commitment else ""

    def _step(self) -> None:
        me = self._look()
        if me.legal_actions:
            self._decide(me)
        elif self._view.phase != v1.PHASE_BETTING or me.HasField("bet"):
            self._wait()
        elif self._with_chips and me.chips < self._view.rules.min_bet:
            console.print("You have too few chips for another bet.")
            raise _Quit
        elif self._played:
            self._offer_another_round(me)
        else:
            self._place_bet(me)

    def _decide(self, me: v1.Seat) -> None:
        self._played = True
        actions = [croupier.action_name(action) for action in me.legal_actions]
        if "insure" in actions:
            question, choices = "Insurance? (yes/no)", "yes or no"
        else:
            choices = f"{', '.join(actions[:-1])} or {actions[-1]}"
            question = f"{choices.capitalize()}? ({'/'.join(_ANSWERS[a][-1] for a in actions)})"
        answer = self._ask(question, me)
        action = next((one for one in actions if answer in (one, *_ANSWERS[one])), None)
        if action:
            if self._coach:
                self._coach.judge(action, me.hands[me.hand_index].stake)
            self._seat.act(action, turn_token=me.turn_token)
        elif answer is not None:
            console.print(f"Please answer {choices}.")

    def _offer_another_round(self, me: v1.Seat) -> None:
        balance = f"You have {me.chips:,} chips. " if self._with_chips else ""
        answer = self._ask(f"{balance}Play again? (yes/no)", me)
        if answer in _NO:
            raise _Quit
        if answer in _YES:
            self._played = False
        elif answer is not None:
            console.print("Please answer yes or no.")

    def _place_bet(self, me: v1.Seat) -> None:
        amount = self._ask_bet(me) if self._with_chips else 0
        if amount is None:
            return
        self._seed_next_shoe()
        try:
            self._seat.bet(amount, turn_token=me.turn_token)
        except (croupier.InvalidArgumentError, croupier.FailedPreconditionError) as refusal:
            console.print(str(refusal))
        else:
            self._bet, self._played = amount, True

    def _ask_bet(self, me: v1.Seat) -> int | None:
        rules = self._view.rules
        most = min(me.chips, rules.max_bet or me.chips)
        usual = min(self._bet, most)
        answer = self._ask(f"Your bet, {rules.min_bet:,} to {most:,}? [{usual:,}]", me)
        if answer in _NO:
            raise _Quit
        if not answer:
            return None if answer is None else usual
        if not re.fullmatch("[0-9]{1,18}|[0-9]{1,3}(,[0-9]{3}){1,5}", answer):
            console.print("Please answer with a whole number of chips, or quit.")
            return None
        return int(answer.replace(",", ""))

    def _seed_next_shoe(self) -> None:
        shoe = self._view.next_shoe
        if not (shoe.caller_seeded or shoe.commitment in self.seeds):
            seed = secrets.token_hex(16)
            with suppress(croupier.InvalidArgumentError, croupier.AbortedError):  # full, or begun
                self._seat.add_seed(seed, commitment=shoe.commitment)
                self.seeds[shoe.commitment] = seed

    def _ask(self, question: str, me: v1.Seat) -> str | None:
        """The answer, or None if the table moved on and the question lapsed."""
        while True:
            console.print(question, end=" ", style="bold")
            arrival = self._inbox.next_line_or_event()
            if isinstance(arrival, str):
                break
            self._clear_question()
            self._narrator.tell(arrival)
            now = self._look()
            if (now.turn_token, now.legal_actions) != (me.turn_token, me.legal_actions):
                return None
        if not os.isatty(0):
            console.print(arrival)
        answer = arrival.lower().lstrip("\ufeff")
        if answer in _QUIT:
            raise _Quit
        return answer

    def _clear_question(self) -> None:
        print("\r\x1b[K" if console.is_terminal else "\n", end="")

    def _wait(self) -> None:
        view = self._view
        betting = view.phase == v1.PHASE_BETTING
        slow = [
            seat.name or seat.player_id
            for seat in view.seats
            if seat.legal_actions or (betting and not (seat.HasField("bet") or seat.sitting_out))
        ]
        if self._waiting_for != (view.round, slow):
            self._waiting_for = (view.round, slow)
            console.print(f"Waiting for {', '.join(slow)}...", style="dim")
        self._narrator.tell(self._inbox.next_event())

    def _look(self) -> v1.Seat:
        """Get the table, and tell all that led to it."""
        self._catch_up(self._table.get())
        for seat in self._view.seats:
            if seat.player_id == self._seat.player_id:
                return seat
        raise croupier.NotFoundError("You are no longer seated at this table.")

    def _catch_up(self, view: v1.Table) -> None:
        self._view = view
        while self._narrator.told < view.last_event:
            self._narrator.tell(self._inbox.next_event())

    def _leave(self) -> None:
        left = self._seat.leave()
        # Not from the inbox, since Ctrl-C may have come between taking an event and telling it.
        for event in self._table.events(after=self._narrator.told):
            self._narrator.tell(event)
        if self._coach:
            self._coach.sum_up()
        if not left.chips_final:
            console.print(f"You leave with {left.chips:,} chips, and your hand has yet to settle.")
        else:
            console.print(
                f"You leave with {left.chips:,} chips." if self._with_chips else "Goodbye."
            )
