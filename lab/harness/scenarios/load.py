"""One job with and without real load on the machine, watched by sar. These need stress-ng and sysstat."""

import contextlib
import os
import shutil
import signal
import subprocess
import tempfile
import time
from collections.abc import Iterator
from typing import IO

from ..catalog import Knobs, Labels, Run, scenario
from ..cluster import STACK_DIR, LabError
from .common import NO_CAUSE, events, run

_QUIET_SECONDS = 8
_SLOWED = Labels("slow-host", never="map-skew costly-records task-stall", twin="no-load")
_KNOBS = Knobs(files=2, rows=100_000)


@contextlib.contextmanager
def _running(command: str, output: IO[bytes] | int = subprocess.DEVNULL) -> Iterator[None]:
    arguments = command.split()
    if not shutil.which(arguments[0]):
        raise LabError(f"this scenario needs {arguments[0]} on the PATH")
    settings = {"PATH": os.environ["PATH"], "TZ": "UTC", "S_TIME_FORMAT": "ISO"}
    # Linux shares the CPU among sessions first, and each container has its own.
    with subprocess.Popen(
        arguments,
        stdout=output,
        stderr=subprocess.DEVNULL,
        cwd=STACK_DIR / "data",
        env=settings,
        start_new_session=True,
    ) as process:
        try:
            yield
        finally:
            process.send_signal(signal.SIGINT)


def _run_under(knobs: Knobs, loads: list[str]) -> Run:
    source = events(knobs)
    with tempfile.TemporaryFile() as text:
        with _running("sar -u -q -W -d -p -n DEV 4", text):
            time.sleep(_QUIET_SECONDS)
            with contextlib.ExitStack() as running:
                for load in loads:
                    running.enter_context(_running(f"stress-ng {load}"))
                job = run(knobs, source, {"w.sync.every": 400, "mapreduce.job.reduces": 1}).job
        text.seek(0)
        return Run(job, sar=text.read().decode())


@scenario("maps compute, and sync a journal every 400 rows", Labels(NO_CAUSE, never="slow-host"), knobs=_KNOBS)
def no_load(knobs: Knobs) -> Run:
    return _run_under(knobs, [])


@scenario("no-load beside four CPU hogs for each core", _SLOWED, knobs=_KNOBS)
def cpu_load(knobs: Knobs) -> Run:
    return _run_under(knobs, ["--cpu 1"] * 4 * (os.cpu_count() or 1))


@scenario("no-load beside large direct writes to the same disk", _SLOWED, knobs=_KNOBS)
def disk_load(knobs: Knobs) -> Run:
    return _run_under(knobs, ["--hdd 6 --hdd-opts direct,wr-seq --hdd-write-size 4m --hdd-bytes 256m"])
