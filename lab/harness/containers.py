"""Finds the JVMs that this stack's NodeManagers started, and signals them."""

import contextlib
import os
import re
import signal
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from .cluster import STACK_DIR, wait_for

_LOG_DIR_FLAG = re.compile(rf"yarn\.app\.container\.log\.dir=({re.escape(str(STACK_DIR))}/data/([^/]+)/[^\0]*)")
# A container that runs many attempts is known by its main class.
_ATTEMPT = re.compile(r"attempt_\d+_\d+_[mr]_\d+_\d+|TezChild|CoarseGrainedExecutorBackend")


@dataclass(frozen=True)
class Jvm:
    pid: int
    host: str
    attempt: str  # empty for an application master
    command: str


def _jvms() -> list[Jvm]:
    found = []
    for process in Path("/proc").glob("[0-9]*"):
        try:
            program, _, command = (process / "cmdline").read_text(errors="replace").partition("\0")
        except OSError:  # It has just ended.
            continue
        if program.endswith("/java") and (log_dir := _LOG_DIR_FLAG.search(command)):
            attempt = _ATTEMPT.search(command)
            if attempt and attempt[0].endswith("Backend") and not _has_had_a_task(Path(log_dir[1])):
                continue
            found.append(Jvm(int(process.name), log_dir[2], attempt[0] if attempt else "", command))
    return found


def _has_had_a_task(executor_logs: Path) -> bool:
    try:
        return b"Got assigned task" in (executor_logs / "stderr").read_bytes()
    except OSError:  # It has just ended.
        return False


def tasks() -> list[Jvm]:
    return [jvm for jvm in _jvms() if jvm.attempt]


def masters(application: str) -> list[Jvm]:
    return [jvm for jvm in _jvms() if not jvm.attempt and application in jvm.command]


def send(jvms: Iterable[Jvm], number: signal.Signals) -> None:
    for jvm in jvms:
        with contextlib.suppress(ProcessLookupError):
            os.kill(jvm.pid, number)


def await_attempts(job: str, count: int) -> None:
    """Returns once that many of the job's attempts have been seen running."""
    prefix = job.replace("job_", "attempt_") + "_"
    seen: set[str] = set()

    def enough() -> bool:
        seen.update(task.attempt for task in tasks() if task.attempt.startswith(prefix))
        return len(seen) >= count

    wait_for(f"{count} attempts of {job}", enough, 300)
