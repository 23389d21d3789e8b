"""Hive on Tez, in the mode tez."""

from random import Random

from ..catalog import Knobs, Labels, Run, scenario
from ..scorecard import tez_queries


@scenario("a map join and a GROUP BY on even input", Labels(never="map-skew reduce-skew slow-host costly-records"))
def tez_healthy(knobs: Knobs) -> Run:
    return tez_queries.healthy(Random(knobs.seed), knobs.seed).run()


@scenario("one join key has most of the rows", Labels("reduce-skew", never="slow-host"))
def tez_hot_key(knobs: Knobs) -> Run:
    return tez_queries.hot_key(Random(knobs.seed))[0].run()


@scenario("one large gzip file beside small plain ones", Labels("non-splittable-input", never="slow-host"))
def tez_gzip_file(knobs: Knobs) -> Run:
    return tez_queries.gzip_file(Random(knobs.seed))[0].run()


@scenario("grouping that makes hundreds of tiny tasks", Labels("small-tasks", never="slow-host"))
def tez_tiny_groups(knobs: Knobs) -> Run:
    return tez_queries.tiny_groups(Random(knobs.seed))[0].run()


@scenario("hundreds of reducers for a few megabytes", Labels("too-many-reducers", never="slow-host"))
def tez_many_reducers(knobs: Knobs) -> Run:
    return tez_queries.many_reducers(Random(knobs.seed))[0].run()


@scenario("one reducer for a costly join", Labels("too-few-reducers", never="slow-host"))
def tez_one_reducer(knobs: Knobs) -> Run:
    return tez_queries.one_reducer(Random(knobs.seed))[0].run()


@scenario("container reuse is turned off", Labels("no-container-reuse", never="slow-host container-wait"))
def tez_no_reuse(knobs: Knobs) -> Run:
    return tez_queries.no_reuse(Random(knobs.seed))[0].run()


@scenario("an input format that is slow to list files", Labels("slow-split-generation", never="container-wait"))
def tez_slow_listing(knobs: Knobs) -> Run:
    return tez_queries.slow_listing(Random(knobs.seed))[0].run()


@scenario("assert_true fails on a few rows", Labels("task-exception", never="slow-host master-failure"))
def tez_failed_assertion(knobs: Knobs) -> Run:
    return tez_queries.failed_assertion(Random(knobs.seed))[0].run()


@scenario("a map join of three million rows in a small heap", Labels("out-of-memory", never="slow-host node-lost"))
def tez_large_broadcast(knobs: Knobs) -> Run:
    return tez_queries.large_broadcast(Random(knobs.seed))[0].run()


@scenario("one worker's containers run an eighth of the time", Labels("slow-host", never="map-skew costly-records"))
def tez_slow_host(knobs: Knobs) -> Run:
    return tez_queries.slow_host(Random(knobs.seed))[0].run()
