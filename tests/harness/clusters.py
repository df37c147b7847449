"""A real Dask scheduler and worker processes, all on loopback."""

import subprocess
import tempfile
from pathlib import Path

from tests.harness.servers import BIN, clean_environment, eventually, free_port

_PRIVATE = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
_AS_THE_DOCS_ADVISE = {
    "DASK_DISTRIBUTED__WORKER__PROFILE__ENABLED": "False",
    "DASK_DISTRIBUTED__ADMIN__TICK__INTERVAL": "1s",
}


class Cluster:
    """A Dask cluster, which keeps its address when its scheduler is restarted."""

    def __init__(self):
        self._port = free_port()
        self.address = f"tcp://127.0.0.1:{self._port}"
        self._folder = tempfile.TemporaryDirectory()
        self._processes = []

    def start_scheduler(self, **environment):
        command = [BIN / "dask", "scheduler", "--port", str(self._port)]
        return self._start(1, "Scheduler at", command, environment)[0]

    def start_workers(self, count, niceness=0, **environment):
        command = ["nice", "-n", str(niceness), BIN / "dask", "worker", self.address]
        command += ["--nthreads", "1", "--no-nanny"]
        return self._start(count, "Registered to", command, environment)

    def _start(self, count, ready, command, environment):
        environment = clean_environment(
            DASK_TEMPORARY_DIRECTORY=self._folder.name, **_AS_THE_DOCS_ADVISE, **environment
        )
        logs = []
        for _ in range(count):
            with tempfile.NamedTemporaryFile(dir=self._folder.name, delete=False) as log:
                logs.append(Path(log.name))
                self._processes.append(
                    subprocess.Popen([*command, *_PRIVATE], stdout=log, stderr=log, env=environment)
                )
        eventually(lambda: all(ready in log.read_text() for log in logs), 60)
        return self._processes[-count:]

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        for process in self._processes:
            process.kill()
            process.wait()
        self._folder.cleanup()
