"""Takes one of the lab's NodeManagers away, or gives it a small disk, for as long as a `with` block lasts."""

import contextlib
import os
import shutil
import signal
import subprocess
from collections.abc import Iterator, Sequence
from pathlib import Path

from . import containers, tools
from .cluster import RESOURCE_MANAGER, STACK_DIR, request, wait_for


def local_dir(host: str) -> Path:
    return STACK_DIR / "data" / host / "nm-local-dir"


class Worker:
    def __init__(self, host: str) -> None:
        self.host = host
        self._pid_file = STACK_DIR / "run" / f"nodemanager-{host}.pid"
        process = Path("/proc") / self._pid_file.read_text().strip()
        self._command = (process / "cmdline").read_text().split("\0")[:-1]
        self._environment = dict(pair.split("=", 1) for pair in (process / "environ").read_text().split("\0")[:-1])
        self._health = STACK_DIR / "conf" / host / "health.error"

    def vanish(self) -> None:
        """Ends the NodeManager and its tasks at once, as when a spot instance is taken back."""
        with contextlib.suppress(ProcessLookupError):
            os.kill(int(self._pid_file.read_text()), signal.SIGKILL)
        containers.send([task for task in containers.tasks() if task.host == self.host], signal.SIGKILL)

    def fall_ill(self) -> None:
        self._health.write_text("a disk has failed")

    def decommission(self) -> None:
        _exclude(self.host)

    def start_afresh(self, wrapper: Sequence[str] = ()) -> None:
        self.vanish()
        self._health.unlink(missing_ok=True)
        shutil.rmtree(STACK_DIR / "data" / self.host / "userlogs", ignore_errors=True)
        log = STACK_DIR / "logs" / f"nodemanager-{self.host}.log"
        with log.open("w") as out:
            process = subprocess.Popen(
                [*wrapper, *self._command],
                env=self._environment,
                cwd=STACK_DIR,
                stdin=subprocess.DEVNULL,
                stdout=out,
                stderr=out,
                start_new_session=True,
            )
        self._pid_file.write_text(f"{process.pid}\n")
        wait_for(f"{self.host} to register", lambda: "Registered with ResourceManager" in log.read_text(), 180)
        wait_for(f"{self.host} to run", lambda: self.host in _running(), 180)


def _running() -> str:
    return request(f"{RESOURCE_MANAGER}/ws/v1/cluster/nodes?states=RUNNING").checked().body.decode()


def _exclude(hosts: str) -> None:
    excluded = STACK_DIR / "conf/client/excluded"
    if excluded.exists() and excluded.read_text() != hosts:
        excluded.write_text(hosts)
        tools.run("org.apache.hadoop.yarn.client.cli.RMAdminCLI", "-refreshNodes", user="hdfs")


@contextlib.contextmanager
def borrowed(host: str) -> Iterator[Worker]:
    """Afterwards the worker is replaced by a sound one, without the old one's logs."""
    worker = Worker(host)
    try:
        yield worker
    finally:
        _exclude("")
        worker.start_afresh()


def small_disk(host: str, kilobytes: int) -> list[str]:
    """A wrapper for `start_afresh`. The mount is private to the NodeManager, and needs no root."""
    mount = f'mount -t tmpfs -o size={kilobytes}k tmpfs "$0" && exec "$@"'
    return ["unshare", "--map-root-user", "--mount", "sh", "-c", mount, str(local_dir(host))]
