"""What a player is asked, and the words that answer."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

from croupier import v1


class Answer(NamedTuple):
    name: str
    words: tuple[str, ...]
    """The words that give this answer. The last is the shortest, and a question shows that one."""
    meaning: str


@dataclass(frozen=True)
class Question:
    text: str
    answers: tuple[Answer, ...]
    expected: str
    """Ends the sentence "Please answer ..."."""
    usual_bet: int | None = None
    """The default bet. It is set only when the answer is a number of chips."""

    def understand(self, line: str) -> str | int | None:
        """An answer's name, a number of chips, or None if the line is neither."""
        if self.usual_bet is not None:
            if not line:
                return self.usual_bet
            if _CHIPS.fullmatch(line):
                return int(line.replace(",", ""))
        return next((one.name for one in self.answers if line.lower() in one.words), None)

    def listing(self) -> str:
        rows = [(", ".join(answer.words), answer.meaning) for answer in self.answers]
        if self.usual_bet is not None:
            rows[:0] = [("a number", "Bet that many chips"), ("Enter", f"Bet {self.usual_bet:,}")]
        width = max(len(words) for words, _ in rows)
        return "\n".join(f"  {words:{width}}  {meaning}" for words, meaning in rows)


_CHIPS = re.compile("[0-9]{1,18}|[0-9]{1,3}(,[0-9]{3}){1,5}")
_ACTIONS = {
    v1.ACTION_HIT: Answer("hit", ("hit", "draw", "h"), "Take a card"),
    v1.ACTION_STAND: Answer("stand", ("stand", "s"), "Take no more cards"),
    v1.ACTION_DOUBLE: Answer("double", ("double", "d"), "Double the stake, for just one more card"),
    v1.ACTION_SPLIT: Answer("split", ("split", "p"), "Play the pair as two hands, a stake on each"),
    v1.ACTION_SURRENDER: Answer("surrender", ("surrender", "r"), "Give up, for half the stake"),
    v1.ACTION_INSURE: Answer(
        "insure", ("yes", "insure", "i", "y"), "Stake half your bet on a dealer blackjack, at 2:1"
    ),
    v1.ACTION_DECLINE: Answer("decline", ("no", "decline", "n"), "Play on without insurance"),
}
_QUIT_IN_ROUND = Answer("quit", ("quit", "exit", "q"), "Stand, and leave the table")
_QUIT = Answer("quit", ("no", "n", "quit", "exit", "q"), "Leave the table")
_AGAIN = Answer("again", ("yes", "y"), "Play another round")
_HINT = Answer("hint", ("hint",), "Ask the coach what to do")
_COUNT = Answer("count", ("count", "c"), "Ask for the count")


def decision(legal_actions: Iterable[v1.Action.ValueType]) -> Question | None:
    """Ask for one of the legal actions that this client knows. Return None if it knows none."""
    offered = [_ACTIONS[action] for action in legal_actions if action in _ACTIONS]
    if not offered:
        return None
    answers = (*offered, _QUIT_IN_ROUND, _HINT, _COUNT)
    if _ACTIONS[v1.ACTION_INSURE] in offered:
        return Question("Insurance? (yes/no)", answers, "yes or no")
    *others, last = (answer.name for answer in offered)
    choices = f"{', '.join(others)} or {last}" if others else last
    letters = "/".join(answer.words[-1] for answer in offered)
    return Question(f"{choices.capitalize()}? ({letters})", answers, choices)


def another_round(chips: int | None) -> Question:
    balance = "" if chips is None else f"You have {chips:,} chips. "
    return Question(f"{balance}Play again? (yes/no)", (_AGAIN, _QUIT, _COUNT), "yes or no")


def bet(least: int, most: int, usual: int) -> Question:
    text = f"Your bet, {least:,} to {most:,}? [{usual:,}]"
    return Question(text, (_QUIT, _COUNT), "with a whole number of chips, or quit", usual)
