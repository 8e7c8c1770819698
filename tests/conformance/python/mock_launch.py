"""Runs `ray up` against moto's in-process EC2 and IAM, then the head's v2 autoscaler for two workers of each type.

Only the SSH step is replaced. Nothing leaves this process.
"""

from __future__ import annotations

import contextlib
import copy
import functools
import itertools
import json
import logging
import os
import re
import tempfile
from collections.abc import Iterator
from dataclasses import asdict, dataclass, field
from pathlib import Path
from types import SimpleNamespace
from typing import Any
from unittest.mock import patch

import yaml

# Set before boto3 and Ray are imported: no real account, telemetry or metadata probes.
_SCRATCH = tempfile.TemporaryDirectory()
for _name in [name for name in os.environ if name.startswith(("AWS_", "RAY_"))]:
    del os.environ[_name]
os.environ.update(
    HOME=_SCRATCH.name,
    AWS_EC2_METADATA_DISABLED="true",
    AWS_ACCESS_KEY_ID="testing",
    AWS_SECRET_ACCESS_KEY="testing",
    RAY_USAGE_STATS_ENABLED="0",
    RAY_AUTH_TOKEN="placeholder",
    MOTO_EC2_LOAD_DEFAULT_AMIS="false",
    TEST_SERVER_MODE="false",
)

import boto3
from botocore.client import BaseClient
from moto import mock_aws
from moto.moto_api._internal import mock_random
from ray.autoscaler._private import commands, providers
from ray.autoscaler._private.aws import config as aws_config
from ray.autoscaler._private.aws import node_provider as aws_provider
from ray.autoscaler._private.cli_logger import cli_logger
from ray.autoscaler.tags import TAG_RAY_NODE_STATUS, TAG_RAY_USER_NODE_TYPE
from ray.autoscaler.v2.instance_manager import ray_installer
from ray.autoscaler.v2.instance_manager.config import AutoscalingConfig
from ray.autoscaler.v2.instance_manager.node_provider import NodeProviderAdapter
from ray.core.generated.instance_manager_pb2 import Instance

Json = dict[str, Any]

WORKERS_PER_TYPE = 2
DEFAULT_REGION = "us-west-2"
MAIN_VPC, OTHER_VPC = "vpc-0aaaaaaaaaaaaaaa1", "vpc-0bbbbbbbbbbbbbbb1"
# id: (VPC, zone letter, hands out public IPs). The account also has a default VPC.
SUBNETS = {
    "subnet-0aaaaaaaaaaaaaaa1": (MAIN_VPC, "a", True),
    "subnet-0aaaaaaaaaaaaaaa2": (MAIN_VPC, "b", True),
    "subnet-0aaaaaaaaaaaaaaa3": (MAIN_VPC, "a", False),
    "subnet-0bbbbbbbbbbbbbbb1": (OTHER_VPC, "a", True),
    "subnet-0bbbbbbbbbbbbbbb2": (OTHER_VPC, "b", True),
}
SPARE_SUBNET = "subnet-0fffffffffffffff1"
SECURITY_GROUPS = {
    "sg-0aaaaaaaaaaaaaaa1": (MAIN_VPC, "research"),
    "sg-0bbbbbbbbbbbbbbb1": (OTHER_VPC, "analytics"),
}
LAUNCH_TEMPLATES: dict[str, Json] = {
    "ray-plain": {"InstanceType": "m5.xlarge", "EbsOptimized": True},
    "ray-with-key": {"InstanceType": "m5.xlarge", "KeyName": "team-key"},
}
KEY_FILES = (".ssh/team-key.pem", "ray_bootstrap_key.pem")
UPDATER_FIELDS = (
    "initialization_commands",
    "setup_commands",
    "ray_start_commands",
    "docker_config",
    "node_resources",
    "node_labels",
)
HASH_TAGS = ("ray-launch-config", "ray-launch-request")


@dataclass
class Trace:
    """Everything that one run did."""

    error: str | None = None
    stage: str = "ray up"
    launches: dict[str, Json] = field(default_factory=dict)  # node type: RunInstances
    subnets: dict[str, list[str]] = field(default_factory=dict)  # node type: the subnet of each instance
    other_writes: list[tuple[str, Json]] = field(default_factory=list)
    setups: dict[str, Json] = field(default_factory=dict)  # node type: SSH step inputs
    scaling: Json = field(default_factory=dict)
    messages: list[str] = field(default_factory=list)  # warnings and errors shown

    def effects(self) -> str:
        """Return the run in a form that ignores the ids the mock made up."""
        text = json.dumps(asdict(self), sort_keys=True)
        return re.sub(r"\b(i|sg)-[0-9a-f]{17}\b", lambda m: m[0] if m[0] in SECURITY_GROUPS else m[1], text)


