"""Fills the workers' disks past the threshold at which a NodeManager calls itself unhealthy."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from . import workers
from .cluster import RESOURCE_MANAGER, STACK_DIR, WORKERS, request, wait_for

_DISK_KILOBYTES = 1000
_CHECKS = (
    "<property><name>yarn.nodemanager.disk-health-checker.enable</name><value>true</value></property>"
    "<property><name>yarn.nodemanager.disk-health-checker.interval-ms</name><value>1000</value></property>"
)


@contextmanager
def all_full() -> Iterator[None]:
    with ExitStack() as cleanup:
        for host in WORKERS:
            worker = cleanup.enter_context(workers.borrowed(host))
            conf = STACK_DIR / "conf" / host / "yarn-site.xml"
            cleanup.callback(conf.write_text, conf.read_text())
            conf.write_text(conf.read_text().replace("</configuration>", _CHECKS + "</configuration>"))
            worker.start_afresh(workers.small_disk(host, _DISK_KILOBYTES))
            # Only the NodeManager sees its disk.
            pid = (STACK_DIR / "run" / f"nodemanager-{host}.pid").read_text().strip()
            Path(f"/proc/{pid}/root{workers.local_dir(host)}/filler").write_bytes(bytes(950 * _DISK_KILOBYTES))
        metrics = f"{RESOURCE_MANAGER}/ws/v1/cluster/metrics"
        wait_for("ill workers", lambda: request(metrics).json()["clusterMetrics"]["unhealthyNodes"] == len(WORKERS))
        yield
