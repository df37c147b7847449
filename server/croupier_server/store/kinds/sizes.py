"""An owner's count of stored bytes must not depend on where a hidden card lies."""

from croupier_server.domain.games.game import Game


def padding(value: object) -> int:
    """The bytes to count for a thing besides its record. Events pad their own cards.

    In a game with over 63 distinct cards, some take two bytes. A pile's length in bytes then
    depends on its cards, and so does the size of the header that MessagePack gives it.
    """
    if not isinstance(value, Game) or value.codes.count("\n") < 63:
        return 0
    runs = [pile.cards for pile in value.piles.values()]
    return sum(_header_bytes(2 * len(run)) - _header_bytes(len(run.encode())) for run in runs)


def _header_bytes(length: int) -> int:
    return 1 if length < 32 else 2 if length < 256 else 3
