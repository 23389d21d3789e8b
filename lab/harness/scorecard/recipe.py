"""A run of the workload as plain data, so that causes can be combined and then removed one by one."""

import contextlib
import functools
import random
import subprocess
from dataclasses import dataclass, replace

from .. import containers, jobs
from ..catalog import Run
from ..cluster import STACK_DIR
from ..interference import independent_hosts, silent_node_manager
from ..jobs import Settings
from ..tables import rows, write_table
from ..tools import JAVA

MAP_ROUNDS = "w.map.rounds"
REDUCERS = "mapreduce.job.reduces"


@dataclass(frozen=True)
class File:
    rows: int
    kind: str = "page"
    gzipped: bool = False


@dataclass(frozen=True)
class Recipe:
    seed: int
    files: tuple[File, ...]
    settings: Settings
    hot_share: float = 0
    independent: bool = True
    slow_host: str = ""
    cpu_share: float = 1
    blocker_seconds: int = 0  # for which another job's map sleeps, while that job fills the queue
    silent_host: str = ""
    silent_seconds: int = 0

    def having(self, settings: Settings) -> "Recipe":
        return replace(self, settings={**self.settings, **settings})

    def number(self, key: str) -> int:
        return int(str(self.settings[key]))

    @property
    def rows(self) -> int:
        return sum(file.rows for file in self.files)

    def run(self) -> Run:
        source = _write(self.files, self.seed, self.hot_share)
        with independent_hosts(self.slow_host, self.cpu_share) if self.independent else contextlib.nullcontext():
            if self.blocker_seconds:
                jobs.fill_queue(self.blocker_seconds)
            job = jobs.submit(source, self.settings)
            if self.silent_host:
                containers.await_attempts(job, len(self.files) + self.number(REDUCERS))
                silent_node_manager(self.silent_host, self.silent_seconds)
            return Run(jobs.await_end(job))


@functools.lru_cache(maxsize=1)  # Most fixes leave the input as it is.
def _write(files: tuple[File, ...], seed: int, hot_share: float) -> str:
    contents = [rows(file.rows, seed + index, hot_share, file.kind) for index, file in enumerate(files)]
    return write_table("drawn", contents, [index for index, file in enumerate(files) if file.gzipped])


@functools.cache
def _hashes_a_second() -> float:
    command = [str(JAVA), "-XX:TieredStopAtLevel=1", "-cp", f"{STACK_DIR}/workload.jar", "com.example.events.CpuBurner"]
    return float(subprocess.check_output(command))


def hashes(rng: random.Random, least: float, most: float) -> float:
    """Work, drawn in seconds of this machine's CPU, so that a cause costs a fast machine as much as a slow one."""
    return rng.uniform(least, most) * _hashes_a_second()


def ordinary(rng: random.Random, files: int) -> Recipe:
    """Files of about one size, and maps that work for a few seconds."""
    size = rng.randrange(8_000, 30_000)
    settings = {
        MAP_ROUNDS: int(hashes(rng, 1.2, 2.4) / size),
        "w.emit.every": rng.randint(1, 5),
        REDUCERS: rng.randint(0, 3),
    }
    sizes = (int(size * rng.uniform(0.85, 1.15)) for _ in range(files))
    return Recipe(rng.getrandbits(30), tuple(map(File, sizes)), settings)


def working_reducers(recipe: Recipe, reducers: int, work: float) -> Recipe:
    return recipe.having({"w.emit.every": 1, "w.reduce.rounds": int(work / recipe.rows), REDUCERS: reducers})
