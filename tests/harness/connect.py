"""A small Connect client, written from the protocol's description and not from the server."""

import base64
import http.client
import json
import struct

from google.rpc import error_details_pb2

from tests.harness.servers import Server, free_port


def with_http(database, *flags):
    """A server whose `http` is the address of its HTTP port."""
    address = f"127.0.0.1:{free_port()}"
    server = Server(database, "--http", address, *flags)
    server.http = address
    return server


class ConnectError(Exception):
    def __init__(self, fields, status=200):
        super().__init__(fields)
        self.status, self.code, self.message = status, fields["code"], fields["message"]
        self.reason = None
        for detail in fields.get("details", []):
            assert detail["type"] == "google.rpc.ErrorInfo"
            packed = base64.b64decode(detail["value"] + "==")
            self.reason = error_details_pb2.ErrorInfo.FromString(packed).reason


class Connect:
    """A request is bytes, or a dict to send as JSON. Replies in JSON come back as dicts."""

    def __init__(self, address, key=None, codec="json"):
        self.connection = http.client.HTTPConnection(address, timeout=240)
        self._codec = codec
        self._headers = {"authorization": f"Bearer {key}"} if key else {}

    def call(self, method, request, **headers):
        self._post(method, self._encoded(request), f"application/{self._codec}", headers)
        return self._decoded(self.last_response.read())

    def stream(self, method, request, **headers):
        message = self._encoded(request)
        body = struct.pack(">BI", 0, len(message)) + message
        self._post(method, body, f"application/connect+{self._codec}", headers)
        return self._replies(self.last_response)

    def _post(self, method, body, content_type, headers):
        more = {name.replace("_", "-"): value for name, value in headers.items()}
        every_header = {"content-type": content_type, **self._headers, **more}
        self.connection.request("POST", f"/croupier.v1.{method}", body, every_header)
        self.last_response = response = self.connection.getresponse()
        if response.status != 200:
            raise ConnectError(json.loads(response.read()), response.status)
        assert response.headers["content-type"] == content_type

    def _replies(self, response):
        while True:
            flags, length = struct.unpack(">BI", response.read(5))
            if flags == 2:
                break
            yield self._decoded(response.read(length))
        if error := json.loads(response.read()).get("error"):
            raise ConnectError(error)

    def _encoded(self, request):
        return request if isinstance(request, bytes) else json.dumps(request).encode()

    def _decoded(self, reply):
        return json.loads(reply) if self._codec == "json" else reply

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        self.connection.close()
