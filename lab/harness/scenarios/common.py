"""Inputs and settings that several scenarios share."""

from .. import jobs
from ..catalog import Knobs, Run
from ..interference import independent_hosts
from ..jobs import Settings
from ..tables import equal_files, write_table

# The lab's maps are short enough that their start-up is a fair finding.
NO_CAUSE = "none|small-tasks"


def events(knobs: Knobs, files: int | None = None) -> str:
    return write_table("events", equal_files(files or knobs.files, knobs.rows, knobs.seed))


def submit(knobs: Knobs, source: str, settings: Settings | None = None) -> str:
    usual = {"w.map.rounds": knobs.rounds, "w.emit.every": 5, "mapreduce.job.reduces": 2}
    return jobs.submit(source, {**usual, **(settings or {})})


def run(knobs: Knobs, source: str, settings: Settings | None = None) -> Run:
    return Run(jobs.await_end(submit(knobs, source, settings)))


def run_on_independent_hosts(knobs: Knobs, source: str, settings: Settings | None = None) -> Run:
    with independent_hosts():
        return run(knobs, source, settings)


def work_in_reducers(knobs: Knobs, reducers: int) -> Settings:
    return {
        "w.map.rounds": 0,
        "w.emit.every": 1,
        "w.reduce.rounds": knobs.rounds * 2,
        "mapreduce.job.reduces": reducers,
    }


def users(knobs: Knobs, hot_share: float = 0) -> str:
    return write_table("users", equal_files(3, knobs.rows * 3, knobs.seed, hot_share))
