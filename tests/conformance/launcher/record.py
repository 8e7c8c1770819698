"""Records what Ray's VM cluster launcher does with each file in cases.yaml.

    pip install "ray[default]==2.61.0" boto3 "moto[ec2,iam]" jsonschema pyyaml
    python record.py                   write the verdicts into cases.yaml
    python record.py --launch FILE...  print each file's verdict, and the subnet of each node type

The verdicts are:

    rejected  some step raised, on the laptop or later on the head
    ignored   a node_config value or a setup command never reached its node, or deleting the
              field in the heading leaves every effect the same
    accepted  neither
    account   the verdict changes in a second, obliging account, so the file does not settle it
"""

from __future__ import annotations

import argparse
import re
import sys
from pathlib import Path
from typing import Any

import yaml
from mock_launch import Json, Trace, prepare, run

CASES = Path(__file__).with_name("cases.yaml")
CASE = re.compile(r"^--- # (?P<name>\S+) \| (?P<path>\S+) \| \S+\n(?P<text>.*?)(?=^---|\Z)", re.MULTILINE | re.DOTALL)


def contains(sent: Any, written: Any) -> bool:
    """Say whether everything that was written is present in what was sent."""
    if isinstance(written, dict):
        return isinstance(sent, dict) and all(
            k in sent and contains(sent[k], v) for k, v in written.items()
        )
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
        if isinstance(value, dict) and path.startswith(f"{key}."):
            if (inner := without(value, path[len(key) + 1 :])) is not None:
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


def record(case: re.Match[str]) -> str:
    """Return the case with its verdict."""
    config, path = yaml.safe_load(case["text"]), None if case["path"] == "-" else case["path"]
    verdict, evidence, _ = judge(config, path, obliging=False)
    if judge(config, path, obliging=True)[0] != verdict:
        verdict = "account"
    print(f"{case['name']}: {verdict} {evidence}", flush=True)
    return f"--- # {case['name']} | {case['path']} | {verdict}\n{case['text']}"


def launch(file: Path) -> bool:
    """Print what becomes of a file, and return whether all of it was used."""
    verdict, evidence, trace = judge(yaml.safe_load(file.read_text()), None, obliging=False)
    subnets = {name: sent.get("SubnetId") for name, sent in trace.launches.items()}
    print(f"{file}: {verdict} {evidence or subnets}", flush=True)
    return verdict == "accepted"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--launch", type=Path, nargs="+", metavar="FILE")
    files = parser.parse_args().launch
    prepare()
    if files:
        return int(False in [launch(file) for file in files])
    CASES.write_text(CASE.sub(record, CASES.read_text()))
    return 0


if __name__ == "__main__":
    sys.exit(main())
