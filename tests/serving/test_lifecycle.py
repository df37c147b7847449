import signal
import subprocess

import grpc
import psutil
import pytest
from grpc_health.v1 import health_pb2, health_pb2_grpc

import croupier
from croupier import v1
from tests.harness.databases import connect, execute
from tests.harness.expect import refused
from tests.harness.servers import (
    BIN,
    Server,
    add_key,
    clean_environment,
    eventually,
    has_ended,
    run,
)


def one_line(*flags):
    refusal = run("croupier-server", *flags)
    assert (refusal.returncode, refusal.stdout) == (1, "")
    (line,) = refusal.stderr.splitlines()
    return line


@pytest.mark.long
def test_a_busy_port_is_one_clear_line(server, tmp_path):
    flags = ["--database", tmp_path / "croupier.db"]
    assert "already in use" in one_line("--listen", server.address, *flags)
    assert "already in use" in one_line(
        "--listen", "127.0.0.1:0", "--metrics", server.address, *flags
    )


@pytest.mark.long
@pytest.mark.parametrize("path", ["missing/croupier.db", "."])
def test_an_unwritable_database_is_one_clear_line(tmp_path, path):
    line = one_line("--listen", "127.0.0.1:0", "--database", tmp_path / path)
    assert "Cannot open the database" in line


@pytest.mark.long
@pytest.mark.parametrize(
    ("flags", "saying"),
    [
        (["--listen", "50051"], "HOST:PORT"),
        (["--listen", "127.0.0.1:99999"], "HOST:PORT"),
        (["--listen", "0.0.0.0:0"], "--allow-anonymous"),
        (["--listen", "127.0.0.1:0", "--tls-cert", "cert.pem"], "both"),
        (["--listen", "127.0.0.1:0", "--expire-after-days", "0"], "more than 0"),
        (["--listen", "127.0.0.1:0", "--database", "mysql://127.0.0.1/x"], "postgresql://"),
    ],
)
def test_a_bad_setting_is_one_clear_line(tmp_path, flags, saying):
    assert saying in one_line("--database", tmp_path / "croupier.db", *flags)


def test_flags_are_also_variables_and_the_database_defaults_to_the_data_folder(tmp_path):
    home = {"HOME": str(tmp_path), "XDG_DATA_HOME": str(tmp_path / "data")}
    environment = clean_environment(CROUPIER_LISTEN="127.0.0.1:0", **home)
    with subprocess.Popen(
        [BIN / "croupier-server"], env=environment, stdout=subprocess.PIPE
    ) as server:
        address = server.stdout.readline().split()[-1].decode()
        server.send_signal(signal.SIGINT)
    assert (server.returncode, address.endswith(":50051")) == (0, False)
    assert len(list(tmp_path.rglob("croupier/croupier.db"))) == 1


@pytest.mark.long
def test_a_shutdown_reports_not_serving_and_ends_open_streams(tmp_path):
    with Server(tmp_path / "croupier.db") as server, croupier.Client(server.address) as client:
        table, blackjack = client.create_table(), client.stubs.blackjack
        watch = blackjack.WatchEvents(v1.WatchEventsRequest(table_id=table.id))
        simulation = client.simulate("vegas", 10**11)
        with grpc.insecure_channel(server.address) as channel, client.command_stream() as idle:
            health = health_pb2_grpc.HealthStub(channel).Watch(health_pb2.HealthCheckRequest())
            assert next(health).status == health_pb2.HealthCheckResponse.SERVING
            assert all([next(watch).events, next(simulation).rounds, idle.table(table.id).get().id])
            children = psutil.Process(server.process.pid).children()
            server.process.terminate()
            assert next(health).status == health_pb2.HealthCheckResponse.NOT_SERVING
            health.cancel()
            with pytest.raises(grpc.RpcError, match="The server is stopping"):
                next(watch)
            with refused("SHUTTING_DOWN"):
                list(simulation)
            assert server.process.wait(30) == 0
        eventually(lambda: all(map(has_ended, children)))
        assert [entry["message"] for entry in server.log_entries] == ["Serving", "Stopped"]


