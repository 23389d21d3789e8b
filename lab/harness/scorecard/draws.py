"""Decides from a seed which jobs to run."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from random import Random
from typing import Any

from ..catalog import Knobs, Run
from ..cluster import STACK
from ..jobs import Settings
from ..scenarios.hive import run_map_join
from .plants import PLANTS
from .recipe import MAP_ROUNDS, REDUCERS, Recipe, hashes, ordinary, working_reducers
from .trial import Cause, Trial

_PAIRS_A_ROUND = 4


@dataclass(frozen=True)
class MapJoin:
    knobs: Knobs
    styles: int
    key: str = "{}"

    def run(self) -> Run:
        return run_map_join(self.knobs, self.styles, self.key)

    def cast(self, advice: str) -> "MapJoin":
        key = "CAST({} AS STRING)"
        return replace(self, key=key) if key.format("s.styleid") in advice else self


def _map_join(rng: Random) -> MapJoin:
    knobs = Knobs(rows=rng.randrange(40_000, 60_000), odd=rng.randrange(6), seed=rng.getrandbits(30))
    return MapJoin(knobs, styles=rng.randrange(11_000, 14_000))


def _planted(rng: Random, *names: str) -> Trial[Recipe]:
    recipe, causes = ordinary(rng, rng.randint(3, 6)), {}
    for name in sorted(names, key=list(PLANTS).index):  # The input comes first, as other plants go by its size.
        recipe, causes[name] = PLANTS[name].apply(rng, recipe)
    return Trial(recipe, causes)


def _faulty(rng: Random, index: int) -> Trial[Any]:
    """A round has each plant alone, then pairs, then Hive's join where it has the bug, and then plants by chance."""
    names, combining = list(PLANTS), [name for name, plant in PLANTS.items() if plant.part]
    if index < len(names):
        return _planted(rng, names[index])
    first = rng.choice(combining)
    if index < len(names) + _PAIRS_A_ROUND:
        return _planted(rng, first, rng.choice([n for n in combining if PLANTS[n].part != PLANTS[first].part]))
    if index == len(names) + _PAIRS_A_ROUND and STACK == "2":
        return Trial(_map_join(rng), {"double-key": Cause("mapjoin-double-key", MapJoin.cast)})
    return _planted(rng, rng.choice(names))


def _healthy(rng: Random, index: int) -> Trial[Any]:
    """Each of a job's harmless oddities is drawn by itself."""
    if index == 0:
        return Trial(replace(_map_join(rng), key="CAST({} AS STRING)" if STACK == "2" else "{}"), {})
    recipe = replace(ordinary(rng, rng.randint(1, 9)), independent=rng.random() < 0.3)
    if rng.random() < 0.25:
        recipe = replace(recipe, files=tuple(replace(file, gzipped=True) for file in recipe.files))
    if rng.random() < 0.25:
        recipe = working_reducers(recipe, 3, hashes(rng, 4, 12))
    small = {"mapreduce.reduce.memory.mb": 512, "mapreduce.reduce.java.opts": "-Xmx300m"}
    oddities: list[Settings] = [
        {MAP_ROUNDS: recipe.number(MAP_ROUNDS) * 2},
        {"mapreduce.map.speculative": "true", "mapreduce.reduce.speculative": "true"},
        {"mapreduce.map.output.compress": "true"},
    ]
    if len(recipe.files) <= 3:  # Early reducers would take containers from a second wave of maps, which is a fault.
        oddities.append({**small, "mapreduce.job.reduce.slowstart.completedmaps": 0.05})
    if len(recipe.files) <= 3 and recipe.number(REDUCERS) <= 1:
        oddities.append({**small, "mapreduce.job.ubertask.enable": "true", "mapreduce.map.memory.mb": 512})
    for settings in oddities:
        recipe = recipe.having(settings) if rng.random() < 0.25 else recipe
    return Trial(recipe, {})


def trials(seed: int, faulty: int, healthy: int) -> Iterator[tuple[str, Trial[Any]]]:
    """This stack's trials, by name. The two kinds take turns, so that both meet the same noise."""
    for index in range(max(faulty, healthy)):
        for kind, count, draw in (("faulty", faulty, _faulty), ("healthy", healthy, _healthy)):
            name = f"s{seed}-h{STACK}-{kind}-{index:02}"
            if index < count:
                yield name, draw(Random(name), index)
