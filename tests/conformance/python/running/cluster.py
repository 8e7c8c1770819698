"""The one Ray cluster that runs at a time. A scene keeps the Pods that it shares with the scene before it."""

import copy
import json
import re
import socket
import time
import urllib.error
import urllib.request
from collections.abc import Callable
from typing import Any, TypeVar

from fake_api import FakeApi
from pods import HOSTS, Json, Pod, Process

T = TypeVar("T")

# For what must happen, however busy the machine is.
LONGEST_WAIT = 900.0
SHORTEST_PATIENCE = 30.0
POLL_SECONDS = 0.5


def poll(find: Callable[[], T | None], seconds: float) -> T | None:
    """The first thing that `find` finds in this time."""
    end = time.monotonic() + seconds
    while (found := find()) is None and time.monotonic() < end:
        time.sleep(POLL_SECONDS)
    return found


def wait_for(find: Callable[[], T | None]) -> T:
    found = poll(find, LONGEST_WAIT)
    if found is None:
        raise TimeoutError("Ray did not get there")
    return found


def request(url: str, method: str = "GET", body: Json | None = None) -> tuple[int | None, str]:
    """The status and text of the answer. There is no status if nothing answers."""
    data = None if body is None else json.dumps(body).encode()
    message = urllib.request.Request(url, data, {"Content-Type": "application/json"}, method=method)
    try:
        with urllib.request.urlopen(message, timeout=LONGEST_WAIT) as answer:
            return answer.status, answer.read().decode()
    except urllib.error.HTTPError as refusal:
        return refusal.code, refusal.read().decode()
    except OSError:
        return None, ""


def listens(address: str, port: int) -> bool:
    with socket.socket() as connection:
        return connection.connect_ex((address, port)) == 0


def is_up(pod: Pod) -> bool:
    """Whether the Pod's agent listens. The raylet starts it, last of all."""
    port = pod.agent_port()
    return port is not None and listens(pod.address, port)


def submitter_of(spec: Json) -> Pod:
    """KubeRay draws a new ID for each job, where rayward renders a placeholder. Here it is the Pod's name."""
    pod = Pod(copy.deepcopy(spec))
    pod.first["command"][-1] = re.sub(r"(?<=--submission-id )\S+", pod.name, pod.first["command"][-1])
    return pod


class Cluster:
    def __init__(self) -> None:
        self.scene: Json = {"head": None}
        self.api = FakeApi()
        self.head = Pod({})
        self.workers: list[Pod] = []
        self.submitter: Pod | None = None
        self.drivers: list[Process] = []
        self.has_serve = False
        # How long something must fail to happen before that counts. It is at least what a head took to start.
        self.patience = SHORTEST_PATIENCE

    def enter(self, scene: Json) -> None:
        """Ends all that the last scene started and this one does not have."""
        is_same_head = scene["head"] == self.scene["head"]
        self.end_work(is_same_head)
        if not is_same_head or scene["workers"] != self.scene["workers"]:
            for worker in self.workers:
                worker.stop()
            self.workers = [Pod(spec) for spec in scene["workers"]]
        if not is_same_head:
            self.head.stop()
            self.head = Pod(scene["head"])
        self.submitter = submitter_of(scene["submitter"]) if scene["submitter"] else None
        self.scene = scene
        self.api.serve(scene["rayCluster"], [self.head, *self.workers])

        pods = [self.head, *self.workers, *filter(None, [self.submitter])]
        lines = ["127.0.0.1 localhost", *(f"{pod.address} {pod.name}" for pod in pods)]
        lines += [f"{self.head.address} {name}" for name in scene["headNames"]]
        HOSTS.write_text("\n".join(lines) + "\n")

    def end_work(self, keeps_head: bool) -> None:
        for driver in self.drivers:
            driver.stop()
        self.drivers.clear()
        if autoscaler := self.head.started.pop("autoscaler", None):
            autoscaler.stop()
        if self.submitter and self.submitter.started:
            self.submitter.stop()
            if keeps_head:
                request(self.job_url("/stop"), "POST")
        if self.has_serve and keeps_head:
            request(self.url("/api/serve/applications/"), "DELETE")
        self.has_serve = False

    def start_head(self) -> int | None:
        """Waits until the head is a node of its cluster, or gives the status with which it exits."""
        began = time.monotonic()
        process = self.head.start(self.head.first)
        wait_for(lambda: process.status() is not None or is_up(self.head) or None)
        self.patience = max(self.patience, time.monotonic() - began, SHORTEST_PATIENCE)
        return process.status()

    def need_head(self) -> None:
        if self.start_head() is not None:
            raise RuntimeError(f"the head has exited:\n{self.head.start(self.head.first).output()}")

    def wait_for_old_nodes(self) -> None:
        """Ray takes a while to notice that the workers of earlier scenes are gone."""
        current = {pod.address for pod in [self.head, *self.workers]}
        wait_for(lambda: self.nodes().keys() <= current or None)

    def url(self, path: str) -> str:
        """An address on the head's dashboard, as `kubectl port-forward` reaches it."""
        host = self.head.localhost if listens(self.head.localhost, 8265) else self.head.address
        return f"http://{host}:8265{path}"

    def read(self, path: str) -> Any:
        def answered() -> str | None:
            status, text = request(self.url(path))
            return text if status == 200 else None

        return json.loads(wait_for(answered))

    def nodes(self) -> dict[str, Json]:
        """The living nodes, by address."""
        nodes = self.read("/api/v0/nodes?limit=1000")["data"]["result"]["result"]
        return {node["node_ip"]: node for node in nodes if node["state"] == "ALIVE"}

    def job_url(self, path: str = "") -> str:
        assert self.submitter
        return self.url(f"/api/jobs/{self.submitter.name}{path}")
