"""Submits the workload and follows applications through the ResourceManager."""

import time
from collections.abc import Mapping
from typing import Any

from .cluster import JOB_USER, RESOURCE_MANAGER, STACK_DIR, client, request, wait_for
from .tables import rows, write_table

Settings = Mapping[str, object]

_LONGEST_JOB_SECONDS = 900


def application_id(job: str) -> str:
    return "_".join(["application", *job.split("_")[1:3]])


def applications(kind: str) -> set[str]:
    listed = request(f"{RESOURCE_MANAGER}/ws/v1/cluster/apps?applicationTypes={kind}").json()["apps"] or {}
    return {app["id"] for app in listed.get("app", [])}


def application_path(job: str) -> str:
    return f"/ws/v1/cluster/apps/{application_id(job)}"


def application(job: str) -> Any:
    return request(RESOURCE_MANAGER + application_path(job)).json()["app"]


def is_known(job: str) -> bool:
    """A client prints an id before it submits, and the ResourceManager may then refuse the application."""
    return request(RESOURCE_MANAGER + application_path(job)).ok


def had_container(job: str) -> bool:
    return bool(application(job).get("amContainerLogs"))


def submit(source: str, settings: Settings) -> str:
    """Starts the workload on an HDFS folder and returns the job's id."""
    flags = [f"-D{key}={value}" for key, value in settings.items()]
    output = f"/out/{time.time_ns()}"
    return client("hadoop", "jar", str(STACK_DIR / "workload.jar"), *flags, source, output).stdout.strip()


def fill_queue(seconds: int) -> None:
    """Starts a job that takes the queue's whole share for masters, and whose one map sleeps for that long."""
    settings = {
        "mapreduce.job.name": "nightly export",
        "mapreduce.job.reduces": 0,
        "yarn.app.mapreduce.am.resource.mb": 768,
        "w.fault": "stall",
        "w.fault.task": 0,
        "w.stall.seconds": seconds,
    }
    submit(write_table("export", [rows(1000, 0)]), settings)


def await_end(job: str) -> str:
    wait_for(f"{job} to end", lambda: application(job)["finishedTime"] > 0, _LONGEST_JOB_SECONDS)
    return job


def await_aggregated_logs(job: str) -> None:
    # Hadoop 2.7 does not report the state of aggregation, but a NodeManager deletes what it has uploaded.
    pattern = f"data/*/userlogs/{application_id(job)}"
    wait_for(f"the logs of {job}", lambda: not any(STACK_DIR.glob(pattern)))


def aggregated_logs(job: str) -> str:
    return client("yarn", "logs", "-applicationId", application_id(job), "-appOwner", JOB_USER).stdout
