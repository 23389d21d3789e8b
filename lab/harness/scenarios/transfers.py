"""Sqoop and DistCp, whose maps wait for another system."""

import subprocess
import sys
import time
from contextlib import AbstractContextManager

from .. import containers, jobs, tools
from ..catalog import Knobs, Labels, Run, scenario
from ..cluster import client, wait_for
from ..tables import write_table
from .common import NO_CAUSE

DISTCP = "org.apache.hadoop.tools.DistCp"

_WAITS = Labels("task-stall", never="slow-host map-skew non-splittable-input")
_UNEVEN = Labels("map-skew", never="slow-host non-splittable-input")


def _sqoop(tool: str, *args: str) -> AbstractContextManager[subprocess.Popen[str]]:
    tools.require_mode("tools")
    login = ["--connect", tools.DATABASE, "--driver", "org.h2.Driver", "--username", "sa", "--password", "lab-secret"]
    return tools.started("org.apache.sqoop.Sqoop", tool, *login, "--bindir", ".", "--table", "ORDERS", *args)


def _import(rows: str) -> Run:
    """The query gives each row's id, and for how many milliseconds the database holds it."""
    with (
        tools.database(f"CREATE TABLE orders (id INT PRIMARY KEY, ms INT) AS {rows}"),
        _sqoop(
            "import",
            *("--split-by", "ID", "--num-mappers", "6", "--target-dir", f"/out/{time.time_ns()}"),
            *("--where", "ms = 0 OR PAUSE(ms) IS NULL", "--boundary-query", "SELECT MIN(id), MAX(id) FROM orders"),
        ) as sqoop,
    ):
        return Run(jobs.await_end(tools.await_job(sqoop)))


@scenario("Sqoop imports six even ranges", Labels(NO_CAUSE, never="slow-host map-skew task-stall"))
def sqoop_even(_: Knobs) -> Run:
    return _import("SELECT x, 0 FROM SYSTEM_RANGE(1, 60000)")


@scenario("most ids of Sqoop's table lie in the first of six ranges", _UNEVEN)
def sqoop_skew(_: Knobs) -> Run:
    return _import("SELECT x, 1 FROM SYSTEM_RANGE(1, 300000) WHERE x < 50000 OR x % 200 = 0")


@scenario("the database is slow to give one of six even ranges", _WAITS)
def sqoop_slow_database(_: Knobs) -> Run:
    return _import("SELECT x, CASE WHEN x <= 10000 THEN 5 ELSE 0 END FROM SYSTEM_RANGE(1, 60000)")


@scenario(
    "a map of a Sqoop export is killed, as by preemption, after it has committed rows",
    Labels("unsafe-retry", never="slow-host"),
)
def sqoop_retry(_: Knobs) -> Run:
    def exported() -> int:
        return int(tools.sql("SELECT COUNT(*) FROM orders").splitlines()[1])

    rows = 50_000
    source = write_table("orders", ["".join(f"{number},1\n" for number in range(rows)).encode()])
    with (
        tools.database("CREATE TABLE orders (id INT, ms INT CHECK PAUSE(ms) IS NULL)"),
        _sqoop("export", "--export-dir", source, "--num-mappers", "1") as sqoop,
    ):
        job = tools.await_job(sqoop)
        wait_for("the first rows", exported, 600)
        # A failed map ends an export, but a killed one is run again.
        client("mapred", "job", "-kill-task", containers.tasks()[0].attempt)
        jobs.await_end(job)
        print(f"lab: {rows} rows in, {exported()} in the table", file=sys.stderr)
    return Run(job)


def copy_arguments(megabytes: list[int], *options: str) -> list[str]:
    tools.require_mode("tools")
    source = write_table("archive", [bytes(size << 20) for size in megabytes])
    return ["-pb", *options, source, f"/out/{time.time_ns()}"]


def _copy(megabytes: list[int], *options: str) -> Run:
    with tools.started(DISTCP, *copy_arguments(megabytes, *options)) as distcp:
        return Run(jobs.await_end(tools.await_job(distcp)))


@scenario("DistCp copies three files", Labels(NO_CAUSE, never="slow-host map-skew task-stall too-many-output-files"))
def distcp(_: Knobs) -> Run:
    return _copy([8, 8, 8], "-m", "3")


@scenario("DistCp's three maps are each held to 1 MB/s", _WAITS)
def distcp_throttled(_: Knobs) -> Run:
    return _copy([40, 40, 40], "-m", "3", "-bandwidth", "1")


@scenario(
    "one of DistCp's files is 20 times the others, at 2 MB/s",
    Labels("map-skew|task-stall", never="slow-host non-splittable-input"),
)
def distcp_skew(_: Knobs) -> Run:
    return _copy([4, 4, 80, 4, 4], "-m", "20", "-bandwidth", "2")
