"""Groups a simulation's pieces into jobs. The grouping never changes the result."""

_FIRST_GUESS_SECONDS = 0.04


class Ranges:
    """Consecutive ranges of pieces, sized by how long a piece last took."""

    def __init__(self, pieces: int) -> None:
        self._next, self._pieces = 0, pieces
        self.piece_seconds = _FIRST_GUESS_SECONDS

    def __bool__(self) -> bool:
        return self._next < self._pieces

    def take(self, seconds: float, workers: int) -> range:
        """Take about `seconds` of work, or less near the end so that workers finish together."""
        fair_share = -(-(self._pieces - self._next) // workers)
        count = max(1, min(round(seconds / self.piece_seconds), fair_share))
        self._next += count
        return range(self._next - count, self._next)
