"""The codes that stand for plays: `H`, `Ds`, `Uph`, `double/stand` and the user's own."""

import re
from collections.abc import Mapping

from croupier_server.domain.blackjack.rules import Action
from croupier_server.domain.errors import quote
from croupier_server.domain.limits import check_limit
from croupier_server.domain.strategy.chart import Play
from croupier_server.files.lines import chart_refusal, tidy

MAX_PRIVATE_CODES = 100

_LETTERS = {
    Action.HIT: "h",
    Action.STAND: "s",
    Action.DOUBLE: "d",
    Action.SPLIT: "p",
    Action.SURRENDER: "u",
}
_SPELLINGS = {
    spelling: action
    for action, spellings in {
        Action.HIT: "h hit",
        Action.STAND: "s st stand stay stick",
        Action.DOUBLE: "d dd db dbl double doubledown",
        Action.SPLIT: "p sp spl split",
        Action.SURRENDER: "u r sr su sur surr surrender",
    }.items()
    for spelling in spellings.split()
}
_SPELLING = re.compile("|".join(sorted(_SPELLINGS, key=len, reverse=True)))
_JOINING = re.compile(r"\bif (?:allowed|possible)\b|\b(?:else|otherwise|or)\b|[ /,;.()-]")
_ANSWERS = {
    **dict.fromkeys(("y", "yes", "true"), True),
    **dict.fromkeys(("n", "no", "false"), False),
}


def yes_or_no(cell: str) -> bool | None:
    """Read a true-or-false cell. Only here are 1 and 0 answers; as codes they are ambiguous."""
    return {"1": True, "0": False}.get(cell, _ANSWERS.get(cell.casefold()))


def play_code(play: Play) -> str:
    """Write one letter per action, in order of preference: `Dh` is double if allowed, else hit."""
    return "".join(_LETTERS[action] for action in play).capitalize()


class Codes:
    """The standard codes in any letter case, with a user's private ones taking precedence."""

    def __init__(self, private: Mapping[str, str]) -> None:
        check_limit("private codes", len(private), MAX_PRIVATE_CODES)
        # Charts use a bare U for surrender-or-stand as well as for surrender-or-hit.
        self._known: dict[str, Play | None] = {"u": None}
        self._answers = dict(_ANSWERS)
        meanings: dict[str, Play | bool] = {}
        for code, meaning in private.items():
            standard = tidy(meaning).casefold()
            meant = _standard_play(standard) or _ANSWERS.get(standard)
            if meant is None:
                raise chart_refusal(
                    f"The code {quote(code)} is said to mean {quote(meaning)}, which is not a "
                    "play; give a standard code such as H, S, Dh, Ds, P, Uh or Us."
                )
            key = tidy(code).casefold()
            if not key:
                raise chart_refusal("A private code is blank; fill in the chart's empty cells.")
            if meanings.setdefault(key, meant) != meant:
                raise chart_refusal(
                    f"The code {quote(code)} is given two meanings, since letter case is "
                    "ignored; keep one."
                )
            if isinstance(meant, bool):
                self._known[key], self._answers[key] = None, meant
            else:
                self._known[key] = meant

    def play(self, code: str) -> Play | None:
        key = code.casefold()
        if key not in self._known:
            self._known[key] = _standard_play(key)
        return self._known[key]

    def answer(self, code: str) -> bool | None:
        """Read a yes or a no, which rows for pairs and for surrender may give instead of a play."""
        return self._answers.get(code.casefold())

    def knows(self, code: str) -> bool:
        return bool(self.play(code)) or self.answer(code) is not None

    def surrenders(self, code: str) -> bool:
        play = self.play(code)
        return Action.SURRENDER in play if play else code.casefold() == "u"


def _standard_play(code: str) -> Play | None:
    letters = _JOINING.sub("", code.replace("_", " "))
    spellings = _SPELLING.findall(letters)
    play = tuple(_SPELLINGS[spelling] for spelling in spellings)
    if not play or "".join(spellings) != letters or len(set(play)) < len(play):
        return None
    # Hitting and standing need no fallback, so `S/P` and `H/D` can't mean what they seem to.
    if {Action.HIT, Action.STAND} & set(play[:-1]) or (len(play) == 1 and "/" in code):
        return None
    return (*play, Action.HIT) if play[-1] in (Action.DOUBLE, Action.SURRENDER) else play
