"""One call's caller and request, and the parts of the server that a servicer may use."""

import time
from collections.abc import Callable, Hashable, Iterable
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from typing import NamedTuple

from google.protobuf.message import Message

from croupier_server.analysis.analyst import Analyst
from croupier_server.auth.keyring import Keyring
from croupier_server.auth.tokens import Token
from croupier_server.domain.errors import Refusal
from croupier_server.quotas.owners import Hold, OwnerQuota
from croupier_server.quotas.players import PlayerQuota
from croupier_server.quotas.slots import SharedSlots
from croupier_server.rpc.errors import as_refusal
from croupier_server.rpc.unknown_fields import UnknownField
from croupier_server.store.backends.rows import Owner
from croupier_server.store.reading.reader import Reader
from croupier_server.store.reading.topics import Offer
from croupier_server.store.store import Store

NOBODY = Owner("")
"""This is a call's owner until its key has been checked."""
PARSED_BYTES_PER_BYTE = 16
"""A request of many small parts takes about this many times its size once it is parsed."""

Write = Callable[[type[Message], bytes], Iterable[bytes]]


class Caller(NamedTuple):
    """What a transport knows of a call beside its method and bytes."""

    key: str
    traceparent: str
    when_sent: Callable[[Callable[[], None]], object]
    """This function registers a callback for when the last reply has been sent, or its caller has
    gone. Until then a unary reply counts against its owner's bytes."""
    cut_off: Callable[[], None]
    """This function abandons the call, and frees whatever its caller has not read."""
    read: Callable[[type[Message], bytes], Message]
    """This function parses the request. Its time is charged to the owner."""
    write: Write | None = None
    """This function yields a reply's JSON in pieces, so that other owners can go in between. It is
    None if replies are wanted in binary."""
    needs_token: bool = False
    """Whether the call came from a web page, which must never hold a key."""


@dataclass(frozen=True, slots=True)
class Backend:
    store: Store
    keyring: Keyring
    analyst: Analyst
    streams: SharedSlots
    analyses: SharedSlots
    observe: Callable[["Call", Refusal | None], None]
    """This function is called with each call as it ends."""
    observe_feed: Callable[["Call", int], None] = lambda call, oldest: None
    """This function is called with the time of the oldest entry in each reply from the feed."""


@dataclass(slots=True)
class Call:
    """One RPC, or one command on a stream."""

    backend: Backend
    method: str
    traceparent: str
    owner: Owner = NOBODY
    request: Message | None = None
    target: str = ""
    """The id of the thing that the request names first, if any."""
    stream: Hashable | None = None
    """All the commands of one stream have the same value here."""
    started: float = field(default_factory=time.perf_counter)
    key_id: str = ""
    token: Token | None = None
    token_key: bytes = field(default=b"", repr=False)
    """The secret that the token was checked with. A proof is refused if its key is newer."""
    player: PlayerQuota | None = None
    """This is set with `token`, when the caller is one of the owner's players."""
    unknown_field: UnknownField | None = None
    offer: Offer | None = None
    """A stream of replies has this, by which a commit can write to it."""
    stalled_checks: int | None = None
    """This is set to 0 as the call starts to wait for its caller to send or read, and to None as
    that ends. In between it counts the checks that have found it waiting in a crowd."""
    is_cancelled: bool = False

    @property
    def quota(self) -> OwnerQuota:
        return self.backend.store.quotas.owners[self.owner.name]

    def reader(self) -> Reader:
        after = self.token.after if self.token else 0
        return self.backend.store.reader(self.owner.name, self.player, after)

    def hold(self) -> Hold:
        return Hold(self.quota, self.player)

    def stream_slot(self) -> AbstractContextManager[None]:
        quota = self.owner.quotas.streams if self.owner.quotas else None
        shares = [share.fraction for share in self.player.shares] if self.player else []
        return self.backend.streams.take(self.owner.name, quota, shares)

    def analysis_slot(self) -> AbstractContextManager[None]:
        quotas = self.owner.quotas
        return self.backend.analyses.take(self.owner.name, quotas.analyses if quotas else None)

    def succeed(self) -> None:
        self.backend.observe(self, None)

    def note_cancelled(self) -> None:
        """The caller has hung up, or its deadline has passed."""
        self.is_cancelled = True
        self.backend.observe(self, None)

    def fail(self, error: BaseException) -> Refusal:
        """Note the failure, and return what to tell the caller."""
        refusal = as_refusal(error)
        self.backend.observe(self, refusal)
        return refusal
