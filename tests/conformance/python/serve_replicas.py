"""Put Serve configs to the code of Serve's controller and to the autoscaler's scheduler.

Each line of standard input is a RayService with its defaults. Each line of standard output has its
deployments, in the shape of the `serve` part of a plan. No cluster is started. The user's own code
sets no options, and a running Pod finds the GPU that its node selector names.
"""

from __future__ import annotations

import copy
import dataclasses
import json
import logging
import os
import sys
import warnings
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator
from importlib.abc import Loader
from importlib.machinery import ModuleSpec
from types import ModuleType, SimpleNamespace
from typing import Any

os.environ["RAY_ENABLE_AUTO_CONNECT"] = "0"

import ray
from autoscale import Json, constraint, idle_node
from pydantic import BaseModel
from ray import serve
from ray._common.utils import import_attr
from ray._private.accelerators import NvidiaGPUAcceleratorManager
from ray._raylet import IMPLICIT_RESOURCE_PREFIX, RAY_NODE_ACCELERATOR_TYPE_KEY
from ray.autoscaler._private.kuberay.autoscaling_config import _derive_autoscaling_config_from_ray_cr
from ray.autoscaler.v2.instance_manager.config import AutoscalingConfig
from ray.autoscaler.v2.scheduler import ResourceDemandScheduler, SchedulingRequest
from ray.autoscaler.v2.utils import ResourceRequestUtil
from ray.core.generated.autoscaler_pb2 import GangResourceRequest
from ray.core.generated.instance_manager_pb2 import NodeKind
from ray.runtime_env import RuntimeEnv
from ray.serve._private import api, build_app, deploy_utils
from ray.serve._private.application_state import override_deployment_info
from ray.serve._private.deployment_info import DeploymentInfo
from ray.serve._private.utils import get_capacity_adjusted_num_replicas
from ray.serve.schema import ServeApplicationSchema, ServeDeploySchema

Deployments = dict[str, DeploymentInfo]

CONSTRAINTS = {
    "STRICT_PACK": ResourceRequestUtil.PlacementConstraintType.AFFINITY,
    "STRICT_SPREAD": ResourceRequestUtil.PlacementConstraintType.ANTI_AFFINITY,
}
# The name that NVIDIA's driver gives to the device behind a node label's value.
GPUS = {"nvidia-l4": "NVIDIA L4", "nvidia-h100-80gb": "NVIDIA H100 80GB HBM3"}
# The arguments of vLLM that the scenarios use.
ENGINE_KEYS = ["tensor_parallel_size", "pipeline_parallel_size", "data_parallel_size", "kv_transfer_config"]


class Stub(ModuleType, Loader):
    """A module in which every name is an empty model, and the importer of such modules."""

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__"):
            raise AttributeError(name)
        setattr(self, name, type(name, (BaseModel,), {"__module__": self.__name__}))
        return getattr(self, name)

    def find_spec(self, name: str, *_: object) -> ModuleSpec | None:
        is_ours = name.partition(".")[0] == self.__name__
        return ModuleSpec(name, self, is_package=True) if is_ours else None

    def create_module(self, spec: ModuleSpec) -> ModuleType:
        return Stub(spec.name)

    def exec_module(self, module: ModuleType) -> None:
        pass


def stub_vllm() -> None:
    """Stand in for vLLM, which takes gigabytes and has no say in what Serve reserves."""
    # The others are only for fetching models.
    sys.meta_path[:0] = [Stub(name) for name in ("vllm", "pyarrow", "httpx")]
    # FastAPI looks for this when the ingress declares a form.
    sys.modules.setdefault("python_multipart", Stub("python_multipart")).__dict__.setdefault("__version__", "1")
    for module, name, keys in [
        ("vllm.engine.arg_utils", "AsyncEngineArgs", ENGINE_KEYS),
        ("vllm.entrypoints.common.cli_args", "FrontendArgs", []),
    ]:
        setattr(__import__(module, fromlist=[name]), name, dataclasses.make_dataclass(name, keys))


class UserCode:
    """Any deployment of the user's own."""


def build(app: ServeApplicationSchema) -> Deployments:
    """Build one application and apply its overrides, as Serve's controller does."""
    env = RuntimeEnv(**app.runtime_env)
    context = SimpleNamespace(runtime_env=env, get_job_id=lambda: "01000000")
    ray.get_runtime_context = lambda: copy.deepcopy(context)
    if app.import_path.startswith("ray."):
        root = api.call_user_app_builder_with_args_if_necessary(import_attr(app.import_path), app.args)
    else:
        first, *rest = [serve.deployment(UserCode, name=name) for name in app.deployment_names]
        root = first.bind(*(other.bind() for other in rest))
    built = build_app.build_app(root, name=app.name, default_runtime_env=env, make_deployment_handle=lambda *_: None)
    infos = {}
    for each in built.deployments:
        args = deploy_utils.get_deploy_args(
            each.name, each._replica_config, deployment_config=each._deployment_config, version="1"
        )
        infos[each.name] = deploy_utils.deploy_args_to_deployment_info(**args, app_name=app.name)
    return dict(override_deployment_info(infos, app))


def describe(info: DeploymentInfo, capacity: float | None) -> Json:
    """Return a deployment's bounds, and what each of its replicas reserves."""
    config, replica = info.deployment_config, info.replica_config
    scaling, gang = config.autoscaling_config, config.gang_scheduling_config
    bounds = (scaling.min_replicas, scaling.max_replicas) if scaling else [config.num_replicas] * 2
    bundles = replica.placement_group_bundles
    strategy = gang.gang_placement_strategy.value if gang else replica.placement_group_strategy
    return {
        "minReplicas": get_capacity_adjusted_num_replicas(bounds[0], capacity),
        "maxReplicas": get_capacity_adjusted_num_replicas(bounds[1], capacity),
        "bundles": [
            {key: float(amount) for key, amount in sorted(bundle.items()) if amount}
            for bundle in bundles or [replica.resource_dict]
        ],
        "strategy": strategy or ("PACK" if bundles else None),
        "gangSize": gang.gang_size if gang else None,
    }


