"""A name server and a relay on loopback, to move a server and to make a connection go silent."""

import select
import socket
import socketserver
import struct
import threading
from contextlib import contextmanager, suppress

from tests.harness.servers import free_port

NO_PROXY = {"grpc.enable_http_proxy": 0}


@contextmanager
def serving(server):
    with server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        try:
            yield server
        finally:
            server.shutdown()


class Names(socketserver.UDPServer):
    """Answers every name with `hosts`. While there are none, the name does not exist."""

    def __init__(self, *hosts):
        super().__init__(("127.0.0.1", 0), None)
        self.hosts = hosts
        self.port = free_port()
        self.target = f"dns://127.0.0.1:{self.server_address[1]}/croupier.test:{self.port}"

    def finish_request(self, request, asker):
        query, channel = request
        question = query[12 : query.index(0, 12) + 5]
        hosts = self.hosts
        answers = hosts if question.endswith(b"\0\1\0\1") else ()  # type A, class IN
        reply = query[:2] + struct.pack("!5H", 0x8180 if hosts else 0x8183, 1, len(answers), 0, 0)
        reply += question
        for host in answers:
            reply += struct.pack("!3HIH", 0xC00C, 1, 1, 0, 4) + socket.inet_aton(host)
        channel.sendto(reply, asker)


class Relay(socketserver.ThreadingTCPServer):
    """Forwards bytes to a server, until its connections are silenced or it is shut down."""

    allow_reuse_address = True

    def __init__(self, upstream, host="127.0.0.1", port=0):
        self._open, self._silent, self._ended = set(), set(), threading.Event()
        super().__init__((host, port), None)
        upstream_host, upstream_port = upstream.rsplit(":", 1)
        self._upstream = upstream_host, int(upstream_port)
        self.address = f"{host}:{self.server_address[1]}"
        self.forwarded = self.dropped = b""

    def silence(self):
        """The open connections stay open, but what they receive from now on is dropped."""
        self._silent = set(self._open)

    def shutdown(self):
        self._ended.set()
        super().shutdown()

    def finish_request(self, client, _):
        self._open.add(client)
        with socket.create_connection(self._upstream) as server, suppress(ConnectionError):
            while not self._ended.is_set():
                for source in select.select([client, server], [], [], 0.02)[0]:
                    if not (data := source.recv(65536)):
                        if client in self._silent:
                            self._ended.wait()  # The other end must not hear of the close.
                        return
                    if client in self._silent:
                        self.dropped += data
                    else:
                        self.forwarded += data
                        (client if source is server else server).sendall(data)
