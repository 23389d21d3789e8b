"""Things done to running tasks, most for as long as a `with` block lasts."""

import contextlib
import os
import signal
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager

from . import containers
from .cluster import STACK_DIR, WORKERS
from .containers import Jvm

_STARVING_CYCLE_SECONDS = 0.4
_TURN_SECONDS = 0.15


@contextlib.contextmanager
def _repeating(step: Callable[[], None]) -> Iterator[None]:
    done = threading.Event()

    def repeat() -> None:
        while not done.is_set():
            step()

    thread = threading.Thread(target=repeat)
    thread.start()
    try:
        yield
    finally:
        done.set()
        thread.join()


def _pause(tasks: list[Jvm], seconds: float) -> None:
    containers.send(tasks, signal.SIGSTOP)
    time.sleep(seconds)
    containers.send(tasks, signal.SIGCONT)


def starved(host: str, cpu_share: float, attempts_with: str = "") -> AbstractContextManager[None]:
    """Lets a host's tasks run only a share of the time, as a noisy neighbour would."""

    def step() -> None:
        victims = [task for task in containers.tasks() if task.host == host and attempts_with in task.attempt]
        _pause(victims, _STARVING_CYCLE_SECONDS * (1 - cpu_share))
        time.sleep(_STARVING_CYCLE_SECONDS * cpu_share)

    return _repeating(step)


def independent_hosts(slow_host: str = "", cpu_share: float = 1) -> AbstractContextManager[None]:
    """Pauses each worker in turn. Three workers then never compete for two cores, so more tasks at once pay.

    A slow host gets only a share of its turns.
    """

    def step() -> None:
        for host in WORKERS:
            tasks = containers.tasks()
            resting = [task for task in tasks if task.host == host]
            containers.send(resting, signal.SIGSTOP)
            _pause([task for task in tasks if task.host == slow_host != host], _TURN_SECONDS * (1 - cpu_share))
            time.sleep(_TURN_SECONDS * cpu_share)
            containers.send(resting, signal.SIGCONT)

    return _repeating(step)


def silent_node_manager(host: str, seconds: float) -> None:
    """Returns after the worker has served no map output for that long."""
    pid = int((STACK_DIR / "run" / f"nodemanager-{host}.pid").read_text())
    os.kill(pid, signal.SIGSTOP)
    try:
        time.sleep(seconds)
    finally:
        os.kill(pid, signal.SIGCONT)


def thread_dumps(every_seconds: float) -> AbstractContextManager[None]:
    """Makes each task print thread dumps to its stdout."""
    seen: set[Jvm] = set()

    def step() -> None:
        tasks = containers.tasks()
        # SIGQUIT ends a JVM that is too young to have its handler, so a task is spared the first round.
        containers.send(seen.intersection(tasks), signal.SIGQUIT)
        seen.update(tasks)
        time.sleep(every_seconds)

    return _repeating(step)
