"""Asks for tasks that never end, each with the given options, and prints a line for each that starts."""

import json
import sys
import time

import ray


def hold() -> None:
    print("task started", flush=True)
    time.sleep(3600)


count, options = int(sys.argv[1]), json.loads(sys.argv[2])
ray.init()
tasks = [ray.remote(hold).options(**options).remote() for _ in range(count)]
print("tasks submitted", flush=True)
ray.get(tasks)
