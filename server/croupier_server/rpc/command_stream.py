"""The two-way stream of commands. Each runs, and is counted, as its unary method.

One task reads commands and hands them to the store without waiting for their replies, so that they
can share a commit. Another sends the replies, in the same order.
"""

import asyncio
from collections import deque
from collections.abc import Awaitable, Callable, Iterable
from typing import NamedTuple

from croupier import v1
from croupier_server.domain.errors import Reason, Refusal
from croupier_server.rpc import errors
from croupier_server.rpc.call import Call
from croupier_server.rpc.service import Method, parse

Receive = Callable[[], Awaitable[bytes | None]]
"""A function that returns the next message, or None once the caller has finished or gone."""
Send = Callable[[bytes], Awaitable[None]]

_MOST_UNANSWERED = 256
_LENGTH_DELIMITED = 2


class StreamCommand(NamedTuple):
    method: Method
    reply_field: int


class _Pending(NamedTuple):
    call: Call
    reply_field: int
    reply: "asyncio.Future[bytes]"


def stream_commands(methods: Iterable[Method]) -> dict[str, StreamCommand]:
    """The method behind each field of StreamCommandsRequest."""
    by_request = {method.descriptor.input_type: method for method in methods}
    replies = v1.StreamCommandsResponse.DESCRIPTOR.fields_by_name
    return {
        field.name: StreamCommand(by_request[field.message_type], replies[field.name].number)
        for field in v1.StreamCommandsRequest.DESCRIPTOR.fields
        if field.message_type
    }


def as_field(number: int, message: bytes) -> bytes:
    """Wrap a serialized reply in the stream's own, without parsing it again."""
    header = bytearray()
    for varint in (number << 3 | _LENGTH_DELIMITED, len(message)):
        while varint >= 0x80:
            header.append(varint & 0x7F | 0x80)
            varint >>= 7
        header.append(varint)
    return bytes(header) + message


class CommandStream:
    def __init__(self, call: Call, commands: dict[str, StreamCommand]) -> None:
        self._call, self._commands = call, commands
        self._pending: asyncio.Queue[_Pending | None] = asyncio.Queue(_MOST_UNANSWERED)
        self._changes: deque[asyncio.Future[bytes]] = deque()

    async def serve(self, receive: Receive, send: Send) -> None:
        reading = asyncio.create_task(self._read_all(receive))
        try:
            while pending := await self._pending.get():
                await send(await _answer(pending))
                if self._changes and self._changes[0] is pending.reply:
                    self._changes.popleft()
        finally:
            reading.cancel()
            for change in self._changes:
                if not change.cancel() and not change.cancelled():
                    change.exception()  # Otherwise asyncio would log the refusal as unread.

    async def _read_all(self, receive: Receive) -> None:
        scheduler, owner = self._call.backend.store.scheduler, self._call.owner.name
        while (raw := await receive()) is not None:
            if scheduler.is_full(owner):
                await self._earlier_changes()
            await self._pending.put(await self._start(raw))
        await self._pending.put(None)

    async def _start(self, raw: bytes) -> _Pending:
        opening, reply_field = self._call, 0
        call = Call(opening.backend, opening.method, opening.traceparent, opening.owner)
        call.size, call.stream = len(raw), opening.stream
        try:
            envelope = parse(v1.StreamCommandsRequest, raw)
            if not (name := envelope.WhichOneof("command")):
                raise Refusal(Reason.INVALID_REQUEST, "Set one command, such as place_bet or act.")
            (method, reply_field), request = self._commands[name], getattr(envelope, name)
            if method.changes:
                self._changes.append(method.start(call, request))
                return _Pending(call, reply_field, self._changes[-1])
            await self._earlier_changes()
            return _Pending(call, reply_field, _settled(await method.start(call, request)))
        except Exception as error:
            return _Pending(call, reply_field, _settled(error))

    async def _earlier_changes(self) -> None:
        if self._changes and not self._changes[-1].done():
            await asyncio.wait([self._changes[-1]])


def _settled(outcome: bytes | Exception) -> "asyncio.Future[bytes]":
    future: asyncio.Future[bytes] = asyncio.get_running_loop().create_future()
    if isinstance(outcome, Exception):
        future.set_exception(outcome)
        future.exception()  # This marks it as read, in case the stream ends before it is sent.
    else:
        future.set_result(outcome)
    return future


async def _answer(pending: _Pending) -> bytes:
    try:
        reply = await pending.reply
    except Exception as error:
        refusal = errors.command_error(pending.call.fail(error))
        return v1.StreamCommandsResponse(error=refusal).SerializeToString()
    pending.call.succeed()
    return as_field(pending.reply_field, reply)
