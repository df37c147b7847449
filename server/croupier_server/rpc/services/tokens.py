"""TokenService."""

from croupier import v1
from croupier_server.domain.errors import Reason, Refusal
from croupier_server.domain.limits import check_name, check_range
from croupier_server.rpc import tokens
from croupier_server.rpc.call import Call
from croupier_server.rpc.convert.scalars import given, milliseconds, timestamp
from croupier_server.rpc.service import Service
from croupier_server.store.clock import now
from croupier_server.store.kinds import GAME, TABLE
from croupier_server.store.kinds.journaled import AnyJournaledKind
from croupier_server.store.reading.events import read_events

service = Service("TokenService")


@service.call("game_id", "table_id")
async def create_token(call: Call, request: v1.CreateTokenRequest) -> v1.CreateTokenResponse:
    lifetime = _checked_lifetime(request)
    kind: AnyJournaledKind = GAME if request.game_id else TABLE
    call.target = request.game_id or request.table_id
    async with (reader := call.reader()).permit():
        # This refuses a thing that is not the owner's, and an event that has not happened.
        await read_events(reader, kind, call.target, request.after, 0)
    expiry = now() + lifetime
    token = tokens.Token(
        key_id=call.key_id,
        id_field=f"{kind.name}_id",
        thing_id=call.target,
        sub=request.player_id,
        after=request.after,
        can_play=request.can_play,
        exp=expiry / 1000,
        jti=tokens.new_token_id(),
    )
    signed = call.backend.keyring.signer.sign(token)
    return v1.CreateTokenResponse(token=signed, expire_time=timestamp(expiry))


def _checked_lifetime(request: v1.CreateTokenRequest) -> int:
    """Check the request, and return its time to live in milliseconds."""
    check_name("player_id", request.player_id)
    lifetime = milliseconds(given(request, "ttl"))
    lifetime = tokens.USUAL_MILLISECONDS if lifetime is None else lifetime
    check_range("milliseconds in ttl", lifetime, 1, tokens.MAX_MILLISECONDS)
    if bool(request.game_id) == bool(request.table_id):
        raise Refusal(Reason.INVALID_REQUEST, "Give either game_id or table_id.")
    if request.can_play and not (request.table_id and request.player_id):
        raise Refusal(
            Reason.INVALID_REQUEST,
            "can_play is for a player at a table; a game's plays go through your back end.",
        )
    return lifetime
