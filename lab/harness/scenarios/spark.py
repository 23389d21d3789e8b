"""Spark, in the mode spark."""

import time
from random import Random

from ..catalog import Knobs, Labels, Run, scenario
from ..jobs import Settings
from ..scorecard import spark_jobs
from ..spark import Application


def _digests(rows: int, tasks: int) -> str:
    return f"(SELECT id, sha2(string(id), 256) h FROM range(0, {rows}, 1, {tasks}))"


def _run(statement: str, settings: Settings) -> Run:
    return Application((statement,), files=(1,), settings=settings).run()


@scenario("a join and a GROUP BY on even input", Labels(never="map-skew reduce-skew slow-host costly-records"))
def spark_healthy(knobs: Knobs) -> Run:
    return spark_jobs.healthy(Random(knobs.seed), 0).run()


@scenario("one join key has most of the rows", Labels("reduce-skew", never="slow-host"))
def spark_hot_key(knobs: Knobs) -> Run:
    return spark_jobs.hot_key(Random(knobs.seed))[0].run()


@scenario("one large gzip file beside small plain ones", Labels("non-splittable-input", never="slow-host"))
def spark_gzip_file(knobs: Knobs) -> Run:
    return spark_jobs.gzip_file(Random(knobs.seed))[0].run()


@scenario("a split size that makes thousands of tiny tasks", Labels("small-tasks", never="slow-host"))
def spark_tiny_splits(knobs: Knobs) -> Run:
    return spark_jobs.tiny_splits(Random(knobs.seed))[0].run()


@scenario("thousands of partitions for a few megabytes", Labels("too-many-reducers", never="slow-host"))
def spark_many_partitions(knobs: Knobs) -> Run:
    return spark_jobs.many_partitions(Random(knobs.seed))[0].run()


@scenario("one partition for a costly join", Labels("too-few-reducers", never="slow-host"))
def spark_one_partition(knobs: Knobs) -> Run:
    return spark_jobs.one_partition(Random(knobs.seed))[0].run()


@scenario("the driver sleeps between two queries", Labels("driver-time", never="slow-host container-wait"))
def spark_busy_driver(knobs: Knobs) -> Run:
    return spark_jobs.busy_driver(Random(knobs.seed))[0].run()


@scenario("a Python UDF raises ValueError on a few rows", Labels("task-exception", never="slow-host master-failure"))
def spark_python_exception(knobs: Knobs) -> Run:
    return spark_jobs.python_exception(Random(knobs.seed))[0].run()


@scenario("collect_list gathers more than the heap holds", Labels("out-of-memory", never="slow-host node-lost"))
def spark_full_heap(knobs: Knobs) -> Run:
    return spark_jobs.full_heap(Random(knobs.seed))[0].run()


@scenario("three queries compute the same costly view", Labels("recomputation", never="slow-host"))
def spark_no_cache(knobs: Knobs) -> Run:
    return spark_jobs.no_cache(Random(knobs.seed))[0].run()


@scenario("a join on an OR of two equalities", Labels("cross-join", never="slow-host"))
def spark_cross_join(knobs: Knobs) -> Run:
    return spark_jobs.cross_join(Random(knobs.seed))[0].run()


@scenario("a costly Python UDF", Labels("slow-operator", never="slow-host task-stall"))
def spark_python_udf(knobs: Knobs) -> Run:
    return spark_jobs.python_udf(Random(knobs.seed))[0].run()


@scenario("one worker's executor runs an eighth of the time", Labels("slow-host", never="map-skew costly-records"))
def spark_slow_host(knobs: Knobs) -> Run:
    return spark_jobs.slow_host(Random(knobs.seed))[0].run()


@scenario("a sort in too few partitions to fit in the heap", Labels("excess-spill", never="slow-host"))
def spark_spill(_: Knobs) -> Run:
    sql = f"write SELECT id, h, repeat(h, 2) FROM {_digests(12_000_000, 6)} ORDER BY h"
    return _run(sql, {"spark.sql.shuffle.partitions": 3})


@scenario("a shuffle join of 16 million rows to 20,000", Labels("missed-mapjoin", never="slow-host"))
def spark_no_broadcast(_: Knobs) -> Run:
    sides = f"{_digests(16_000_000, 6)} a JOIN {_digests(20_000, 1)} b"
    sql = f"write SELECT a.h, b.h g FROM {sides} ON a.id % 20000 = b.id"
    return _run(sql, {"spark.sql.autoBroadcastJoinThreshold": -1})


@scenario("a broadcast that is larger than the executors' heap", Labels("out-of-memory", never="slow-host node-lost"))
def spark_large_broadcast(_: Knobs) -> Run:
    side = _digests(3_000_000, 3)
    sql = f"write SELECT /*+ BROADCAST(b) */ a.id, b.id k FROM {side} a JOIN {side} b ON a.h = b.h"
    return _run(sql, {"spark.driver.memory": "3g", "spark.task.maxFailures": 1})


@scenario("a broadcast that fills the driver's heap", Labels("task-exception|job-failure", never="slow-host"))
def spark_small_driver(_: Knobs) -> Run:
    sides = f"{_digests(1000, 3)} a JOIN {_digests(12_000_000, 24)} b"
    return _run(f"write SELECT /*+ BROADCAST(b) */ a.id, b.id k FROM {sides} ON a.h = b.h", {})


@scenario("a Python UDF holds more than the overhead", Labels("container-memory-limit", never="out-of-memory"))
def spark_python_memory(_: Knobs) -> Run:
    return _run("SELECT hold(1500 + int(id)) FROM range(0, 3, 1, 3)", {"spark.task.maxFailures": 2})


@scenario("a percentile whose values nearly fill the heap", Labels("gc-pressure", never="slow-host task-stall"))
def spark_gc(_: Knobs) -> Run:
    return _run("SELECT percentile(id, 0.5) FROM range(0, 6600000, 1, 3) GROUP BY id % 3", {})


@scenario("each task writes a file for each of 400 partitions", Labels("too-many-output-files", never="task-stall"))
def spark_many_files(_: Knobs) -> Run:
    table = f"t{time.time_ns()}"
    rows = f"SELECT h, id % 400 p FROM {_digests(200_000, 3)}"
    return _run(f"CREATE TABLE {table} USING parquet PARTITIONED BY (p) AS {rows}", {})


@scenario("a window without PARTITION BY", Labels("excess-spill|too-few-reducers", never="slow-host"))
def spark_whole_window(_: Knobs) -> Run:
    return _run(f"write SELECT id, h, row_number() OVER (ORDER BY h) FROM {_digests(7_000_000, 6)}", {})
