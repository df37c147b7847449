"""The OpenAPI document and reflection, which both carry the protos' comments."""

import json
import os
import re
import subprocess
from pathlib import Path

import grpc
import pytest
from google.protobuf.descriptor_pb2 import FileDescriptorProto
from grpc_reflection.v1alpha import reflection_pb2, reflection_pb2_grpc

from croupier_server.rpc.services import SERVICES
from tests.harness.connect import Connect, with_http
from tests.harness.servers import ROOT, add_key, clean_environment

TOOLS = ROOT / ".tools/openapi/bin"


def fetch(server, **headers):
    with Connect(server.http) as http:
        http.connection.request("GET", "/openapi.json", headers=headers)
        response = http.connection.getresponse()
        return response.status, response.read()


def run(program, *arguments, cwd):
    path = f"{TOOLS}{os.pathsep}{os.environ['PATH']}"
    settings = clean_environment(PATH=path, PYTHONPATH=str(cwd), NO_PROXY="127.0.0.1")
    command = [TOOLS / program, *arguments]
    done = subprocess.run(command, cwd=cwd, env=settings, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def document(server):
    return json.loads(fetch(server)[1])


@pytest.fixture
def keyed(tmp_path):
    """A server that needs a key. Its document, which needs none, is saved beside it."""
    key = add_key(tmp_path / "croupier.db", "acme")
    with with_http(tmp_path / "croupier.db") as server:
        (tmp_path / "openapi.json").write_bytes(fetch(server)[1])
        yield f"http://{server.http}", key


def test_each_rpc_is_an_operation_or_is_named_as_a_stream(document):
    for method in (method for service in SERVICES for method in service.descriptor.methods):
        path = f"/{method.containing_service.full_name}/{method.name}"
        assert (path in document["paths"]) != method.server_streaming
        assert (method.name in document["info"]["description"]) == method.server_streaming


def test_every_operation_schema_and_field_has_its_comment(document):
    schemas = document["components"]["schemas"]
    ours = [schema for name, schema in schemas.items() if not name.startswith("Error")]
    fields = [field for schema in ours for field in schema.get("properties", {}).values()]
    operations = [path["post"] for path in document["paths"].values()]
    assert all(part["description"] for part in [*ours, *fields, *operations, *document["tags"]])
    assert schemas["RankHandsRequest"]["properties"]["game"] == {
        "$ref": "#/components/schemas/PokerGame",
        "description": "Unset is hold'em.",
    }
    assert "- `POKER_GAME_OMAHA`: Exactly two of" in schemas["PokerGame"]["description"]
    assert "At most one of these is set: `move`, `deal`" in schemas["Step"]["description"]


def test_the_document_is_kept_from_a_rebound_name_as_a_call_is(server):
    assert fetch(server, host="rebound.example")[0] == 401


def test_reflection_carries_the_comments(server):
    asking = [
        {"file_containing_symbol": "croupier.v1.CardService.RankHands"},
        {"file_by_filename": "croupier/v1/card_service.proto"},
    ]
    with grpc.insecure_channel(server.address) as channel:
        stub = reflection_pb2_grpc.ServerReflectionStub(channel)
        requests = (reflection_pb2.ServerReflectionRequest(**fields) for fields in asking)
        by_symbol, by_name = (
            reply.file_descriptor_response for reply in stub.ServerReflectionInfo(requests)
        )
    assert by_symbol == by_name
    own, imported = (
        "".join(place.leading_comments for place in file.source_code_info.location)
        for file in map(FileDescriptorProto.FromString, by_name.file_descriptor_proto)
    )
    assert ("Unset is hold'em." in own, "The four suits." in imported) == (True, True)


@pytest.mark.long
def test_the_document_is_valid_openapi(keyed, tmp_path):
    printed = run("openapi-spec-validator", "--schema", "3.1", "openapi.json", cwd=tmp_path)
    assert printed == "openapi.json: OK\n"


@pytest.mark.long
def test_a_generated_client_plays_a_round(keyed, tmp_path):
    flags = ["--path=openapi.json", "--meta=none", "--output-path=generated", "--fail-on-warning"]
    run("openapi-python-client", "generate", *flags, cwd=tmp_path)
    printed = run("python", Path(__file__).with_name("play_round.py"), *keyed, cwd=tmp_path)
    assert printed == "NOT_ENOUGH_CHIPS\n19 ACTION_HIT ACTION_STAND\n110 True\n"


@pytest.mark.long
def test_schemathesis_finds_no_fault(keyed, tmp_path):
    # Two checks don't apply. A schema can't say all that a request needs, so one that fits it may
    # be refused. And protobuf's JSON takes more than it writes, such as a number as a string.
    url, key = keyed
    flags = [f"--url={url}", f"--header=authorization: Bearer {key}", "--phases=coverage,fuzzing"]
    flags += ["--seed=1", "--max-examples=20", "--suppress-health-check=all", "--checks=all"]
    flags += ["--exclude-checks=positive_data_acceptance,negative_data_rejection"]
    printed = run("schemathesis", "run", "openapi.json", *flags, cwd=tmp_path)
    assert re.search(r"\d{4,} generated, \d{4,} passed", printed)
