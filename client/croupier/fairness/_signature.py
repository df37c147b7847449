"""A proof's signature. Only this part of the SDK needs the `cryptography` package."""

from croupier import v1
from croupier.errors import FailedPreconditionError
from croupier.fairness._replay import failure


def check_signature(signed: v1.SignedProof, public_key: bytes) -> None:
    try:
        from cryptography.exceptions import InvalidSignature
        from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PublicKey
    except ImportError:
        raise FailedPreconditionError(
            "Checking a signature needs the proofs extra: pip install './client[proofs]'."
        ) from None
    try:
        key = Ed25519PublicKey.from_public_bytes(public_key)
        key.verify(signed.signature, b"croupier-proof-v1" + signed.proof)
    except InvalidSignature:
        raise failure("The proof was not signed with that key, or has been changed.") from None
