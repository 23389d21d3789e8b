"""Draws of Spark applications. The scenarios of the same names are these draws with the seed that --set gives."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from random import Random
from typing import Any

from ..cluster import WORKERS
from ..spark import Application
from ..tez import VISIT_BYTES, digest
from .advice import settings
from .trial import Cause, Trial, drawn

_PARTITIONS = "spark.sql.shuffle.partitions"
_SPLIT = "spark.sql.files.maxPartitionBytes"
_SHUFFLE_JOIN = {"spark.sql.autoBroadcastJoinThreshold": -1}
_NOT_ADAPTIVE = {"spark.sql.adaptive.enabled": "false"}
_CLUSTER_MODE = {"spark.submit.deployMode": "cluster", "spark.executor.instances": 2}
_JOIN = "FROM visits v JOIN accounts a ON v.account = a.account"
_BY_ACCOUNT = "SELECT account, count(*) c, max(note) FROM visits GROUP BY account HAVING c > 1000000"


def _by_region(rounds: int) -> str:
    return f"SELECT a.region, sum({digest('concat(v.note, a.region)', rounds)}) {_JOIN} GROUP BY a.region"


def _scan(rounds: int) -> str:
    return f"SELECT account % 7, sum({digest('note', rounds)}) FROM visits GROUP BY account % 7"


def _application(rng: Random, *statements: str, files: int = 0) -> Application:
    """One task reads each file."""
    each = rng.randrange(80_000, 130_000)
    sizes = tuple(int(each * rng.uniform(0.95, 1.05)) for _ in range(files or rng.randint(4, 8)))
    return Application(statements, sizes, rng.getrandbits(30), {_SPLIT: int(1.2 * each * VISIT_BYTES)})


def _paste(application: Application, advice: str) -> Application:
    return application.having(settings(advice))


Planted = tuple[Application, Cause[Application]]


def hot_key(rng: Random) -> Planted:
    application = _application(rng, _by_region(rng.randint(130, 190)), files=6)
    application = application.having({**_SHUFFLE_JOIN, _PARTITIONS: rng.randint(8, 14)})
    return replace(application, hot_share=rng.uniform(0.7, 0.9)), Cause("reduce-skew", _paste)


def gzip_file(rng: Random) -> Planted:
    application = _application(rng, _scan(rng.randint(35, 50)), files=4)
    large = int(application.files[0] * rng.uniform(10, 14))
    application = replace(application, files=(large, *application.files[1:]), gzipped=(0,))
    return application, Cause("non-splittable-input", None, "part-00000")


def tiny_splits(rng: Random) -> Planted:
    application = _application(rng, _scan(1))
    size = sum(application.files) * VISIT_BYTES // rng.randint(1200, 1700)
    return application.having({_SPLIT: size}), Cause("small-tasks", _paste)


def many_partitions(rng: Random) -> Planted:
    application = _application(rng, _BY_ACCOUNT).having({**_NOT_ADAPTIVE, _PARTITIONS: rng.randint(2800, 3600)})
    return application, Cause("too-many-reducers", _paste)


def one_partition(rng: Random) -> Planted:
    application = _application(rng, _by_region(rng.randint(110, 150)), files=6)
    return application.having({**_SHUFFLE_JOIN, _PARTITIONS: 1}), Cause("too-few-reducers", _paste)


def busy_driver(rng: Random) -> Planted:
    def without_sleep(application: Application, _: str) -> Application:
        return replace(application, statements=application.statements[::2])

    return _application(rng, _scan(1), f"sleep {rng.randint(16, 24)}", _BY_ACCOUNT), Cause("driver-time", without_sleep)


def python_exception(rng: Random) -> Planted:
    application = _application(rng, "SELECT sum(price(note)) FROM visits", files=3)
    once = {**_CLUSTER_MODE, "spark.yarn.maxAppAttempts": 1}
    return application.having(once if rng.random() < 0.5 else {}), Cause("task-exception", None)


def full_heap(rng: Random) -> Planted:
    sql = f"SELECT size(collect_list(repeat(note, {rng.randint(140, 180)}))) FROM visits"
    return _application(rng, sql, files=3).having({"spark.task.maxFailures": 2}), Cause("out-of-memory", None)


def no_cache(rng: Random) -> Planted:
    def cached(application: Application, _: str) -> Application:
        view, *queries = application.statements
        return replace(application, statements=(view, "CACHE LAZY TABLE hashed", *queries))

    view = f"CREATE TEMP VIEW hashed AS SELECT account, sha2(repeat(note, {rng.randint(90, 120)}), 512) h FROM visits"
    queries = (f"SELECT {total}(h) FROM hashed" for total in ("min", "max", "approx_count_distinct"))
    return _application(rng, view, *queries, files=6), Cause("recomputation", cached)


def cross_join(rng: Random) -> Planted:
    sql = "SELECT count(*) FROM visits v JOIN accounts a ON v.account = a.account OR v.note = a.region"
    return replace(_application(rng, sql, files=3), accounts=rng.randrange(5000, 7000)), Cause("cross-join", None)


def python_udf(rng: Random) -> Planted:
    sql = f"SELECT sum(score(note, {rng.randint(35, 50)})) FROM visits"
    return _application(rng, sql, files=3), Cause("slow-operator", None)


def slow_host(rng: Random) -> Planted:
    host = rng.choice(WORKERS)
    application = _application(rng, _scan(rng.randint(50, 70)), files=9)
    return replace(application, slow_host=host), Cause("slow-host", None, host)


PLANTS: tuple[Callable[[Random], Planted], ...] = (
    hot_key,
    gzip_file,
    tiny_splits,
    many_partitions,
    one_partition,
    busy_driver,
    python_exception,
    full_heap,
    no_cache,
    cross_join,
    python_udf,
    slow_host,
)

_HEALTHY = (
    _by_region(5),
    _scan(20),
    _BY_ACCOUNT,
    f"INSERT OVERWRITE DIRECTORY '/out/report' USING parquet SELECT v.note, a.region {_JOIN}",
    "SELECT note FROM (SELECT note, rank() OVER (PARTITION BY account ORDER BY note) r FROM visits) "
    "WHERE r = 1 ORDER BY note LIMIT 5",
    "SELECT count(DISTINCT account) FROM (SELECT account FROM visits UNION ALL SELECT account FROM accounts)",
)


def healthy(rng: Random, index: int) -> Application:
    application = _application(rng, _HEALTHY[index % len(_HEALTHY)])
    packed = {"spark.eventLog.compress": "true", "spark.eventLog.compression.codec": rng.choice(_CODECS)}
    oddities: list[dict[str, Any]] = [
        _SHUFFLE_JOIN,
        {**_NOT_ADAPTIVE, _PARTITIONS: rng.randint(6, 24)},
        _CLUSTER_MODE,
        packed,
        {"spark.eventLog.rolling.enabled": "true"},
    ]
    for oddity in oddities if index else ():
        application = application.having(oddity) if rng.random() < 0.4 else application
    return application


_CODECS = ("lz4", "lzf", "snappy", "zstd")


def trials(seed: int, faulty: int, healthy_runs: int) -> Iterator[tuple[str, Trial[Any]]]:
    return drawn(f"s{seed}-spark", PLANTS, healthy, faulty, healthy_runs)
