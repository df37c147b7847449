import json
import logging

from croupier_server.domain.errors import Reason
from croupier_server.logs import JsonFormatter
from croupier_server.rpc.errors import as_refusal
from tests.harness.servers import run


def test_an_unexpected_fault_reaches_neither_the_caller_nor_the_log_with_its_text(caplog):
    hole_card = "K" + "D"
    with caplog.at_level(logging.ERROR):
        try:
            {}[hole_card]
        except KeyError as error:
            refusal = as_refusal(error)
    (line,) = map(JsonFormatter().format, caplog.records)
    assert (refusal.reason, json.loads(line)["error"]) == (Reason.INTERNAL, "KeyError")
    assert "test_logs.py" in json.loads(line)["stack"][0]
    assert hole_card not in line + refusal.message


def test_grpcs_complaint_about_a_caller_who_hung_up_is_left_out():
    script = """
import grpc, logging
from grpc._cython.cygrpc import ExecuteBatchError
from croupier_server.logs import start_logging
start_logging("info")
for error in (grpc.aio.InternalError(), ExecuteBatchError()):
    logging.getLogger("grpc._cython.cygrpc").error("hung up", exc_info=error)
logging.getLogger("grpc").error("broken", exc_info=ValueError())
"""
    lines = run("python", "-c", script).stderr.splitlines()
    assert [json.loads(line)["message"] for line in lines] == ["broken"]


def test_a_python_warning_in_the_server_or_a_worker_is_logged_as_json():
    script = """
import asyncio, warnings
from croupier_server.analysis.pool import Pool
from croupier_server.logs import start_logging

async def warn_in_both():
    warnings.warn("in the server")
    pool = Pool(1)
    await pool.run(warnings.warn, "in a worker")
    await pool.close()

start_logging("info")
asyncio.run(warn_in_both())
"""
    ran = run("python", "-c", script)
    messages = [json.loads(line)["message"] for line in ran.stderr.splitlines()]
    assert [text.partition("UserWarning: ")[2] for text in messages] == [
        "in the server",
        "in a worker",
    ]
