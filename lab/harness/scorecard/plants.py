"""The causes that can be drawn. A slow one is sized to cost 10 to 30 seconds, as diag reports none under 5."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from random import Random

from ..cluster import WORKERS
from ..jobs import Settings
from .advice import number, paste
from .recipe import MAP_ROUNDS, REDUCERS, File, Recipe, hashes, working_reducers
from .trial import Cause

Planted = tuple[Recipe, Cause[Recipe]]
Planter = Callable[[Random, Recipe], Planted]


@dataclass(frozen=True)
class Plant:
    apply: Planter
    part: str  # of the job that it changes. Two of different parts can be drawn together, and one with none only alone


PLANTS: dict[str, Plant] = {}


def plant(part: str = "") -> Callable[[Planter], Planter]:
    def register(apply: Planter) -> Planter:
        PLANTS[apply.__name__.replace("_", "-")] = Plant(apply, part)
        return apply

    return register


def _setting(settings: Settings) -> Callable[[Recipe, str], Recipe]:
    """For a fix that is a change to the job's code."""
    return lambda recipe, _: recipe.having(settings)


def _with_files(recipe: Recipe, index: int, *files: File) -> Recipe:
    return replace(recipe, files=recipe.files[:index] + files + recipe.files[index + 1 :])


def _one_large_file(rng: Random, recipe: Recipe, gzipped: bool) -> tuple[Recipe, int]:
    recipe = replace(recipe, files=recipe.files[:4])  # More would keep the three slots busy, split or not.
    index = rng.randrange(len(recipe.files))
    large = File(int(hashes(rng, 21, 27) / recipe.number(MAP_ROUNDS)), gzipped=gzipped)
    return _with_files(recipe, index, large), index


def _with_fault(rng: Random, recipe: Recipe, fault: str, settings: Settings) -> tuple[Recipe, str]:
    task, row = rng.randrange(len(recipe.files)), rng.randint(1, min(file.rows for file in recipe.files))
    return recipe.having({"w.fault": fault, "w.fault.task": task, "w.fault.row": row, **settings}), f"_m_{task:06}"


_NO_FAULT = _setting({"w.fault.task": -1})


@plant("input")
def map_skew(rng: Random, recipe: Recipe) -> Planted:
    recipe, index = _one_large_file(rng, recipe, gzipped=False)
    return recipe, Cause("map-skew", paste, f"part-{index:05}")


