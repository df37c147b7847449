"""A relay to PostgreSQL on loopback, which can silence the connections that listen."""

import select
import socket
import socketserver
import threading
from contextlib import contextmanager, suppress


@contextmanager
def listen_relay(port):
    """Gives its own port, and a switch. While that is set, every connection that has sent LISTEN
    stays open and carries nothing. One that has been silenced never recovers."""
    stalling, closing = threading.Event(), threading.Event()

    class Pipe(socketserver.BaseRequestHandler):
        def handle(self):
            client, listens = self.request, False
            with socket.create_connection(("127.0.0.1", port)) as server, suppress(OSError):
                for end in (client, server):
                    end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                while True:
                    source = select.select([client, server], [], [])[0][0]
                    if not (data := source.recv(65536)):
                        return
                    listens = listens or (source is client and b"LISTEN" in data)
                    if listens and stalling.is_set():
                        closing.wait()
                        return
                    (client if source is server else server).sendall(data)

    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), Pipe) as relay:
        threading.Thread(target=relay.serve_forever, args=[0.01]).start()
        try:
            yield relay.server_address[1], stalling
        finally:
            closing.set()
            relay.shutdown()
