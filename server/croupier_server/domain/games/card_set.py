"""Which cards a game has, and how a run of them is written.

A run of cards is a string with a character for each, top first, so that moving, turning, hiding
and storing 1,000 cards takes a few string operations. Character 2n is the game's nth code lying
face down, counting from 1, and 2n + 1 is the same face up. Character 0 is an unseen card.

Most games list each code once. A sealed game lists every copy of it, because its proofs must say
which copy a viewer saw.
"""

from collections.abc import Iterable, Sequence
from itertools import cycle, islice

from croupier_server.caching import MIB, cached
from croupier_server.domain.cards.card import JOKERS, PACK
from croupier_server.domain.cards.notation import ANY_JOKER, parse_cards
from croupier_server.domain.errors import Reason, Refusal, quote
from croupier_server.domain.limits import check_limit, check_name, check_range

MAX_CARDS = 1000
MAX_LABEL_CHARACTERS = 32
UNSEEN = "\0"
BYTES_PER_FACE = 400
"""About the most memory that one entry in a table of faces takes."""

_CHARACTERS = range(2 * MAX_CARDS + 2)
_FACE_DOWN = [number & ~1 for number in _CHARACTERS]
_FACE_UP = [number | 1 for number in _CHARACTERS]
_UNLESS_FACE_UP = [number if number & 1 else ord(UNSEEN) for number in _CHARACTERS]
_USUAL_ORDER = {code: place for place, code in enumerate((*PACK, *JOKERS))}
_DOWN, _UP = "-+"


def turned(cards: str, face_up: bool) -> str:
    return cards.translate(_FACE_UP if face_up else _FACE_DOWN)


def only_face_up(cards: str) -> str:
    return cards.translate(_UNLESS_FACE_UP)


def numbered_run(numbers: Iterable[int]) -> str:
    """The run of a sealed game's cards that have these numbers, from 0."""
    return "".join([chr(2 * number + 2) for number in numbers])


def card_numbers(cards: str) -> list[int]:
    return [ord(card) // 2 - 1 for card in cards]


def read_face(face: str) -> tuple[str, bool]:
    """The card's code, and whether it lies face up."""
    return face[1:].rstrip(" "), face[0] == _UP


class CardSet:
    """A game's codes, and the character that stands for each in a run.

    Events outlive their game, so they cannot hold runs. They hold faces instead. A face is a
    card's code, after `+` if it lies face up or `-` if face down.
    """

    def __init__(self, lines: str) -> None:
        self.codes = codes = lines.split("\n")
        self.characters = {code: chr(2 * number) for number, code in enumerate(codes, start=1)}
        self._as_one_copy = [UNSEEN, UNSEEN, *(self.characters[c] for c in codes for _ in range(2))]
        self.has_labels = codes[-1] not in _USUAL_ORDER
        self.width = max(len(code.encode()) for code in codes)
        # Every face is padded to the same length. Otherwise an event's size, which decides where
        # a page of events ends, would leak information about hidden cards.
        padded = [code.encode().ljust(self.width).decode() for code in ("", *codes)]
        self.face_of = {
            chr(2 * number + face_up): (_UP if face_up else _DOWN) + code
            for number, code in enumerate(padded)
            for face_up in (False, True)
        }

    def run(self, codes: Iterable[str]) -> str:
        return "".join([self.characters[code] for code in codes])

    def by_code(self, cards: str) -> str:
        """The run face down, with the one character in `characters` for all copies of a code."""
        return cards.translate(self._as_one_copy)

    def faces(self, cards: str) -> list[str]:
        return list(map(self.face_of.__getitem__, cards))


card_set = cached(CardSet, 8 * MIB, lambda cards: BYTES_PER_FACE * len(cards.face_of))


def sorted_lines(codes: Iterable[str]) -> str:
    """Standard cards in new-pack order, then jokers, then labels by their code points."""
    last = len(_USUAL_ORDER)
    return "\n".join(sorted(codes, key=lambda code: (_USUAL_ORDER.get(code, last), code)))


def all_cards(listed: Sequence[str], jokers: int, labels: Sequence[tuple[str, int]]) -> list[str]:
    """The codes of a game's cards in the order given. Each label comes with its count."""
    check_range("jokers", jokers, 0, MAX_CARDS)
    for label, count in labels:
        _check_label(label)
        check_range("a label's count", count, 1, MAX_CARDS)
    size = len(listed) + jokers + sum(count for _, count in labels)
    check_limit("cards in a game", size, MAX_CARDS)
    if not size:
        raise Refusal(Reason.INVALID_REQUEST, "Give the game at least one card.")
    in_turn = cycle(JOKERS)
    codes = [next(in_turn) if code == ANY_JOKER else code for code in listed]
    codes += islice(in_turn, jokers)
    return codes + [label for label, count in labels for _ in range(count)]


def starting_cards(entries: Iterable[tuple[str, int]], room: int) -> list[str]:
    """The codes of a pile's own cards, from texts that each come with a count.

    A text is a label unless it reads as cards. `room` is how many more cards the game may have.
    """
    codes: list[str] = []
    jokers = cycle(JOKERS)
    for text, count in entries:
        check_range("a starting card's count", count, 1, MAX_CARDS)
        if not (read := _as_cards(text)):
            _check_label(text)
        listed = read or [text]
        check_limit(
            "cards in a game", MAX_CARDS - room + len(codes) + len(listed) * count, MAX_CARDS
        )
        codes += [next(jokers) if code == ANY_JOKER else code for code in listed * count]
    return codes


def _as_cards(text: str) -> list[str]:
    try:
        return parse_cards(text, jokers=True)
    except Refusal:
        return []


def _check_label(label: str) -> None:
    check_name("a label", label, MAX_LABEL_CHARACTERS)
    if not label or label != label.strip():
        raise Refusal(
            Reason.INVALID_REQUEST, "Give each label some text, with no space at either end."
        )
    if _as_cards(label):
        raise Refusal(
            Reason.INVALID_CARD,
            f"The label {quote(label)} reads as a card or joker; choose another, "
            "or give it under cards.",
        )
