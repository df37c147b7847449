"""TCP relays on loopback, which stand between a client and a server in order to cause faults."""

import select
import socket
import socketserver
import threading
from contextlib import contextmanager, suppress


@contextmanager
def tcp_relay(address, forward):
    """Yield the address of a relay that runs `forward(client, server)` for each connection."""
    host, port = address.rsplit(":", 1)

    class Handler(socketserver.BaseRequestHandler):
        def handle(self):
            with socket.create_connection((host, int(port))) as server, suppress(OSError):
                for end in (self.request, server):
                    end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                forward(self.request, server)

    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), Handler) as relay:
        threading.Thread(target=relay.serve_forever, args=[0.01]).start()
        try:
            yield f"127.0.0.1:{relay.server_address[1]}"
        finally:
            relay.shutdown()


def traffic(client, server):
    """Yield the bytes that either end sends, and their destination, until one end closes."""
    while True:
        source = select.select([client, server], [], [])[0][0]
        if not (data := source.recv(65536)):
            return
        yield data, client if source is server else server


@contextmanager
def listen_relay(address):
    """Yield the address of a relay to PostgreSQL, and an event that makes it stall.

    While the event is set, a connection that has sent LISTEN stays open but carries nothing.
    A connection that has stalled never recovers.
    """
    stalling, closing = threading.Event(), threading.Event()

    def forward(client, server):
        listens = False
        for data, destination in traffic(client, server):
            listens = listens or (destination is server and b"LISTEN" in data)
            if listens and stalling.is_set():
                closing.wait()
                return
            destination.sendall(data)

    with tcp_relay(address, forward) as relay:
        try:
            yield relay, stalling
        finally:
            closing.set()
