"""BlackjackService's two-way stream. A command runs, and is counted, as its unary method."""

import time

from croupier import v1
from croupier_server.domain.errors import Reason, Refusal
from croupier_server.rpc import errors
from croupier_server.rpc.call import Call
from croupier_server.rpc.service import method_name, parse
from croupier_server.rpc.services.blackjack import service

_LENGTH_DELIMITED = 2
_COMMANDS = {
    field.name: (method_name(field.name), bytes([field.number << 3 | _LENGTH_DELIMITED]))
    for field in v1.StreamCommandsResponse.DESCRIPTOR.fields
}


@service.conversation
async def stream_commands(call: Call, raw: bytes) -> bytes:
    started, method, refusal = time.perf_counter(), "StreamCommands", None
    try:
        request = parse(v1.StreamCommandsRequest, raw)
        if not (command := request.WhichOneof("command")):
            raise Refusal(Reason.INVALID_REQUEST, "Set one command, such as place_bet or act.")
        method, tag = _COMMANDS[command]
        reply = _as_field(tag, await service.unary[method](call, getattr(request, command)))
    except Exception as error:
        refusal = errors.as_refusal(error)
        reply = v1.StreamCommandsResponse(error=errors.command_error(refusal)).SerializeToString()
    call.backend.observe(method, call.owner.name, refusal, time.perf_counter() - started)
    return reply


def _as_field(tag: bytes, message: bytes) -> bytes:
    """Wrap a serialized reply in the stream's own, without parsing it again."""
    header, length = bytearray(tag), len(message)
    while length >= 0x80:
        header.append(length & 0x7F | 0x80)
        length >>= 7
    header.append(length)
    return bytes(header) + message
