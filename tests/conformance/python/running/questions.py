"""What can be asked about a scene. Each question starts what it needs, and is answered in a few words."""

import json
import re
import time
from collections.abc import Callable
from typing import TypeVar

from cluster import POLL_SECONDS, SHORTEST_PATIENCE, Cluster, is_up, listens, poll, request, wait_for
from pods import Json, Pod, Process, read_or_nothing

T = TypeVar("T")
Question = Callable[[Cluster], str]

# A scene's questions are put in the order of this file.
QUESTIONS: dict[str, Question] = {}


def question(name: str) -> Callable[[Question], Question]:
    def register(answer: Question) -> Question:
        QUESTIONS[name] = answer
        return answer

    return register


def settle(cluster: Cluster, look: Callable[[], T], is_final: Callable[[T], bool]) -> T:
    """What `look` sees once that is final, or has stopped changing."""
    seen, changed = look(), time.monotonic()
    while not is_final(seen) and time.monotonic() < changed + cluster.patience:
        time.sleep(POLL_SECONDS)
        before, seen = seen, look()
        if seen != before:
            changed = time.monotonic()
    return seen


def exits(status: int | None) -> str:
    return f"exits with {status}"


def finish(process: Process) -> int:
    return wait_for(process.status)


def probe(cluster: Cluster, pod: Pod) -> str:
    """Whether the Pod's readiness probe comes to pass."""
    readiness = pod.first["readiness"]

    def passes() -> bool | None:
        if "exec" in readiness:
            return finish(pod.run(pod.first, readiness["exec"]["command"])) == 0 or None
        target = readiness["httpGet"]
        return request(f"http://{pod.address}:{target['port']}{target['path']}")[0] == 200 or None

    return "passes" if poll(passes, cluster.patience) else "fails"


# The head


@question("head")
def head(cluster: Cluster) -> str:
    status = cluster.start_head()
    return "runs" if status is None else exits(status)


@question("head's readiness probe")
def head_probe(cluster: Cluster) -> str:
    cluster.need_head()
    return probe(cluster, cluster.head)


def resident_bytes(pod: Pod, *kinds: str) -> int:
    """The Pod's share of the pages of these kinds that its processes hold."""
    usage = "".join(read_or_nothing(process / "smaps_rollup") for process in pod.processes())
    return 1024 * sum(map(int, re.findall(rf"Pss_(?:{'|'.join(kinds)}): +(\d+) kB", usage)))


@question("head's processes")
def head_fits(cluster: Cluster) -> str:
    cluster.need_head()
    fits = resident_bytes(cluster.head, "Anon", "Shmem") < cluster.head.first["memory"]
    return "fit its limit" if fits else "exceed its limit"


@question("head's memory at rest")
def head_memory(cluster: Cluster) -> str:
    """What the kernel cannot take back from the head's processes, and the mapped files, which it can."""
    cluster.need_head()
    time.sleep(SHORTEST_PATIENCE)
    own, files = resident_bytes(cluster.head, "Anon", "Shmem"), resident_bytes(cluster.head, "File")
    return f"{own >> 20} MiB, and {files >> 20} MiB of files"


# Workers


def join(cluster: Cluster, pod: Pod) -> str:
    cluster.need_head()
    process = pod.start(pod.first)
    # `ray start` is slow on a busy machine, but a command that holds it up starts nothing new.
    settle(cluster, lambda: len(pod.processes()), lambda _: process.status() is not None or is_up(pod))
    if process.status() is not None:
        return exits(process.status())
    if not pod.raylet_flags():
        return "runs without a raylet"
    wait_for(lambda: pod.address in cluster.nodes() and is_up(pod) or None)
    return "joins"


def joined_worker(cluster: Cluster) -> Pod:
    worker = cluster.workers[0]
    if (outcome := join(cluster, worker)) != "joins":
        raise RuntimeError(f"the worker {outcome}:\n{worker.start(worker.first).output()}")
    return worker


def offered(cluster: Cluster, resource: str) -> float:
    address = joined_worker(cluster).address
    amount: float = cluster.nodes()[address]["resources_total"].get(resource, 0)
    return amount


def python_in_worker(cluster: Cluster, code: str) -> str:
    worker = joined_worker(cluster)
    process = worker.run(worker.first, ["python", "-c", code])
    if finish(process) != 0:
        raise RuntimeError(process.output())
    return process.output().splitlines()[-1]


