"""Stands in for the kubelet: runs a rendered container with bubblewrap, in a file system of its own."""

import glob
import ipaddress
import itertools
import json
import os
import re
import subprocess
import sys
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

Json = dict[str, Any]

# What the suite has prepared: programs, images, and the folder for this run.
SETUP: Json = json.loads(sys.argv[1])
WORK = Path(SETUP["work"])
HOSTS = WORK / "hosts"
API_SERVER: str = SETUP["apiServer"]
TCP_LISTEN = "0A"

IMAGE_ENV = {
    "HOME": "/home/ray",
    "LANG": "C.UTF-8",
    "LD_PRELOAD": "/opt/suite/pod_network.so",
    "PYTHONPYCACHEPREFIX": "/opt/bytecode",
    "PYTHONUNBUFFERED": "1",
    # pip finds only the suite's own wheel, and leaves the image as it is.
    "PIP_NO_INDEX": "1",
    "PIP_FIND_LINKS": "/opt/suite",
    "PIP_TARGET": "/tmp/packages",
    "KUBERNETES_SERVICE_HOST": API_SERVER,
    "KUBERNETES_SERVICE_PORT_HTTPS": "6443",
    # Ray must not report usage, nor ask which cloud it is on.
    "RAY_USAGE_STATS_ENABLED": "0",
    "AWS_EC2_METADATA_DISABLED": "true",
    # A busy machine must not look like a fault.
    "RAY_DASHBOARD_STARTUP_TIMEOUT_S": "600",
    "RAY_DASHBOARD_SUBPROCESS_MODULE_WAIT_READY_TIMEOUT": "600",
    "RAY_raylet_start_wait_time_s": "600",
    "RAY_agent_register_timeout_ms": "600000",
    "RAY_worker_register_timeout_seconds": "600",
}

numbers = itertools.count(1)


def expand(word: str, env: dict[str, str]) -> str:
    """Fills in `$(NAME)` as Kubernetes does."""
    return re.sub(r"\$\$|\$\((\w+)\)", lambda found: env.get(found[1], found[0]) if found[1] else "$", word)


def write_cgroup(folder: Path, container: Json) -> None:
    """Writes the files from which Ray reads a container's limits. Nothing enforces them."""
    millicores = container["millicores"]
    files = {
        "memory.max": container["memory"] or "max",
        "memory.current": 0,
        "memory.stat": "anon 0\nshmem 0\ninactive_file 0\nactive_file 0",
        "cpu.max": f"{millicores * 100 if millicores else 'max'} 100000",
        "cpu.stat": "usage_usec 0",
    }
    for name, text in files.items():
        (folder / name).write_text(f"{text}\n")


@dataclass
class Process:
    """A command in a container. When the container's own command ends, so does all that it started."""

    child: subprocess.Popen[bytes]
    log: Path

    def status(self) -> int | None:
        return self.child.poll()

    def output(self) -> str:
        return self.log.read_text(errors="replace")

    def stop(self) -> None:
        self.child.kill()
        self.child.wait()


