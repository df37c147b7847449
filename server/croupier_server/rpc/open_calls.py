"""The calls that the server may have to end: every stream, and every call with a token."""

import asyncio
from collections.abc import AsyncIterator, Callable
from contextlib import ExitStack, asynccontextmanager

from croupier_server.auth.keyring import token_expired
from croupier_server.domain.errors import Refusal
from croupier_server.quotas.players import stalled
from croupier_server.rpc.call import Call, Caller

STALL_CHECK_SECONDS = 0.1
_STALLED_CHECKS = 5
"""Checks are counted instead of seconds, so that a busy event loop makes nobody look stalled."""
_GRACE_SECONDS = 1
"""A call that has been ended has this long to read what it was sent, and is then cut off."""


class OpenCall:
    """A call, from when its caller is known until the last of its reply has been sent."""

    def __init__(self, call: Call, caller: Caller, *, is_stream: bool) -> None:
        self.call, self.caller, self.is_stream = call, caller, is_stream
        self.until_sent = ExitStack()
        self._interruption: asyncio.Timeout | None = None
        self._why: Callable[[Call], Refusal] | None = None

    def end(self, why: Callable[[Call], Refusal]) -> None:
        if not self._why:
            self._why = why
            self.after(_GRACE_SECONDS, self.caller.cut_off)
            if self._interruption:
                self._interruption.reschedule(0)

    def after(self, seconds: float, action: Callable[[], None]) -> None:
        self.until_sent.callback(asyncio.get_running_loop().call_later(seconds, action).cancel)

    def run_to_completion(self) -> None:
        """A change calls this before it starts, since a refusal must mean that nothing changed."""
        self._interruption = None
        if self._why:
            raise self._why(self.call)

    @asynccontextmanager
    async def interruptible(self) -> AsyncIterator[None]:
        try:
            async with asyncio.timeout(None) as self._interruption:
                yield
        except TimeoutError:
            if self._why:
                raise self._why(self.call) from None
            raise
        finally:
            self._interruption = None
            self.call.stalled_checks = 0  # From here on, the call waits for its caller to read.
            self.caller.when_sent(self.until_sent.close)


class OpenCalls:
    def __init__(self) -> None:
        self._calls: set[OpenCall] = set()

    def add(self, call: Call, caller: Caller, *, is_stream: bool) -> OpenCall:
        """Enter the result's `interruptible` at once, since leaving that removes the call."""
        self._calls.add(opened := OpenCall(call, caller, is_stream=is_stream))
        opened.until_sent.callback(self._calls.remove, opened)
        if call.token:
            opened.after(call.token.seconds_left, lambda: opened.end(lambda _: token_expired()))
        return opened

    def credentials(self) -> set[str]:
        return {one.caller.key for one in self._calls}

    def end(self, which: Callable[[OpenCall], bool], why: Callable[[Call], Refusal]) -> None:
        for one in filter(which, self._calls):
            one.end(why)

    async def end_those_of_stalling_players(self) -> None:
        """Take back what a player holds by not sending or not reading, if others need it."""
        suspects = []
        for one in self._calls:
            call = one.call
            if call.player and call.stalled_checks is not None and call.player.is_in_a_crowd():
                call.stalled_checks += 1
                if call.stalled_checks == _STALLED_CHECKS:
                    suspects.append((one, call.player))
        # When it is behind, gRPC reports one finished read or write in each turn of the loop. A
        # turn for each call lets it catch up, so that no player is blamed for the server's delay.
        for _ in range(len(self._calls) if suspects else 0):
            await asyncio.sleep(0)
        stalling = {
            player
            for one, player in suspects
            if one in self._calls and one.call.stalled_checks == _STALLED_CHECKS
        }
        for player in stalling:
            player.suspend()
        if stalling:
            self.end(lambda one: one.call.player in stalling, lambda _: stalled())