def test_metrics_are_off_unless_given_an_address(server):
    connections = psutil.Process(server.process.pid).net_connections()
    ports = {one.laddr.port for one in connections if one.status == psutil.CONN_LISTEN}
    assert ports == {int(address.split(":")[1]) for address in (server.address, server.http)}


def test_metrics_and_logs_count_calls_and_hold_no_secret(tmp_path):
    database = tmp_path / "croupier.db"
    key = add_key(database, "acme")
    flags = ["--metrics", "127.0.0.1:0", "--log-level", "debug"]
    with Server(database, *flags) as server, croupier.Client(server.address, api_key=key) as client:
        table = client.create_table("vegas", stack="5H KD 4C 9S QH", seed=987654321987)
        seat = table.join("ada", 100)
        seat.bet(10)
        with refused("INVALID_CARD"):
            client.create_table(stack="KD QH nonsense")
        with client.command_stream() as stream:
            stream.table(table.id).seat("ada").act("stand")
        secrets = [event.shoe_revealed.secret for event in table.delete()]
        metrics = server.metrics()
        entries, text = server.log_entries, server.log + metrics
    assert 'croupier_calls_total{code="OK",method="Act",reason=""} 1.0' in metrics
    assert 'code="INVALID_ARGUMENT",method="CreateTable",reason="INVALID_CARD"} 1.0' in metrics
    assert "croupier_database_up 1.0" in metrics
    assert any(e.get("method") == "PlaceBet" and e["owner"] == "acme" for e in entries)
    for secret in [key.rpartition("_")[2], "KD", "QH", "987654321987", *filter(None, secrets)]:
        assert secret not in text


@pytest.mark.long
def test_callers_that_hang_up_at_any_moment_are_not_logged_as_faults(tmp_path):
    with Server(tmp_path / "croupier.db") as server, croupier.Client(server.address) as client:
        blackjack = client.stubs.blackjack
        for table_id in [client.create_table().id, "missing"] * 150:
            calls = [
                blackjack.WatchEvents(v1.WatchEventsRequest(table_id=table_id)),
                blackjack.GetTable.future(v1.GetTableRequest(table_id=table_id)),
            ]
            client.parse_cards("AS")
            for call in calls:
                call.cancel()
        watches = [client.create_table().watch() for _ in range(50)]
        assert all(map(next, watches))
        server.process.terminate()
        client.close()
        assert server.process.wait(30) == 0
        assert [entry["message"] for entry in server.log_entries] == ["Serving", "Stopped"]


@pytest.mark.long
def test_reads_that_are_cancelled_during_a_shutdown_end_before_the_server_does(postgres):
    url = postgres.new_database()
    blocked = "SELECT 1 FROM pg_stat_activity WHERE datname = current_database() AND wait_event = ?"
    with Server(url) as server, croupier.Client(server.address) as client, connect(url) as holder:
        request = v1.ListEventsRequest(table_id=client.create_table().id)
        holder.execute("BEGIN; LOCK events IN ACCESS EXCLUSIVE MODE")
        calls = [client.stubs.blackjack.ListEvents.future(request) for _ in range(20)]
        eventually(lambda: execute(url, blocked, "relation"))
        server.process.terminate()
        for call in calls:
            call.cancel()
        client.close()
        assert server.process.wait(30) == 0
        assert [entry["message"] for entry in server.log_entries] == ["Serving", "Stopped"]


@pytest.mark.long
def test_without_uvloop_as_on_windows_it_serves_on_a_loop_that_psycopg_accepts(database, tmp_path):
    (tmp_path / "sitecustomize.py").write_text(
        "import asyncio, sys\n"
        "sys.modules['uvloop'] = None\n"
        "asyncio.DefaultEventLoopPolicy.new_event_loop = None\n"
    )
    with (
        Server(database, PYTHONPATH=str(tmp_path)) as server,
        croupier.Client(server.address) as client,
    ):
        assert len(client.create_deck().draw(3)) == 3
