"""Runs scenes on a real Ray. Each line of input is a scene with its questions, and each line of output the answers.

It runs only where the suite puts it: in a network that has nothing but loopback.
"""

import json
import socket
import sys
import traceback
import zipfile

from cluster import Cluster
from pods import WORK
from questions import QUESTIONS


def write_wheel() -> None:
    """An empty stand-in for the package that the examples install."""
    files = {
        "emoji.py": "",
        "emoji-1.dist-info/METADATA": "Metadata-Version: 2.1\nName: emoji\nVersion: 1\n",
        "emoji-1.dist-info/WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
        "emoji-1.dist-info/RECORD": "",
    }
    with zipfile.ZipFile(WORK / "suite/emoji-1-py3-none-any.whl", "w") as wheel:
        for name, text in files.items():
            wheel.writestr(name, text)


def main() -> None:
    if [name for _, name in socket.if_nameindex()] != ["lo"]:
        sys.exit("this network has more than loopback")
    write_wheel()
    cluster = Cluster()
    for line in sys.stdin:
        run = json.loads(line)
        cluster.enter(run["scene"])
        answers = {}
        for name in sorted(run["questions"], key=list(QUESTIONS).index):
            try:
                answers[name] = QUESTIONS[name](cluster)
            except (RuntimeError, TimeoutError):
                # No proof expects this answer. The other scenes can still run.
                traceback.print_exc()
                answers[name] = "cannot be observed"
        pods = [pod.name for pod in [cluster.head, *cluster.workers, cluster.submitter] if pod and pod.started]
        print(json.dumps({"answers": answers, "pods": pods}), flush=True)


main()