@question("worker's check of the head")
def health_check(cluster: Cluster) -> str:
    """What the init container repeats until it passes."""
    cluster.need_head()
    worker = cluster.workers[0]
    check = worker.run(worker.first, ["bash", "-c", "ray health-check --address $FQ_RAY_IP:$RAY_PORT"])
    return "passes" if finish(check) == 0 else "fails"


@question("worker")
def worker(cluster: Cluster) -> str:
    return join(cluster, cluster.workers[0])


@question("every worker")
def every_worker(cluster: Cluster) -> str:
    cluster.need_head()
    for pod in cluster.workers:
        pod.start(pod.first)
    return ", ".join(sorted({join(cluster, pod) for pod in cluster.workers}))


@question("worker's container, later")
def worker_later(cluster: Cluster) -> str:
    pod = cluster.workers[0]
    join(cluster, pod)
    status = poll(pod.start(pod.first).status, cluster.patience)
    return "runs" if status is None else exits(status)


@question("worker's resources")
def worker_resources(cluster: Cluster) -> str:
    address = joined_worker(cluster).address
    resources = cluster.nodes()[address]["resources_total"]
    counted = [name for name in sorted(resources) if ":" not in name and "memory" not in name]
    return ", ".join(f"{resources[name]:g} {name}" for name in counted)


@question("worker's devices")
def worker_devices(cluster: Cluster) -> str:
    """The GPUs that Ray's own detection finds."""
    code = "from ray._private.accelerators import NvidiaGPUAcceleratorManager as gpus\n"
    return python_in_worker(cluster, code + "print(gpus.get_current_node_num_accelerators())") + " found"


@question("worker's object store")
def object_store(cluster: Cluster) -> str:
    directory = joined_worker(cluster).raylet_flags()["--plasma_directory"]
    return "is in shared memory" if directory == "/dev/shm" else "is on disk"


@question("worker's memory for Ray")
def worker_memory(cluster: Cluster) -> str:
    """It needs a machine with more than 12 GiB."""
    return "is above 8 GiB" if offered(cluster, "memory") > 8 << 30 else "is at most 8 GiB"


@question("worker's memory threshold")
def memory_threshold(cluster: Cluster) -> str:
    pod = joined_worker(cluster)
    log = next(pod.folder().rglob("raylet.out")).read_text()
    limit = re.search(r"threshold at (\d+)", log)
    return f"is {int(limit[1]) / pod.first['memory']:.2f}" if limit else "is not logged"


@question("worker's package")
def worker_package(cluster: Cluster) -> str:
    code = "import os; print('is installed' if os.path.exists('/tmp/packages/emoji.py') else 'is missing')"
    return python_in_worker(cluster, code)


@question("worker's port named metrics")
def metrics_port(cluster: Cluster) -> str:
    pod = joined_worker(cluster)
    is_open = poll(lambda: listens(pod.address, pod.first["ports"]["metrics"]) or None, cluster.patience)
    return "answers" if is_open else "is closed"


@question("worker's agent")
def worker_agent(cluster: Cluster) -> str:
    pod = joined_worker(cluster)
    has_port = poll(lambda: pod.agent_port() in pod.listening_ports() or None, cluster.patience)
    return "listens on its port" if has_port else "leaves its port to another Pod"


# Tasks and the autoscaler


def start_autoscaler(cluster: Cluster) -> Process:
    cluster.need_head()
    return cluster.head.start(next(it for it in cluster.head.spec["containers"] if it["name"] == "autoscaler"))


def submit_tasks(cluster: Cluster, count: int, options: Json) -> Process:
    cluster.need_head()
    cluster.wait_for_old_nodes()
    driver = cluster.head.run(cluster.head.first, ["python", "tasks.py", str(count), json.dumps(options)])
    cluster.drivers.append(driver)
    wait_for(lambda: "tasks submitted" in driver.output() or driver.status())
    if driver.status() is not None:
        raise RuntimeError(driver.output())
    return driver


@question("task for a CPU")
def task(cluster: Cluster) -> str:
    driver = submit_tasks(cluster, 1, {"num_cpus": 1})
    return "starts" if poll(lambda: "task started" in driver.output() or None, cluster.patience) else "stays pending"


