"""Put VM cluster files to Ray's launcher, against a mock of EC2.

Each line of standard input is {"text": <a file>, "path": <a dotted field or null>, "obliging": <which account>}.
Each line of standard output is the verdict, with what was sent and where the instances landed.

The verdicts are:

    rejected  some step raised, on the laptop or later on the head
    ignored   a node_config value or a setup command never reached its node, or deleting the
              field at `path` leaves every effect the same
    accepted  neither
"""

import contextlib
import json
import sys
from typing import Any

import yaml
from mock_launch import Json, Trace, prepare, run


def contains(sent: Any, written: Any) -> bool:
    """Say whether everything that was written is present in what was sent."""
    if isinstance(written, dict):
        return isinstance(sent, dict) and all(k in sent and contains(sent[k], v) for k, v in written.items())
    if isinstance(written, list):
        return isinstance(sent, list) and all(any(contains(s, w) for s in sent) for w in written)
    return str(sent) == str(written)


def lost_fields(config: Json, trace: Trace) -> list[str]:
    """List the node_config keys and setup commands that did not reach their node."""
    lost = []
    for name, node_type in config.get("available_node_types", {}).items():
        sent = trace.launches[name]
        for key, value in node_type["node_config"].items():
            if key == "SubnetIds":
                kept = sent.get("SubnetId") in value
            else:
                is_alias = key == "ImageId" and value == "latest_dlami"
                kept = is_alias or (key in sent and contains(sent[key], value))
            if not kept:
                lost.append(f"available_node_types.{name}.node_config.{key}")
        ran = "\n".join(trace.setups[name]["setup_commands"])
        if any(command not in ran for command in config.get("setup_commands", [])):
            lost.append("setup_commands")
    return lost


def without(config: Json, path: str) -> Json | None:
    """Return the config less the field at a dotted path (keys may contain dots)."""
    for key, value in config.items():
        if key == path:
            return {k: v for k, v in config.items() if k != key}
        is_below = isinstance(value, dict) and path.startswith(f"{key}.")
        if is_below and (inner := without(value, path[len(key) + 1 :])) is not None:
            return {**config, key: inner}
    return None


def judge(config: Json, path: str | None, obliging: bool) -> tuple[str, str, Trace]:
    """Return the verdict, the evidence for it and the trace."""
    trace = run(config, obliging)
    if trace.error:
        return "rejected", f"{trace.stage}: {trace.error}", trace
    if lost := lost_fields(config, trace):
        return "ignored", "lost " + ", ".join(lost), trace
    reduced = without(config, path) if path else None
    if reduced is not None and run(reduced, obliging).effects() == trace.effects():
        return "ignored", f"same effects without {path}", trace
    return "accepted", "", trace


def main() -> None:
    """Answer each line."""
    prepare()
    for line in sys.stdin:
        question = json.loads(line)
        with contextlib.redirect_stdout(sys.stderr):
            verdict, evidence, trace = judge(yaml.safe_load(question["text"]), question["path"], question["obliging"])
        answer = {"verdict": verdict, "evidence": evidence, "sent": trace.launches, "subnets": trace.subnets}
        print(json.dumps(answer, default=str), flush=True)


if __name__ == "__main__":
    main()
