"""A log line and metrics for each call. They name methods and reasons, never a call's contents."""

import logging
import math
import time

from prometheus_client import Counter, Gauge, Histogram, start_http_server

from croupier_server.domain.errors import Reason, Refusal
from croupier_server.rpc.call import Backend, Call
from croupier_server.rpc.errors import CODES
from croupier_server.serving.settings import Address, CannotServe

log = logging.getLogger(__name__)

_BUCKETS = (0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 1, 5, 30)
_FOR_THE_OPERATOR = {
    Reason.SERVER_BUSY,
    Reason.STORAGE_DAMAGED,
    Reason.STORAGE_FULL,
    Reason.STORAGE_NEWER,
    Reason.STORAGE_UNAVAILABLE,
}
_QUIET_SECONDS = 1


class Monitor:
    def __init__(self) -> None:
        self._measuring = False
        self._quiet_until = dict.fromkeys(_FOR_THE_OPERATOR, 0.0)
        self._calls = Counter("croupier_calls", "Finished calls", ["method", "code", "reason"])
        self._seconds = Histogram(
            "croupier_call_seconds", "How long calls took", ["method"], buckets=_BUCKETS
        )
        self.database_up = Gauge("croupier_database_up", "1 while the database answers")

    def serve_metrics(self, address: Address, backend: Backend) -> Address:
        for slots in (backend.streams, backend.analyses):
            gauge = Gauge(f"croupier_{slots.what}", f"How many {slots.what} are under way")
            gauge.set_function(slots.taken)
        try:
            http, _ = start_http_server(address.port, address.host)
        except OSError as error:
            raise CannotServe(f"Cannot serve metrics on {address}: {error.strerror}.") from None
        self._measuring = True
        return Address(address.host, http.server_port)

    def observe(self, call: Call, refusal: Refusal | None) -> None:
        level = logging.WARNING if refusal and self._is_news(refusal.reason) else logging.DEBUG
        if not (self._measuring or log.isEnabledFor(level)):
            return
        seconds = time.perf_counter() - call.started
        code, reason = (CODES[refusal.reason].name, refusal.reason.name) if refusal else ("OK", "")
        if self._measuring:
            self._calls.labels(call.method, code, reason).inc()
            self._seconds.labels(call.method).observe(seconds)
        facts = {"method": call.method, "owner": call.owner.name, "code": code, "reason": reason}
        log.log(level, "Call finished", extra={**facts, "seconds": round(seconds, 6)})

    def _is_news(self, reason: Reason) -> bool:
        """Whether to warn the operator. A flood of refusals must not become a flood of lines."""
        moment = time.monotonic()
        if moment < self._quiet_until.get(reason, math.inf):
            return False
        self._quiet_until[reason] = moment + _QUIET_SECONDS
        return True
