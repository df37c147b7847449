"""A log line and metrics for each call. They name methods and reasons, never a call's contents."""

import logging

from prometheus_client import Counter, Gauge, Histogram, start_http_server

from croupier_server.domain.errors import Reason, Refusal
from croupier_server.rpc.call import Backend
from croupier_server.rpc.errors import CODES
from croupier_server.serving.settings import Address, CannotServe

log = logging.getLogger(__name__)

_BUCKETS = (0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 1, 5, 30)
_FOR_THE_OPERATOR = {
    Reason.SERVER_BUSY,
    Reason.STORAGE_DAMAGED,
    Reason.STORAGE_FULL,
    Reason.STORAGE_UNAVAILABLE,
}


class Monitor:
    def __init__(self) -> None:
        self._measuring = False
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

    def observe(self, method: str, owner: str, refusal: Refusal | None, seconds: float) -> None:
        level = (
            logging.WARNING if refusal and refusal.reason in _FOR_THE_OPERATOR else logging.DEBUG
        )
        if not (self._measuring or log.isEnabledFor(level)):
            return
        code, reason = (CODES[refusal.reason].name, refusal.reason.name) if refusal else ("OK", "")
        if self._measuring:
            self._calls.labels(method, code, reason).inc()
            self._seconds.labels(method).observe(seconds)
        facts = {"method": method, "owner": owner, "code": code, "reason": reason}
        log.log(level, "Call finished", extra={**facts, "seconds": round(seconds, 6)})
