"""Applications that are killed, or whose master dies."""

import json
import signal

from .. import containers, jobs
from ..catalog import Knobs, Labels, Run, scenario
from ..cluster import JOB_USER, RESOURCE_MANAGER, WORKERS, client, request
from ..jobs import Settings
from ..tables import ROW_BYTES
from .common import NO_CAUSE, events, run, submit

_KILLED = Labels(NO_CAUSE, never="task-exception master-failure slow-host map-skew")
_DEAD_MASTER = Labels("master-failure", never="task-exception slow-host map-skew")
_TWO_WAVES = Knobs(files=6, rows=100_000)


def _submit_and_await_second_wave(knobs: Knobs, settings: Settings | None = None) -> str:
    job = submit(knobs, events(knobs), settings)
    containers.await_attempts(job, min(knobs.files, 2 * len(WORKERS)))
    return job


def _kill_master(job: str) -> Run:
    containers.send(containers.masters(jobs.application_id(job)), signal.SIGKILL)
    return Run(job)


@scenario("yarn application -kill while maps run", _KILLED, knobs=_TWO_WAVES)
def killed(knobs: Knobs) -> Run:
    job = _submit_and_await_second_wave(knobs)
    client("yarn", "application", "-kill", jobs.application_id(job))
    return Run(job)


@scenario("mapred job -kill while maps run", _KILLED, knobs=_TWO_WAVES)
def killed_job(knobs: Knobs) -> Run:
    job = _submit_and_await_second_wave(knobs)
    client("mapred", "job", "-kill", job)
    return Run(job)


@scenario("the master gets SIGKILL with no attempts left, so there is no history", _DEAD_MASTER, knobs=_TWO_WAVES)
def master_killed(knobs: Knobs) -> Run:
    return _kill_master(_submit_and_await_second_wave(knobs, {"mapreduce.am.max-attempts": 1}))


@scenario(
    "the first master gets SIGKILL, and the second finishes the job",
    Labels(f"{NO_CAUSE}|master-failure", never="task-exception slow-host map-skew"),
    knobs=_TWO_WAVES,
)
def master_restart(knobs: Knobs) -> Run:
    return _kill_master(_submit_and_await_second_wave(knobs))


@scenario("100,000 splits fill the master's 48 MB heap, in both attempts", _DEAD_MASTER)
def master_heap(knobs: Knobs) -> Run:
    settings = {
        "mapreduce.input.fileinputformat.split.maxsize": knobs.rows * ROW_BYTES // 100_000,
        "yarn.app.mapreduce.am.command-opts": "-Xmx48m -XX:+UseSerialGC -XX:TieredStopAtLevel=1",
    }
    return run(knobs, events(knobs, files=1), settings)


@scenario("the master's heap is larger than its container, in both attempts", _DEAD_MASTER)
def master_limit(knobs: Knobs) -> Run:
    heap = "-Xms1200m -Xmx1200m -XX:+AlwaysPreTouch -XX:+UseSerialGC"
    return run(knobs, events(knobs), {"yarn.app.mapreduce.am.command-opts": heap})


@scenario(
    "an application of type SPARK whose master, a shell command, exits with 13",
    Labels("none|master-failure", never="task-exception"),
)
def other_engine(_: Knobs) -> Run:
    apps = f"{RESOURCE_MANAGER}/ws/v1/cluster/apps"
    application: str = request(f"{apps}/new-application?user.name={JOB_USER}", "POST").json()["application-id"]
    command = "echo 'ERROR ApplicationMaster: Uncaught exception in the driver' > <LOG_DIR>/stderr; exit 13"
    submission = {
        "application-id": application,
        "application-name": "sessionize",
        "application-type": "SPARK",
        "max-app-attempts": 1,
        "resource": {"memory": 512, "vCores": 1},
        "am-container-spec": {"commands": {"command": command}},
    }
    request(f"{apps}?user.name={JOB_USER}", "POST", json.dumps(submission).encode()).checked()
    return Run(application)
