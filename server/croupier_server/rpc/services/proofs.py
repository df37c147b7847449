"""ProofService."""

from croupier import v1
from croupier_server.auth.permissions import Who
from croupier_server.auth.signing import public_keys
from croupier_server.domain.limits import check_name
from croupier_server.rpc.call import Call
from croupier_server.rpc.convert.scalars import timestamp
from croupier_server.rpc.proofs import deal_proof, shoe_proof, signed
from croupier_server.rpc.service import Service
from croupier_server.store.reading.reader import Reader

service = Service("ProofService")


@service.call("game_id", who=Who.VIEWERS)
async def get_deal_proof(call: Call, request: v1.GetDealProofRequest) -> v1.GetDealProofResponse:
    check_name("viewer", viewer := request.viewer)
    async with (reader := call.reader()).permit():
        proof = await deal_proof(reader, request.game_id, request.deal, viewer, request.audit)
        return v1.GetDealProofResponse(signed_proof=await signed(reader, proof, call.token_key))


@service.call("table_id", who=Who.VIEWERS)
async def get_shoe_proof(call: Call, request: v1.GetShoeProofRequest) -> v1.GetShoeProofResponse:
    async with (reader := call.reader()).permit():
        proof = await shoe_proof(reader, request.table_id, request.shoe)
        return v1.GetShoeProofResponse(signed_proof=await signed(reader, proof, call.token_key))


@service.read(who=Who.ANY_TOKEN)
async def get_public_key(
    reader: Reader, request: v1.GetPublicKeyRequest
) -> v1.GetPublicKeyResponse:
    present, earlier = await public_keys(reader)
    reply = v1.GetPublicKeyResponse(public_key=present)
    for key in earlier:
        reply.earlier_keys.add(public_key=key.public_key, retire_time=timestamp(key.retired))
    return reply
