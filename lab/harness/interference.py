"""Things done to running tasks for as long as a `with` block lasts."""

import contextlib
import signal
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager

from . import containers
from .cluster import WORKERS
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


def independent_hosts() -> AbstractContextManager[None]:
    """Pauses each worker in turn. Three workers then never compete for two cores, so more tasks at once pay."""

    def step() -> None:
        for host in WORKERS:
            _pause([task for task in containers.tasks() if task.host == host], _TURN_SECONDS)

    return _repeating(step)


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
