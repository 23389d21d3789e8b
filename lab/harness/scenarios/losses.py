"""Work that is lost with a worker, a map's output or the room on a disk."""

import re
import sys
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

from .. import containers, hdfs, jobs, tools, workers
from ..catalog import Knobs, Labels, Run, scenario
from ..cluster import WORKERS, wait_for
from ..jobs import Settings
from ..tables import ROW_BYTES
from ..workers import Worker
from .common import events, run, submit
from .hive import one_map_a_file, run_query

_INNOCENT = "task-exception slow-host map-skew reduce-skew task-stall slow-shuffle container-wait"
_NODE_LOST = Labels("node-lost", never=f"{_INNOCENT} fetch-failure task-retries")
_DISK_FULL = Labels("disk-full", never=f"{_INNOCENT} fetch-failure")
_TWO_WAVES = Knobs(files=6, rounds=100)


def _lose_worker(knobs: Knobs, attempts: int, lose: Callable[[Worker], None], settings: Settings | None = None) -> Run:
    """Strikes a worker that does not hold the master, once that many attempts have started."""
    tools.require_mode("fragile")
    job = submit(knobs, events(knobs), settings)
    containers.await_attempts(job, attempts)
    master = containers.masters(jobs.application_id(job))[0].host
    with workers.borrowed(next(host for host in WORKERS if host != master)) as worker:
        lose(worker)
        return Run(jobs.await_end(job), slow_host=worker.host)


@scenario("a worker vanishes as the reducers start, and YARN notices after 45 s", _NODE_LOST, knobs=_TWO_WAVES)
def node_lost(knobs: Knobs) -> Run:
    return _lose_worker(knobs, knobs.files + 3, Worker.vanish, {"mapreduce.job.reduces": 3})


@scenario("a worker's health script fails during the second wave of maps", _NODE_LOST, knobs=Knobs(files=6, rounds=600))
def node_unhealthy(knobs: Knobs) -> Run:
    return _lose_worker(knobs, knobs.files, Worker.fall_ill)


@scenario("a worker is decommissioned during the second wave of maps", _NODE_LOST, knobs=Knobs(files=6, rounds=600))
def node_decommissioned(knobs: Knobs) -> Run:
    return _lose_worker(knobs, knobs.files, Worker.decommission)


def remove_map_output(job: str) -> str:
    """Removes the output of the first map to finish, and returns its host."""

    def remove() -> str | None:
        for host in WORKERS:
            outputs = f"usercache/*/appcache/{jobs.application_id(job)}/output/attempt_*_m_*_0/file.out"
            for output in workers.local_dir(host).glob(outputs):
                if all(task.attempt != output.parent.name for task in containers.tasks()):
                    output.unlink()
                    return host
        return None

    return wait_for(f"a map of {job} to finish", remove, 300)


@scenario(
    "a finished map's output is removed from its worker",
    Labels("fetch-failure", never=f"{_INNOCENT} node-lost task-retries"),
    knobs=_TWO_WAVES,
)
def fetch_failure(knobs: Knobs) -> Run:
    job = submit(knobs, events(knobs))
    return Run(job, slow_host=remove_map_output(job))


@scenario("one worker's local disk is smaller than a map's output", _DISK_FULL, knobs=Knobs(files=3, rows=100_000))
def disk_full(knobs: Knobs) -> Run:
    host = WORKERS[knobs.host]
    with workers.borrowed(host) as worker:
        worker.start_afresh(workers.small_disk(host, knobs.rows * ROW_BYTES * knobs.factor // 20 // 1024))
        settings = {"w.emit.every": 1, "mapreduce.task.io.sort.mb": 4, "mapreduce.job.maxtaskfailures.per.tracker": 1}
        job = run(knobs, events(knobs), settings).job
        jobs.await_aggregated_logs(job)
        return Run(job, slow_host=host)


@scenario("the output's folder has a space quota of 1 MB", _DISK_FULL, knobs=Knobs(files=2, rounds=10))
def quota(knobs: Knobs) -> Run:
    def admin(*args: str) -> None:
        tools.run("org.apache.hadoop.hdfs.tools.DFSAdmin", *args, "/out", user="hdfs")

    source = events(knobs)
    admin("-setSpaceQuota", "1m")
    try:
        return run(knobs, source, {"mapreduce.reduce.maxattempts": 2})
    finally:
        admin("-clrSpaceQuota")


def _lose_output_of_query(knobs: Knobs, distribute_by: str) -> Run:
    """The first reducer ends before a map's output is removed, so the second reads that of the map's next attempt."""
    setup = (
        "DROP TABLE IF EXISTS events; CREATE EXTERNAL TABLE events (who string, kind string, payload string) "
        f"ROW FORMAT DELIMITED FIELDS TERMINATED BY '\\t' LOCATION '{events(knobs)}';"
        f"{one_map_a_file(knobs.rows * ROW_BYTES)}"
        "SET mapreduce.job.reduces=2; SET mapreduce.job.running.reduce.limit=1;"
        "SET hive.mapred.reduce.tasks.speculative.execution=false;"
    )
    query = f"INSERT OVERWRITE DIRECTORY '/out/spread' SELECT who, payload FROM events DISTRIBUTE BY {distribute_by}"
    with ThreadPoolExecutor() as pool:
        running = pool.submit(run_query, setup, query)
        attempt = wait_for(
            "the second reducer", lambda: next((t for t in containers.tasks() if "_r_000001_" in t.attempt), None), 900
        ).attempt
        remove_map_output(re.sub(r"attempt(_\d+_\d+).*", r"job\1", attempt))
        result = running.result()
    rows = [row for file in hdfs.list_dir("/out/spread") for row in hdfs.read(file).splitlines()]
    print(f"lab: {knobs.files * knobs.rows} rows in, {len(rows)} out, {len(set(rows))} distinct", file=sys.stderr)
    return result


@scenario(
    "a map of a query with DISTRIBUTE BY rand() is run again between its two reducers",
    Labels("unsafe-retry", never=_INNOCENT),
    knobs=Knobs(files=3),
)
def random_retry(knobs: Knobs) -> Run:
    return _lose_output_of_query(knobs, "rand()")


@scenario(
    "the same with DISTRIBUTE BY a column",
    Labels("fetch-failure", never=f"{_INNOCENT} unsafe-retry"),
    knobs=Knobs(files=3),
)
def keyed_retry(knobs: Knobs) -> Run:
    return _lose_output_of_query(knobs, "who")
