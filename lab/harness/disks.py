"""Starts the NodeManagers again with other settings, which they read only once."""

import os
import signal
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from .cluster import RESOURCE_MANAGER, STACK_DIR, WORKERS, request, wait_for
from .jobs import Settings


@contextmanager
def unhealthy_under(settings: Settings) -> Iterator[None]:
    """Runs every NodeManager with settings under which it reports itself unhealthy."""
    entries = "".join(f"<property><name>{key}</name><value>{value}</value></property>" for key, value in settings.items())
    files = [STACK_DIR / "conf" / host / "yarn-site.xml" for host in WORKERS]
    originals = {file: file.read_text() for file in files}
    try:
        for file, text in originals.items():
            file.write_text(text.replace("</configuration>", entries + "</configuration>"))
        _restart_all("unhealthyNodes")
        yield
    finally:
        for file, text in originals.items():
            file.write_text(text)
        _restart_all("activeNodes")


def _restart_all(metric: str) -> None:
    for host in WORKERS:
        _restart(f"nodemanager-{host}")
    metrics = f"{RESOURCE_MANAGER}/ws/v1/cluster/metrics"
    wait_for(metric, lambda: request(metrics).json()["clusterMetrics"][metric] == len(WORKERS), 300)


def _restart(daemon: str) -> None:
    pid_file = STACK_DIR / "run" / f"{daemon}.pid"
    process = Path("/proc", pid_file.read_text().strip())
    command = (process / "cmdline").read_text().split("\0")[:-1]
    environment = dict(entry.split("=", 1) for entry in (process / "environ").read_text().split("\0")[:-1])
    os.kill(int(process.name), signal.SIGKILL)
    # It holds its ports until its last thread has gone.
    wait_for(f"{daemon} to end", lambda: len(list(process.glob("task/*"))) <= 1)
    with (STACK_DIR / "logs" / f"{daemon}.log").open("a") as log:
        started = subprocess.Popen(
            command, env=environment, cwd=STACK_DIR, stdin=subprocess.DEVNULL, stdout=log, stderr=log, start_new_session=True
        )
    pid_file.write_text(f"{started.pid}\n")
