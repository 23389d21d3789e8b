"""Draws of Hive queries on Tez. The scenarios of the same names are these draws with the seed that --set gives."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from random import Random
from typing import Any

from ..cluster import WORKERS
from ..tez import VISIT_BYTES, Query, digest
from .advice import settings
from .trial import Cause, Trial, drawn

_REDUCERS = "mapreduce.job.reduces"
_SHUFFLE_JOIN = {"hive.auto.convert.join": "false"}
_JOIN = "FROM visits v JOIN accounts a ON v.account = a.account"
_BY_ACCOUNT = "SELECT account, count(*) c, max(note) FROM visits GROUP BY account HAVING c > 1000000"


def _by_region(rounds: int) -> str:
    costly = digest("concat(v.note, a.region)", rounds)
    return f"SELECT a.region, sum({costly}) s {_JOIN} GROUP BY a.region HAVING s < 0"


def _scan(rounds: int) -> str:
    return f"SELECT account % 7, sum({digest('note', rounds)}) FROM visits GROUP BY account % 7"


def _query(rng: Random, sql: str, files: int = 0) -> Query:
    """One task reads each file."""
    each = rng.randrange(80_000, 130_000)
    sizes = tuple(int(each * rng.uniform(0.95, 1.05)) for _ in range(files or rng.randint(4, 8)))
    grouping = {"tez.grouping.min-size": each * VISIT_BYTES, "tez.grouping.max-size": int(1.2 * each * VISIT_BYTES)}
    return Query(sql, sizes, rng.getrandbits(30), grouping)


def _paste(query: Query, advice: str) -> Query:
    return query.having(settings(advice))


Planted = tuple[Query, Cause[Query]]


def hot_key(rng: Random) -> Planted:
    query = _query(rng, _by_region(rng.randint(130, 190)), 6).having({**_SHUFFLE_JOIN, _REDUCERS: rng.randint(5, 8)})
    return replace(query, hot_share=rng.uniform(0.7, 0.9)), Cause("reduce-skew", None)


def gzip_file(rng: Random) -> Planted:
    query = _query(rng, _scan(rng.randint(50, 70)), 4)
    large = int(query.files[0] * rng.uniform(10, 14))
    query = replace(query, files=(large, *query.files[1:]), gzipped=(0,))
    return query, Cause("non-splittable-input", None, "part-00000")


def tiny_groups(rng: Random) -> Planted:
    query = _query(rng, _scan(1))
    size = sum(query.files) * VISIT_BYTES // rng.randint(700, 900)
    tiny = {"tez.grouping.min-size": size, "tez.grouping.max-size": size, "tez.grouping.split-waves": 1000}
    return query.having(tiny), Cause("small-tasks", _paste)


def many_reducers(rng: Random) -> Planted:
    return _query(rng, _BY_ACCOUNT).having({_REDUCERS: rng.randint(800, 1000)}), Cause("too-many-reducers", _paste)


def one_reducer(rng: Random) -> Planted:
    query = _query(rng, _by_region(rng.randint(200, 260)), 6)
    return query.having({**_SHUFFLE_JOIN, _REDUCERS: 1}), Cause("too-few-reducers", _paste)


def no_reuse(rng: Random) -> Planted:
    query = _query(rng, _scan(1), rng.randint(12, 16))
    return query.having({"tez.am.container.reuse.enabled": "false"}), Cause("no-container-reuse", _paste)


def slow_listing(rng: Random) -> Planted:
    query = replace(_query(rng, _scan(1)), input_format="com.example.events.SlowListingInputFormat")
    return query.having({"w.listing.seconds": rng.randint(18, 28)}), Cause("slow-split-generation", None)


def failed_assertion(rng: Random) -> Planted:
    sql = f"SELECT count(*) FROM visits WHERE assert_true(account != {rng.randrange(1000)} OR note < '1') IS NULL"
    return _query(rng, sql), Cause("task-exception", None)


def large_broadcast(rng: Random) -> Planted:
    small_heap = {
        "hive.auto.convert.join.noconditionaltask.size": 1 << 40,
        "hive.mapjoin.hybridgrace.hashtable": "false",
        "hive.tez.java.opts": f"-Xmx{rng.randint(140, 170)}m",
        "tez.runtime.io.sort.mb": 20,
        "tez.am.task.max.failed.attempts": 2,
    }
    sql = "SELECT count(a.region) FROM visits v LEFT JOIN accounts a ON v.account = a.account"
    query = replace(_query(rng, sql, 3), accounts=rng.randrange(3_000_000, 3_500_000))
    return query.having(small_heap), Cause("out-of-memory", _paste)


def slow_host(rng: Random) -> Planted:
    host = rng.choice(WORKERS)
    return replace(_query(rng, _scan(rng.randint(70, 90)), 9), slow_host=host), Cause("slow-host", None, host)


PLANTS: tuple[Callable[[Random], Planted], ...] = (
    hot_key,
    gzip_file,
    tiny_groups,
    many_reducers,
    one_reducer,
    no_reuse,
    slow_listing,
    failed_assertion,
    large_broadcast,
    slow_host,
)

_HEALTHY = (
    _by_region(5),
    _scan(20),
    _BY_ACCOUNT,
    f"CREATE TABLE result STORED AS ORC AS SELECT v.note, a.region {_JOIN}",
    "SELECT note FROM (SELECT note, rank() OVER (PARTITION BY account ORDER BY note) r FROM visits) t "
    "WHERE r = 1 ORDER BY note LIMIT 5",
    "SELECT count(DISTINCT account) FROM (SELECT account FROM visits UNION ALL SELECT account FROM accounts) t",
)


def healthy(rng: Random, index: int) -> Query:
    query = _query(rng, _HEALTHY[index % len(_HEALTHY)])
    oddities: list[dict[str, Any]] = [
        _SHUFFLE_JOIN,
        {_REDUCERS: rng.randint(3, 6)},
        {"hive.vectorized.execution.enabled": "false"},
    ]
    for oddity in oddities:
        query = query.having(oddity) if rng.random() < 0.5 else query
    return query


def trials(seed: int, faulty: int, healthy_runs: int) -> Iterator[tuple[str, Trial[Any]]]:
    return drawn(f"s{seed}-tez", PLANTS, healthy, faulty, healthy_runs)