@plant("input")
def gzip(rng: Random, recipe: Recipe) -> Planted:
    def rewrite(recipe: Recipe, advice: str) -> Recipe:
        pieces = number(r"as (\d+) or more files", advice)
        return _with_files(recipe, index, *[File(recipe.files[index].rows // pieces, gzipped=True)] * pieces)

    recipe, index = _one_large_file(rng, recipe, gzipped=True)
    return recipe, Cause("non-splittable-input", rewrite, f"part-{index:05}")


@plant("input")
def costly_records(rng: Random, recipe: Recipe) -> Planted:
    index = rng.randrange(len(recipe.files))
    costly = replace(recipe.files[index], kind="blob")
    recipe = _with_files(recipe, index, costly).having({"w.blob.rounds": int(hashes(rng, 14, 19) / costly.rows)})
    return recipe, Cause("costly-records", _setting({"w.blob.rounds": 0}), f"part-{index:05}")


@plant("host")
def slow_host(rng: Random, recipe: Recipe) -> Planted:
    host = rng.choice(WORKERS)
    slowed = replace(recipe, slow_host=host, cpu_share=rng.uniform(0.17, 0.27))
    return slowed, Cause("slow-host", lambda recipe, _: replace(recipe, slow_host=""), host)


@plant("fault")
def stall(rng: Random, recipe: Recipe) -> Planted:
    recipe, task = _with_fault(rng, recipe, "stall", {"w.stall.seconds": rng.randint(17, 27)})
    return recipe, Cause("task-stall", _NO_FAULT, task)


@plant("fault")
def retries(rng: Random, recipe: Recipe) -> Planted:
    late = int(min(file.rows for file in recipe.files) * rng.uniform(0.7, 1))
    recipe, task = _with_fault(rng, recipe, "exception", {"w.fault.attempts": 3, "w.fault.row": late})
    return recipe, Cause("task-exception|task-retries", _NO_FAULT, task)


@plant("queue")
def queue_wait(rng: Random, recipe: Recipe) -> Planted:
    blocked = replace(recipe, blocker_seconds=rng.randint(6, 16))
    return blocked, Cause("queue-wait", lambda recipe, _: replace(recipe, blocker_seconds=0))


@plant("reducers")
def hot_key(rng: Random, recipe: Recipe) -> Planted:
    def split_key(recipe: Recipe, advice: str) -> Recipe:
        return recipe.having({"w.key.parts": number(r"modulo (\d+)", advice)})

    recipe = working_reducers(recipe, 3, hashes(rng, 16, 22))
    return replace(recipe, hot_share=rng.uniform(0.7, 0.95)), Cause("reduce-skew", split_key)


@plant("reducers")
def poor_partitioning(rng: Random, recipe: Recipe) -> Planted:
    key = "mapreduce.job.partitioner.class"
    recipe = working_reducers(recipe, 3, hashes(rng, 16, 22)).having({key: "com.example.events.PrefixPartitioner"})
    return recipe, Cause("reduce-skew", _setting({key: "org.apache.hadoop.mapreduce.lib.partition.HashPartitioner"}))


@plant("reducers")
def many_reducers(rng: Random, recipe: Recipe) -> Planted:
    return recipe.having({REDUCERS: rng.randint(12, 20)}), Cause("too-many-reducers", paste)


@plant("reducers")
def slow_commit(rng: Random, recipe: Recipe) -> Planted:
    files, keys = rng.randint(12, 30), 18_000
    settings = {
        REDUCERS: rng.randint(1, 3),
        "w.emit.every": 1,
        "mapreduce.job.outputformat.class": "com.example.events.RollingOutputFormat",
        "w.keys.a.file": keys // files,
        "mapreduce.fileoutputcommitter.algorithm.version": 1,
        "fs.hdfs.impl": "com.example.events.SlowRenames",
        "w.rename.ms": rng.randint(13_000, 24_000) // files,
    }
    return recipe.having(settings), Cause("slow-commit", _setting({"w.keys.a.file": 2 * keys}))


@plant()
def one_reducer(rng: Random, recipe: Recipe) -> Planted:
    return working_reducers(recipe, 1, hashes(rng, 26, 32)), Cause("too-few-reducers", paste)


@plant()
def slow_shuffle(rng: Random, recipe: Recipe) -> Planted:
    silenced = replace(recipe, silent_host=rng.choice(WORKERS), silent_seconds=rng.randint(15, 25))
    cause = Cause[Recipe]("slow-shuffle", lambda recipe, _: replace(recipe, silent_host=""))
    return silenced.having({REDUCERS: 3}), cause


@plant()
def small_files(rng: Random, recipe: Recipe) -> Planted:
    def merge(recipe: Recipe, advice: str) -> Recipe:
        files = number(r"into (\d+)", advice)
        return replace(recipe, files=(File(recipe.rows // files),) * files)

    files = tuple(File(rng.randint(100, 1000)) for _ in range(rng.randint(13, 22)))
    return replace(recipe, files=files), Cause("small-tasks", merge)


@plant()
def gc(rng: Random, recipe: Recipe) -> Planted:
    heap = rng.randint(160, 220)
    settings = {
        "w.live.objects": int(heap * rng.uniform(8200, 8700)),
        "w.churn": int(hashes(rng, 10, 16) / recipe.files[0].rows),
        "mapreduce.task.io.sort.mb": 16,
        "mapreduce.map.java.opts": f"-Xmx{heap}m -XX:+UseSerialGC",
    }
    return replace(recipe, files=recipe.files[:3]).having(settings), Cause("gc-pressure", paste)


@plant()
def spill(rng: Random, recipe: Recipe) -> Planted:
    settings = {
        MAP_ROUNDS: 0,
        REDUCERS: 3,
        "w.emit.every": 1,
        "mapreduce.map.output.compress": "true",
        "mapreduce.task.io.sort.mb": rng.randint(1, 2),
        "mapreduce.task.io.sort.factor": 2,
    }
    wide = (File(int(hashes(rng, 0.072, 0.104))),) * 3  # Rows, in proportion to the machine's speed.
    return replace(recipe, files=wide).having(settings), Cause("excess-spill", paste)


def _failing(rng: Random, recipe: Recipe) -> Recipe:
    return recipe.having({"mapreduce.map.maxattempts": rng.randint(1, 2)})


@plant()
def exception(rng: Random, recipe: Recipe) -> Planted:
    recipe, task = _with_fault(rng, _failing(rng, recipe), "exception", {})
    return recipe, Cause("task-exception", _NO_FAULT, task)


@plant()
def timeout(rng: Random, recipe: Recipe) -> Planted:
    limit = rng.randint(9000, 11000)
    settings = {"mapreduce.task.timeout": limit, "mapreduce.task.timeout.check-interval-ms": 1000}
    recipe, task = _with_fault(
        rng, recipe, "hang", {**settings, "w.hang.ms": 2 * limit, "mapreduce.map.maxattempts": 1}
    )
    return recipe, Cause("task-timeout", paste, task)


@plant()
def heap(rng: Random, recipe: Recipe) -> Planted:
    recipe = recipe.having({REDUCERS: max(recipe.number(REDUCERS), 1)})  # Without one, maps have no sort buffer.
    settings: Settings
    if rng.random() < 0.5:
        settings = {"mapreduce.task.io.sort.mb": rng.randint(560, 690)}
    else:
        settings = {"w.live.objects": 2_500_000, "mapreduce.map.java.opts": f"-Xmx{rng.randint(200, 280)}m"}
    return _failing(rng, recipe).having(settings), Cause("out-of-memory", paste)


@plant()
def container_limit(rng: Random, recipe: Recipe) -> Planted:
    size = rng.choice((512, 768))
    settings = {
        MAP_ROUNDS: 2 * recipe.number(MAP_ROUNDS),  # The NodeManager looks only every few seconds.
        "mapreduce.map.memory.mb": size,
        "mapreduce.map.java.opts": f"-Xms{size}m -Xmx{size}m -XX:+AlwaysPreTouch -XX:+UseSerialGC",
    }
    return _failing(rng, recipe).having(settings), Cause("container-memory-limit", paste)
