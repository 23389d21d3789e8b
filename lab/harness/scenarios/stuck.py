"""Jobs that wait for the scheduler. Those named stuck-* are handed over while they are still stuck."""

import os
import signal
import time
from collections.abc import Callable
from contextlib import ExitStack

from .. import containers, disks, jobs
from ..catalog import Knobs, Labels, Plant, Run, scenario
from ..cluster import JOB_USER, RESOURCE_MANAGER, LabError, request, wait_for
from ..jobs import Settings
from .common import events, submit

_QUEUE = "mapreduce.job.queuename"
_NAME = "mapreduce.job.name"
_TINY = Knobs(files=1, rows=2000, rounds=0)
# Longer than any wait that a free cluster has.
_STUCK_SECONDS = 12
_PATIENCE_SECONDS = 300


def _sleeping(seconds: int) -> Settings:
    return {"w.fault": "stall", "w.fault.all": "true", "w.stall.seconds": seconds, "mapreduce.job.reduces": 0}


def _require_queues() -> None:
    if not {"capacity", "fair"} & set(os.environ["LAB_MODES"].split()):
        raise LabError("this scenario needs a lab that was started with LAB_MODES=capacity or LAB_MODES=fair")


def _kill(job: str) -> None:
    request(f"{RESOURCE_MANAGER}{jobs.application_path(job)}/state?user.name={JOB_USER}", "PUT", b'{"state":"KILLED"}')
    jobs.await_end(job)


def _await_containers(job: str, count: int) -> None:
    def held() -> bool:
        application = jobs.application(job)
        return bool(application["state"] == "RUNNING" and application["runningContainers"] >= count)

    wait_for(f"{count} containers of {job}", held, _PATIENCE_SECONDS)


def _await_tasks(job: str, **counts: int) -> None:
    """Returns once the master reports exactly those counts, such as mapsRunning=0."""
    _await_containers(job, 1)
    url = f"{RESOURCE_MANAGER}/proxy/{jobs.application_id(job)}/ws/v1/mapreduce/jobs/{job}"

    def reached() -> bool:
        reply = request(url)
        return reply.ok and reply.body.startswith(b"{") and counts.items() <= reply.json()["job"].items()

    wait_for(f"{job} to have {counts}", reached, _PATIENCE_SECONDS)


class Stage:
    """Submits a scenario's jobs, which the cleanup kills."""

    def __init__(self, knobs: Knobs, cleanup: ExitStack) -> None:
        self.cleanup = cleanup
        self.knobs = knobs
        self.source = events(knobs)

    def submit(self, settings: Settings) -> str:
        job = submit(self.knobs, self.source, settings)
        self.cleanup.callback(_kill, job)
        return job

    def block(self, settings: Settings, held: int = 2) -> str:
        job = self.submit({_NAME: "nightly export", **_sleeping(900), **settings})
        _await_containers(job, held)
        return job


def _stuck(planted: str, rule: str, knobs: Knobs = _TINY) -> Callable[[Callable[[Stage], str]], Plant]:
    def register(arrange: Callable[[Stage], str]) -> Plant:
        def plant(knobs: Knobs) -> Run:
            with ExitStack() as cleanup:
                job = arrange(Stage(knobs, cleanup))
                time.sleep(_STUCK_SECONDS)
                return Run(job, release=cleanup.pop_all().close)

        plant.__name__ = arrange.__name__
        return scenario(planted, Labels(rule, never="slow-host slow-shuffle task-stall"), knobs=knobs)(plant)

    return register


@_stuck("another job holds the queue's share for masters", "queue-wait")
def stuck_master_limit(stage: Stage) -> str:
    stage.block({})
    return stage.submit({})


@_stuck("another job fills a queue that has a maximum", "queue-wait", Knobs(files=3, rows=2000, rounds=0))
def stuck_full_queue(stage: Stage) -> str:
    _require_queues()
    stage.block({_QUEUE: "small", "mapreduce.map.memory.mb": 768}, held=3)
    return stage.submit({_QUEUE: "small"})