def build_account(config: Json, obliging: bool) -> None:
    """Fill the mock account.

    In the obliging account, every subnet and group that the config names exists,
    all in one VPC, which has a spare subnet too. Named subnets are public and in
    the config's first zone. Launch templates exist and hold only an instance type.
    """
    provider = config.get("provider", {})
    region = provider.get("region", DEFAULT_REGION)
    subnets, groups, templates = SUBNETS, SECURITY_GROUPS, LAUNCH_TEMPLATES
    if obliging:
        text = json.dumps(config, default=str)
        first_zone = str(provider.get("availability_zone", "")).split(",")[0].strip()
        letter = first_zone[-1] if first_zone[:-1] == region else "a"
        subnets = {i: (MAIN_VPC, letter, True) for i in re.findall(r"subnet-\w+", text)}
        subnets[SPARE_SUBNET] = (MAIN_VPC, "c", True)
        groups = {i: (MAIN_VPC, i[3:]) for i in re.findall(r"\bsg-\w+", text)}
        groups |= {i: (MAIN_VPC, name) for i, (_, name) in SECURITY_GROUPS.items()}
        names = re.findall(r'"LaunchTemplateName": "([^"]+)"', text)
        templates = {name: {"InstanceType": "m5.xlarge"} for name in names}

    ec2 = boto3.client("ec2", region)
    ec2.describe_vpcs()  # Makes the default VPC before any id is pinned.
    for vpc in (MAIN_VPC, OTHER_VPC):
        with patch("moto.ec2.models.vpcs.random_vpc_id", return_value=vpc):
            ec2.create_vpc(CidrBlock="10.0.0.0/16")
    for index, (subnet, (vpc, letter, public)) in enumerate(subnets.items()):
        with patch("moto.ec2.models.subnets.random_subnet_id", return_value=subnet):
            ec2.create_subnet(VpcId=vpc, CidrBlock=f"10.0.{index}.0/24", AvailabilityZone=region + letter)
        ec2.modify_subnet_attribute(SubnetId=subnet, MapPublicIpOnLaunch={"Value": public})
    for group, (vpc, name) in groups.items():
        target = "moto.ec2.models.security_groups.random_security_group_id"
        with patch(target, return_value=group):
            ec2.create_security_group(GroupName=name, Description=name, VpcId=vpc)
    for name, data in templates.items():
        ec2.create_launch_template(LaunchTemplateName=name, LaunchTemplateData=data)
    ec2.create_key_pair(KeyName="team-key")

    # With Ray's default profile in place, it skips half a minute of waiting.
    iam = boto3.client("iam", region)
    for name in ("ray-autoscaler-v1", "ray-head", "ray-worker"):
        iam.create_role(RoleName=name, AssumeRolePolicyDocument="{}")
        iam.create_instance_profile(InstanceProfileName=name)
        iam.add_role_to_instance_profile(InstanceProfileName=name, RoleName=name)


@contextlib.contextmanager
def fresh_world(config: Json, obliging: bool) -> Iterator[Path]:
    """Provide a new mock account and home folder, with Ray's caches cleared."""
    with tempfile.TemporaryDirectory() as home, patch.dict(os.environ, HOME=home), mock_aws():
        for name in KEY_FILES:
            Path(home, name).parent.mkdir(exist_ok=True)
            Path(home, name).write_text("placeholder\n")
        mock_random.seed(0)
        build_account(config, obliging)
        aws_config._get_subnets_or_die.cache_clear()
        providers._clear_provider_cache()
        yield Path(home)


@contextlib.contextmanager
def capture_aws(trace: Trace) -> Iterator[None]:
    """Note every AWS call that changes something."""
    real_call = BaseClient._make_api_call

    def call(client: BaseClient, operation: str, params: Json) -> Any:
        sent = copy.deepcopy(params)
        if operation == "RunInstances":
            spec = sent["TagSpecifications"][0]
            spec["Tags"] = [tag for tag in spec["Tags"] if tag["Key"] not in HASH_TAGS]
            tags = {tag["Key"]: tag["Value"] for tag in spec["Tags"]}
            trace.launches[tags[TAG_RAY_USER_NODE_TYPE]] = sent
            reply = real_call(client, operation, params)
            trace.subnets[tags[TAG_RAY_USER_NODE_TYPE]] = [instance["SubnetId"] for instance in reply["Instances"]]
            return reply
        if not operation.startswith(("Describe", "Get", "List")):
            trace.other_writes.append((operation, sent))
        return real_call(client, operation, params)

    with patch.object(BaseClient, "_make_api_call", call):
        yield