@dataclass
class Pod:
    """A Pod with addresses of its own. Its containers start when they are asked for."""

    spec: Json
    number: int = field(default_factory=lambda: next(numbers))
    started: dict[str, Process] = field(default_factory=dict)

    @property
    def name(self) -> str:
        return f"pod-{self.number}"

    @property
    def network(self) -> int:
        """There is one node, so all Pods on the host's network share their addresses."""
        return 0 if self.spec.get("hostNetwork") else self.number

    @property
    def address(self) -> str:
        return str(ipaddress.ip_address("127.1.0.1") + self.network)

    @property
    def localhost(self) -> str:
        return str(ipaddress.ip_address("127.2.0.1") + self.network)

    @property
    def first(self) -> Json:
        """The container that KubeRay takes for Ray's."""
        container: Json = self.spec["containers"][0]
        return container

    def folder(self, *names: str) -> Path:
        folder = WORK.joinpath(self.name, *names)
        folder.mkdir(parents=True, exist_ok=True)
        return folder

    def start(self, container: Json) -> Process:
        """The container's own command, which is started once."""
        if container["name"] not in self.started:
            env = self.env(container)
            command = [expand(word, env) for word in container["command"]]
            self.started[container["name"]] = self.launch(container, command, ["--unshare-pid", "--proc", "/proc"])
        return self.started[container["name"]]

    def run(self, container: Json, command: list[str]) -> Process:
        """Starts any command in the container, as `kubectl exec` would."""
        # A driver finds its raylet among the processes that it can see.
        return self.launch(container, command, ["--bind", "/proc", "/proc"])

    def launch(self, container: Json, command: list[str], processes: list[str]) -> Process:
        log = self.folder() / f"{container['name']}-{next(numbers)}.log"
        sandbox = [SETUP["bwrap"], "--die-with-parent", *processes, "--unshare-uts", "--hostname", self.name]
        sandbox += self.image_mounts(container) + self.pod_mounts(container) + ["--chdir", "/home/ray"]
        for name, value in self.env(container).items():
            sandbox += ["--setenv", name, value]
        with log.open("w") as output:
            child = subprocess.Popen(
                [*sandbox, "--", *command], env={}, stdin=subprocess.DEVNULL, stdout=output, stderr=output
            )
        return Process(child, log)

    def stop(self) -> None:
        for process in self.started.values():
            process.stop()

    def env(self, container: Json) -> dict[str, str]:
        image = SETUP["images"].get(container["image"])
        env = IMAGE_ENV | {
            "PATH": f"{image['environment']}/bin:/usr/bin:/bin" if image else "/usr/bin:/bin",
            "POD_ADDRESS": self.address,
            "POD_LOCALHOST": self.localhost,
        }
        if container["gpus"]:
            env |= {"FAKE_GPUS": str(container["gpus"]), "LD_LIBRARY_PATH": "/opt/suite/driver"}
        fields = {"metadata.name": self.name, "status.podIP": self.address}
        for variable in container["env"]:
            is_field = "field" in variable
            env[variable["name"]] = fields[variable["field"]] if is_field else expand(variable["value"], env)
        return env

    def image_mounts(self, container: Json) -> list[str]:
        """The system's programs, the image's Python and Ray, and the examples' code."""
        own_tmp = str(self.folder("containers", container["name"], "tmp"))
        mounts = ["--dev", "/dev", "--ro-bind" if container["readOnly"] else "--bind", own_tmp, "/tmp"]
        image = SETUP["images"].get(container["image"], {})
        for path in ["/usr", "/bin", "/lib", "/lib64", "/etc/passwd", "/etc/alternatives", *image.values()]:
            mounts += ["--ro-bind-try", path, path]
        mounts += ["--bind", SETUP["bytecode"], "/opt/bytecode", "--ro-bind", str(WORK / "suite"), "/opt/suite"]
        return [*mounts, "--ro-bind", SETUP["app"], "/home/ray", "--ro-bind", SETUP["app"], "/app"]

    def pod_mounts(self, container: Json) -> list[str]:
        """What the kubelet adds: names, limits, the service account and the volumes."""
        cgroup = self.folder("containers", container["name"], "cgroup")
        if not any(cgroup.iterdir()):
            write_cgroup(cgroup, container)
        mounts = ["--ro-bind", str(cgroup), "/sys/fs/cgroup", "--ro-bind", str(HOSTS), "/etc/hosts"]
        if self.spec["hasToken"]:
            mounts += ["--ro-bind", str(WORK / "account"), "/var/run/secrets/kubernetes.io/serviceaccount"]
        mounts += ["--size", str(64 << 20), "--tmpfs", "/dev/shm"]
        for mount in container["mounts"]:
            if mount["kind"] == "memory":
                size = ["--size", str(mount["size"])] if mount["size"] else []
                mounts += [*size, "--tmpfs", mount["path"]]
            elif mount["kind"] == "code":
                mounts += ["--ro-bind", SETUP["app"], mount["path"]]
            else:
                mounts += ["--bind", str(self.folder("volumes", mount["volume"])), mount["path"]]
        return mounts

    def processes(self) -> list[Path]:
        """The folders in /proc of all that runs in the first container."""
        children = defaultdict(list)
        for process in Path("/proc").glob("[0-9]*"):
            if parent := re.search(r"\) \S (\d+)", read_or_nothing(process / "stat")):
                children[parent[1]].append(process.name)
        family = [str(self.start(self.first).child.pid)]
        for pid in family:
            family += children[pid]
        return [Path("/proc", pid) for pid in family]

    def listening_ports(self) -> set[int]:
        """The ports on which the first container's own processes listen."""
        files = {os.path.realpath(file) for process in self.processes() for file in glob.glob(f"{process}/fd/*")}
        inodes = set(re.findall(r"socket:\[(\d+)\]", " ".join(files)))
        sockets = [line.split() for line in Path("/proc/net/tcp").read_text().splitlines()[1:]]
        listening = [(row[1], row[9]) for row in sockets if row[3] == TCP_LISTEN]
        return {int(address.split(":")[1], 16) for address, inode in listening if inode in inodes}

    def agent_port(self) -> int | None:
        """The port that the Pod's raylet has told its agent to take."""
        port = re.search(r"--listen-port=(\d+)", self.raylet_flags().get("--dashboard_agent_command", ""))
        return int(port[1]) if port else None

    def raylet_flags(self) -> dict[str, str]:
        """The flags of the Pod's raylet, once `ray start` has got that far."""
        for process in self.processes():
            program, *flags = read_or_nothing(process / "cmdline").split("\0")
            if program.endswith("/raylet"):
                return dict(flag.split("=", 1) for flag in flags if "=" in flag)
        return {}


def read_or_nothing(file: Path) -> str:
    """A file of /proc, whose process may have ended meanwhile."""
    try:
        return file.read_text(errors="replace")
    except OSError:
        return ""
