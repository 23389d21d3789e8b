"""Jobs that are slow because of where or when they run."""

from .. import containers, jobs
from ..catalog import Knobs, Labels, Run, scenario
from ..cluster import WORKERS, wait_for
from ..interference import starved
from ..jobs import Settings
from ..tables import equal_files, rows, write_table
from .common import events, run, submit, users, work_in_reducers


def _worker(index: int) -> str:
    return WORKERS[index % len(WORKERS)]


def _run_with_slow_host(knobs: Knobs, source: str, settings: Settings, attempts_with: str = "") -> Run:
    host = _worker(knobs.host)
    with starved(host, knobs.cpu_share, attempts_with):
        return Run(run(knobs, source, settings).job, slow_host=host)


# These have no twin: pausing one host gives its cores to the others.
@scenario("tasks on one host get {cpu_share:.0%} of their CPU time", Labels("slow-host", "map-skew costly-records"))
def slow_host(knobs: Knobs) -> Run:
    return _run_with_slow_host(knobs, events(knobs), {})


@scenario(
    "speculation is on, and maps on one host get {cpu_share:.0%} of their CPU time",
    Labels("slow-host", never="map-skew costly-records"),
    knobs=Knobs(files=6, rows=100_000),
)
def slow_host_speculation(knobs: Knobs) -> Run:
    return _run_with_slow_host(knobs, events(knobs), {"mapreduce.map.speculative": "true"}, "_m_")


@scenario(
    "reducers on one host get {cpu_share:.0%} of their CPU time",
    Labels("slow-host", never="reduce-skew map-skew costly-records"),
    knobs=Knobs(cpu_share=0.2),
)
def slow_reduce_host(knobs: Knobs) -> Run:
    return _run_with_slow_host(knobs, users(knobs), work_in_reducers(knobs, reducers=12), "_r_")


@scenario(
    "a gzip file with {factor} times the rows of the others, and another host at {cpu_share:.0%} of its CPU time",
    Labels("non-splittable-input", never="costly-records map-skew"),
    knobs=Knobs(factor=30, cpu_share=0.2),
)
def gzip_and_slow_host(knobs: Knobs) -> Run:
    files = [rows(knobs.rows * knobs.factor, knobs.seed), *equal_files(knobs.files - 1, knobs.rows, knobs.seed + 1)]
    source = write_table("clicks/2024-03-17", files, gzipped=[0])
    job = submit(knobs, source, {"mapreduce.job.name": "daily clicks"})
    # Map 0 reads the largest split. The two causes stay apart only if its host is not the slow one.
    large = wait_for("map 0", lambda: [task for task in containers.tasks() if "_m_000000_" in task.attempt])[0]
    host = _worker(knobs.host + 1 if large.host == _worker(knobs.host) else knobs.host)
    with starved(host, knobs.cpu_share):
        return Run(jobs.await_end(job), slow_host=host)


@scenario(
    "one map sleeps for {stall_seconds} s, reporting progress",
    Labels("task-stall", never="slow-host map-skew costly-records", twin="healthy"),
)
def stall(knobs: Knobs) -> Run:
    settings = {"w.fault": "stall", "w.fault.task": knobs.odd % knobs.files, "w.stall.seconds": knobs.stall_seconds}
    return run(knobs, events(knobs), settings)


@scenario(
    "another job holds the queue's share for application masters",
    Labels("queue-wait", never="slow-host map-skew"),
    knobs=Knobs(stall_seconds=40),
)
def queue_wait(knobs: Knobs) -> Run:
    source = events(knobs, files=3)
    jobs.fill_queue(knobs.stall_seconds)
    return run(knobs, source)