def launch_head(path: Path, trace: Trace) -> Json:
    """Run `ray up`, and return the config that it ships to the head."""
    shipped: Json = {}

    def updater(**args: Any) -> SimpleNamespace:
        bootstrap = Path(args["file_mounts"]["~/ray_bootstrap_config.yaml"])
        shipped.update(json.loads(bootstrap.read_text()))
        trace.setups[shipped["head_node_type"]] = {k: args[k] for k in UPDATER_FIELDS}
        return SimpleNamespace(start=lambda: None, join=lambda: None, exitcode=0)

    # Ray polls for the new head for 50 seconds. This clock makes the wait instant.
    clock = SimpleNamespace(time=itertools.count(step=10).__next__, sleep=lambda _: None)
    with patch.multiple(commands, NodeUpdaterThread=updater, time=clock):
        commands.create_or_update_cluster(str(path), None, None, False, False, yes=True, no_config_cache=True)
    return shipped


def launch_workers(shipped: Json, trace: Trace) -> None:
    """Do what the head's autoscaler does to start workers of each type."""
    trace.stage = "autoscaler config"
    config = AutoscalingConfig(shipped, skip_content_hash=True)
    config._runtime_hash = config._file_mounts_contents_hash = ""  # The mounts are remote.
    node_types = config.get_node_type_configs()
    trace.scaling = {
        "max_nodes": config.get_max_num_nodes(),
        "idle_timeout_s": config.get_idle_timeout_s(),
        "upscaling_speed": config.get_upscaling_speed(),
        "node_types": {k: asdict(v) | {"launch_config_hash": ""} for k, v in node_types.items()},
    }

    trace.stage = "worker launch"
    provider = providers._get_node_provider(shipped["provider"], shipped["cluster_name"])
    adapter = NodeProviderAdapter(provider, SimpleNamespace(get_cached_autoscaling_config=lambda: config))
    ready = SimpleNamespace(node_tags=lambda _: {TAG_RAY_NODE_STATUS: "up-to-date"})
    for name in node_types:
        if name == shipped["head_node_type"]:
            continue
        adapter._launch_nodes_by_type(name, WORKERS_PER_TYPE, "request")
        for error in adapter.poll_errors():
            raise error.__cause__
        with patch.object(ray_installer, "NodeUpdater") as updater:
            worker = Instance(instance_type=name, cloud_instance_id="worker")
            ray_installer.RayInstaller(ready, config).install_ray(worker, "127.0.0.1")
        trace.setups[name] = {k: updater.call_args.kwargs[k] for k in UPDATER_FIELDS}


def run(config: Json, obliging: bool) -> Trace:
    """Launch a config in a new mock account."""
    trace = Trace()

    def show(message: str, _level_str: str = "INFO", **_: Any) -> None:
        if _level_str in ("WARN", "ERR", "PANIC"):
            trace.messages.append(re.sub(r"\x1b\[[0-9;]*m", "", message).strip())

    with fresh_world(config, obliging) as home, capture_aws(trace):
        path = home / "cluster.yaml"
        path.write_text(yaml.safe_dump(config, sort_keys=False))
        try:
            with patch.object(cli_logger, "_print", show):
                launch_workers(launch_head(path, trace), trace)
        except Exception as error:  # noqa: BLE001 Whatever Ray raises is the verdict.
            detail = getattr(error, "description", None) or getattr(error, "message", error)
            where = ".".join(map(str, getattr(error, "absolute_path", [])))
            trace.error = f"{type(error).__name__}: {str(detail)[:240]} {where}".strip()
    return trace


def prepare() -> None:
    """Silence Ray's log, and fetch the instance catalogue only once: it is slow and never changes."""
    logging.disable(logging.CRITICAL)
    catalogue = functools.cache(aws_provider.list_ec2_instances)
    aws_provider.list_ec2_instances = lambda region, _credentials=None: catalogue(region)
