"""The lab's addresses and clients. The `lab` script sets the environment that names them."""

import json
import os
import subprocess
import time
import urllib.error
import urllib.request
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

STACK = os.environ["LAB_STACK"]
ROOT = Path(os.environ["LAB_ROOT"])
STACK_DIR = ROOT / f"stack{STACK}"
WORKERS = os.environ["LAB_WORKERS"].split()
RESOURCE_MANAGER = f"http://{os.environ['LAB_MASTER']}:8088"
HISTORY_SERVER = f"http://{os.environ['LAB_MASTER']}:19888"
NAME_NODE = f"http://{os.environ['LAB_MASTER']}:9870"
JOB_USER = "etl"

_LAB_SCRIPT = Path(__file__).parent.parent / "lab"
_WITHOUT_PROXY = urllib.request.build_opener(urllib.request.ProxyHandler({}))

T = TypeVar("T")


class LabError(Exception):
    """Something that the user should read without a traceback."""


@dataclass(frozen=True)
class Reply:
    url: str
    status: int
    body: bytes
    location: str

    @property
    def ok(self) -> bool:
        return self.status < 400

    def checked(self) -> "Reply":
        if not self.ok:
            raise LabError(f"{self.url} answered {self.status}: {self.body[:500].decode(errors='replace')}")
        return self

    def json(self) -> Any:
        return json.loads(self.checked().body)


def request(url: str, method: str = "GET", body: bytes | None = None, content_type: str = "application/json") -> Reply:
    """Returns the reply whatever its status. Only a GET follows redirects."""
    headers = {"Accept": "application/json", "Content-Type": content_type}
    try:
        with _WITHOUT_PROXY.open(urllib.request.Request(url, body, headers, method=method), timeout=120) as reply:
            return Reply(url, reply.status, reply.read(), "")
    except urllib.error.HTTPError as error:
        return Reply(url, error.code, error.read(), error.headers.get("Location", ""))
    except OSError as error:
        raise LabError(f"cannot reach {url}: {error}") from error


def client(*args: str) -> subprocess.CompletedProcess[str]:
    """Runs one of the lab's clients, such as `yarn` or `hive`, which must succeed."""
    done = subprocess.run(
        [_LAB_SCRIPT, *args], capture_output=True, text=True, errors="replace", cwd=STACK_DIR, check=False
    )
    if done.returncode:
        raise LabError(f"'lab {' '.join(args[:2])}' exited with {done.returncode}:\n{done.stderr[-3000:]}")
    return done


def require_up() -> None:
    if subprocess.run([_LAB_SCRIPT, "status"], capture_output=True, check=False).returncode:
        raise LabError(f"stack {STACK} is not up; run 'lab up'")


def wait_for(what: str, probe: Callable[[], T | None], seconds: float = 90) -> T:
    deadline = time.monotonic() + seconds
    while not (result := probe()):
        if time.monotonic() > deadline:
            raise LabError(f"gave up waiting for {what} after {seconds:.0f} s")
        time.sleep(0.5)
    return result