def gangs(name: str, info: DeploymentInfo, count: int) -> Iterator[GangResourceRequest]:
    """Return the demands of `count` replicas: one for each actor or placement group."""
    replica, shape = info.replica_config, describe(info, None)
    options, size = replica.ray_actor_options, shape["gangSize"] or 1
    if replica.max_replicas_per_node:
        shape["bundles"][0][IMPLICIT_RESOURCE_PREFIX + name] = 1 / replica.max_replicas_per_node
    if replica.placement_group_bundles:
        written = replica.placement_group_bundle_label_selector or [{}] * len(shape["bundles"])
        choices = [[selector] for selector in written]
    else:
        tries = [options, *(options.get("fallback_strategy") or [])]
        choices = [[each.get("label_selector") or {} for each in tries]]
    parsed = [[[constraint(*entry) for entry in selector.items()] for selector in choice] for choice in choices]
    kind = CONSTRAINTS.get(shape["strategy"])
    for index in range(count // size):
        constraints = [(kind, f"_PG_{name}_{index}", "")] if kind else None
        requests = [
            ResourceRequestUtil.make(bundle, constraints, choice if any(choice) else None)
            for bundle, choice in zip(shape["bundles"], parsed, strict=True)
        ]
        yield GangResourceRequest(requests=requests * size)


class Cluster:
    """A RayService's Pods: those that it starts with, and those that the autoscaler would add."""

    def __init__(self, spec: Json) -> None:
        cluster = {"metadata": {"name": "scenario", "namespace": "default"}, "spec": spec}
        derived = _derive_autoscaling_config_from_ray_cr(cluster)
        self.config = AutoscalingConfig(derived, skip_content_hash=True)
        self.types = self.config.get_node_type_configs()
        self.scales = spec["enableInTreeAutoscaling"]
        self.head = derived["head_node_type"]
        workers = {group["groupName"]: group for group in spec["workerGroupSpecs"]}
        self.groups = {self.head: spec["headGroupSpec"]} | workers
        self.initial = Counter({self.head: 1} | {name: group["replicas"] for name, group in workers.items()})

    def pod(self, group: str, index: int) -> Any:
        """Return a running Pod, with the accelerator that `ray start` finds in it."""
        pod = idle_node(self.types[group], index, NodeKind.HEAD if group == self.head else NodeKind.WORKER)
        for value in self.groups[group]["template"]["spec"].get("nodeSelector", {}).values():
            kind = NvidiaGPUAcceleratorManager._gpu_name_to_accelerator_type(GPUS[value])
            pod.ray_node.total_resources[f"accelerator_type:{kind}"] = 1
            pod.ray_node.available_resources[f"accelerator_type:{kind}"] = 1
            pod.ray_node.labels.setdefault(RAY_NODE_ACCELERATOR_TYPE_KEY, kind)
        return pod

    def fits(self, infos: Deployments, counts: dict[str, int]) -> bool:
        """Start Pods until the autoscaler wants no more, and say if every replica has a place."""
        demands = [gang for name, count in counts.items() for gang in gangs(name, infos[name], count)]
        pods = self.initial.copy()
        while True:
            reply = ResourceDemandScheduler().schedule(
                SchedulingRequest(
                    node_type_configs=self.types,
                    max_num_nodes=self.config.get_max_num_nodes(),
                    gang_resource_requests=demands,
                    current_instances=[self.pod(group, at) for group, count in pods.items() for at in range(count)],
                    disable_launch_config_check=True,
                )
            )
            if reply.to_launch and not self.scales:
                return False
            # Replicas that have a place keep it, so only a round that leaves some out is played again.
            if not (reply.to_launch and reply.infeasible_gang_resource_requests):
                return not reply.infeasible_gang_resource_requests
            pods.update({launch.instance_type: launch.count for launch in reply.to_launch})


def replicas_that_fit(cluster: Cluster, infos: Deployments, shapes: Json, name: str) -> int:
    """Count up to the maximum, beside the minimums of the other deployments as far as those fit."""
    others: dict[str, int] = {}
    for other, shape in shapes.items():
        if other != name and cluster.fits(infos, others | {other: shape["minReplicas"]}):
            others[other] = shape["minReplicas"]
    size = shapes[name]["gangSize"] or 1
    counts = range(size, shapes[name]["maxReplicas"] + 1, size)
    return size * bisect_left(counts, True, key=lambda count: not cluster.fits(infos, others | {name: count}))


def answer(service: Json) -> Json:
    """Return the deployments of one RayService."""
    config = json.loads(service["spec"]["serveConfigV2"])
    apps = ServeDeploySchema.model_validate(config).applications
    infos = {f"{app.name}/{name}" if len(apps) > 1 else name: info for app in apps for name, info in build(app).items()}
    cluster = Cluster(service["spec"]["rayClusterConfig"])
    shapes = {name: describe(infos[name], config.get("target_capacity")) for name in sorted(infos)}
    for name, shape in shapes.items():
        shape["replicasThatFit"] = replicas_that_fit(cluster, infos, shapes, name)
    return shapes


def main() -> None:
    """Answer each line."""
    logging.disable(logging.CRITICAL)
    warnings.simplefilter("ignore")
    stub_vllm()
    for line in sys.stdin:
        sys.stdout.write(json.dumps(answer(json.loads(line))) + "\n")


if __name__ == "__main__":
    main()