def _behind_a_blocker(stage: Stage) -> tuple[str, str]:
    _require_queues()
    blocker = stage.block({_QUEUE: "small"})
    # Hadoop 2.7's Fair Scheduler grants one more container to a queue that is exactly at its maximum.
    over = {"fair", "2"} <= {*os.environ["LAB_MODES"].split(), os.environ["LAB_STACK"]}
    job = stage.submit({_QUEUE: "small", "yarn.app.mapreduce.am.resource.mb": 768 if over else 512})
    _await_tasks(job, mapsTotal=1)
    return blocker, job


@_stuck("another job leaves room in the queue for a master, and none for a map", "container-wait")
def stuck_tasks_in_full_queue(stage: Stage) -> str:
    return _behind_a_blocker(stage)[1]


@_stuck("the user is at the limit for one user (Capacity), or the queue runs one job at a time (Fair)", "queue-wait")
def stuck_quota(stage: Stage) -> str:
    _require_queues()
    stage.block({_QUEUE: "single"})
    return stage.submit({_QUEUE: "single"})


@_stuck("every worker's disk is 93% full", "queue-wait")
def stuck_full_disks(stage: Stage) -> str:
    stage.cleanup.enter_context(disks.all_full())
    return stage.submit({})


@_stuck("the master asks for 2 GB, and a worker has 1.5", "queue-wait")
def stuck_large_master(stage: Stage) -> str:
    _require_queues()
    return stage.submit({_QUEUE: "urgent", "yarn.app.mapreduce.am.resource.mb": 2048})


@_stuck("maps ask for 2 GB, and a worker has 1.5", "container-wait")
def stuck_large_maps(stage: Stage) -> str:
    _require_queues()
    job = stage.submit({_QUEUE: "urgent", "mapreduce.map.memory.mb": 2048})
    _await_tasks(job, mapsTotal=1)
    return job


@_stuck("the only map dies, and a reducer that started early takes the last slot", "container-wait")
def stuck_early_reducers(stage: Stage) -> str:
    early = {
        **_sleeping(900),
        "mapreduce.job.reduces": 3,
        "mapreduce.job.reduce.slowstart.completedmaps": 0,
        # By default the master frees such a job itself, at the latest after five minutes.
        "mapreduce.job.reducer.preempt.delay.sec": 900,
    }
    job = stage.submit(early)
    _await_tasks(job, runningMapAttempts=1, runningReduceAttempts=2)
    attempt = job.replace("job_", "attempt_") + "_m_"
    maps = wait_for("the map", lambda: [task for task in containers.tasks() if task.attempt.startswith(attempt)])
    containers.send(maps, signal.SIGKILL)
    _await_tasks(job, failedMapAttempts=1, runningMapAttempts=0, runningReduceAttempts=3)
    return job


@_stuck("a job with the name of an Oozie launcher holds the share for masters that its child needs", "queue-wait")
def stuck_launcher(stage: Stage) -> str:
    action = "T=java:W=daily-report:A=count:ID=0000007-240317010000000-oozie-oozi-W"
    stage.block({_NAME: f"oozie:launcher:{action}"})
    return stage.submit({_NAME: f"oozie:action:{action}"})


@scenario(
    "another job holds the queue's room for maps for {stall_seconds} s",
    Labels("container-wait", never="queue-wait slow-host preemption"),
    knobs=Knobs(files=1, rows=2000, rounds=0, stall_seconds=35),
)
def container_wait(knobs: Knobs) -> Run:
    with ExitStack() as cleanup:
        blocker, job = _behind_a_blocker(Stage(knobs, cleanup))
        time.sleep(knobs.stall_seconds)
        _kill(blocker)
        return Run(jobs.await_end(job))


@scenario(
    "a job in a queue with guaranteed room takes the containers of maps that sleep for {stall_seconds} s",
    Labels("preemption", never="task-retries slow-host task-stall node-lost"),
    knobs=Knobs(files=3, rows=2000, rounds=0, stall_seconds=75),
)
def preemption(knobs: Knobs) -> Run:
    _require_queues()
    with ExitStack() as cleanup:
        stage = Stage(knobs, cleanup)
        job = stage.block({_NAME: "count events", **_sleeping(knobs.stall_seconds)}, held=4)
        stage.submit({_NAME: "dashboard", _QUEUE: "urgent", "mapreduce.job.reduces": 0})
        return Run(jobs.await_end(job))