@question("autoscaler")
def autoscaler(cluster: Cluster) -> str:
    process = start_autoscaler(cluster)

    def outcome() -> str | None:
        if process.status() is not None:
            return exits(process.status())
        return "runs" if cluster.api.rounds >= 3 else None

    return poll(outcome, 3 * cluster.patience) or "never reads the Pods"


# Jobs


@question("submitter")
def submitter(cluster: Cluster) -> str:
    cluster.need_head()
    cluster.wait_for_old_nodes()
    assert cluster.submitter
    return exits(finish(cluster.submitter.start(cluster.submitter.first)))


@question("job")
def job(cluster: Cluster) -> str:
    submitter(cluster)
    if request(cluster.job_url())[0] == 404:
        return "is never submitted"
    ends = {"SUCCEEDED": "succeeds", "FAILED": "fails"}
    status = settle(cluster, lambda: json.loads(request(cluster.job_url())[1])["status"], lambda status: status in ends)
    return ends.get(status, f"stays {status.lower()}")


def given_to_script(cluster: Cluster) -> Json | None:
    """What train.py printed in the job, if it ran there."""
    job(cluster)
    logs = json.loads(request(cluster.job_url("/logs"))[1])["logs"]
    line = re.search(r"^given (.*)", logs, re.MULTILINE)
    return json.loads(line[1]) if line else None


@question("script")
def script(cluster: Cluster) -> str:
    if given_to_script(cluster):
        return "runs in the job"
    assert cluster.submitter
    output = cluster.submitter.start(cluster.submitter.first).output()
    return "runs in the submitter" if "given {" in output else "never runs"


@question("script's arguments")
def script_arguments(cluster: Cluster) -> str:
    given = given_to_script(cluster)
    return json.dumps(given["arguments"]) if given else "never runs"


@question("script's variable MODE")
def script_variable(cluster: Cluster) -> str:
    given = given_to_script(cluster)
    return f"is {given['mode'] or 'unset'}" if given else "never runs"


# Serve


def applications(cluster: Cluster) -> list[Json]:
    return list(cluster.read("/api/serve/applications/")["applications"].values())


@question("Serve")
def serve(cluster: Cluster) -> str:
    """Sends the config to the dashboard, as KubeRay does."""
    cluster.need_head()
    cluster.wait_for_old_nodes()
    if not cluster.has_serve:
        status, _ = request(cluster.url("/api/serve/applications/"), "PUT", cluster.scene["serveConfig"])
        if status != 200:
            return f"refuses the config with {status}"
        cluster.has_serve = True
    return "takes the config"


def deploy(cluster: Cluster) -> list[Json]:
    """The applications, once they run or have stopped making progress."""
    if (outcome := serve(cluster)) != "takes the config":
        raise RuntimeError(f"Serve {outcome}")

    def progress() -> list[tuple[str, list[str]]]:
        return [(app["status"], replica_states(app)) for app in applications(cluster)]

    # An application has no deployments until its code is imported.
    wait_for(lambda: all(app["deployments"] or app["status"] != "DEPLOYING" for app in applications(cluster)) or None)
    settle(cluster, progress, lambda apps: all(status in ("RUNNING", "DEPLOY_FAILED") for status, _ in apps))
    return applications(cluster)


def replica_states(app: Json) -> list[str]:
    return sorted(replica["state"] for it in app["deployments"].values() for replica in it["replicas"])


@question("applications")
def application_states(cluster: Cluster) -> str:
    words = {"RUNNING": "runs", "DEPLOYING": "stays deploying"}
    described = []
    for app in deploy(cluster):
        if app["status"] == "DEPLOY_FAILED":
            described.append("one fails")
            continue
        states = replica_states(app)
        replicas = f"{states.count('RUNNING')} of {len(states)} replicas"
        described.append(f"{app['route_prefix']} {words[app['status']]} with {replicas}")
    return "; ".join(sorted(described))


@question("head's port behind the Serve Service")
def serve_port(cluster: Cluster) -> str:
    deploy(cluster)
    url = f"http://{cluster.head.address}:{cluster.scene['servePort']}/-/routes"
    return "answers" if poll(lambda: request(url)[0], cluster.patience) else "is closed"


@question("worker's readiness probe")
def worker_probe(cluster: Cluster) -> str:
    return probe(cluster, joined_worker(cluster))


question("head's memory with Serve")(head_memory)
