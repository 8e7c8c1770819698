"""Put scenarios to Ray's v2 autoscaler scheduler, without starting a cluster.

Each line of standard input is {"cluster": <a RayCluster with its defaults>, "demands": [...]}.
Each line of standard output is the answer, in the shape of the `autoscale` part of a plan.
"""

import json
import logging
import sys
from collections import Counter
from typing import Any

from ray._raylet import RAY_NODE_GROUP_KEY, node_labels_match_selector
from ray.autoscaler._private.kuberay.autoscaling_config import _derive_autoscaling_config_from_ray_cr
from ray.autoscaler.v2.instance_manager.config import AutoscalingConfig
from ray.autoscaler.v2.scheduler import ResourceDemandScheduler, SchedulingRequest
from ray.autoscaler.v2.schema import AutoscalerInstance
from ray.autoscaler.v2.utils import ResourceRequestUtil
from ray.core.generated.autoscaler_pb2 import NodeState, NodeStatus, ResourceRequestByCount
from ray.core.generated.common_pb2 import LabelSelectorOperator
from ray.core.generated.instance_manager_pb2 import Instance, NodeKind

Json = dict[str, Any]


def idle_node(node_type: Any, index: int, kind: int) -> Any:
    """Return one running, empty node, with the group label that `ray start` adds by itself."""
    name = f"{node_type.name}-{index}"
    return AutoscalerInstance(
        cloud_instance_id=name,
        im_instance=Instance(
            instance_id=name,
            cloud_instance_id=name,
            node_id=name.encode().hex(),
            instance_type=node_type.name,
            node_kind=kind,
            status=Instance.RAY_RUNNING,
        ),
        ray_node=NodeState(
            node_id=name.encode(),
            instance_id=name,
            ray_node_type_name=node_type.name,
            status=NodeStatus.IDLE,
            total_resources=node_type.resources,
            available_resources=node_type.resources,
            labels={RAY_NODE_GROUP_KEY: node_type.name, **node_type.labels},
        ),
    )


def constraint(key: str, text: str) -> tuple[str, int, list[str]]:
    """Split one entry of a selector, which Ray does in C++, and hold the result against its matcher."""
    body = text.removeprefix("!")
    values = body[3:-1].split(",") if body.startswith("in(") else [body]
    negated = body != text
    samples: list[dict[str, str]] = [{}, {key: "other"}, *({key: value.strip()} for value in values)]
    for labels in samples:
        if ((labels.get(key) in values) != negated) != node_labels_match_selector(labels, {key: text}):
            sys.exit(f"Ray reads the selector {key}: {text!r} differently")
    operator = LabelSelectorOperator.LABEL_OPERATOR_NOT_IN if negated else LabelSelectorOperator.LABEL_OPERATOR_IN
    return key, operator, values


def request(demand: Json, *, fallbacks: bool) -> Any:
    """Return one demand as the scheduler's protobuf."""
    selectors = [demand["labelSelector"], *(demand["fallback"] if fallbacks else [])]
    parsed = [[constraint(key, text) for key, text in selector.items()] for selector in selectors]
    shape = ResourceRequestUtil.make(demand["resources"], label_selectors=None if parsed == [[]] else parsed)
    return ResourceRequestByCount(request=shape, count=demand["count"])


def one_round(cluster: Json, config: Any, demands: list[Json], *, fallbacks: bool) -> Json:
    """Return what the scheduler launches and what it finds infeasible."""
    node_types = config.get_node_type_configs()
    nodes = [idle_node(node_types[config.get_head_node_type()], 0, NodeKind.HEAD)]
    for group in cluster["spec"]["workerGroupSpecs"]:
        pods = min(max(group["replicas"], group["minReplicas"]), group["maxReplicas"]) * group["numOfHosts"]
        nodes += [idle_node(node_types[group["groupName"]], index, NodeKind.WORKER) for index in range(pods)]
    requests = [request(demand, fallbacks=fallbacks) for demand in demands]
    # The scheduler hands back the very objects that it was given, so their identity names them.
    shapes = [counted.request for counted in requests]
    names = {id(shape): demand["name"] for shape, demand in zip(shapes, demands, strict=True)}
    reply = ResourceDemandScheduler().schedule(
        SchedulingRequest(
            node_type_configs=node_types,
            max_num_nodes=config.get_max_num_nodes(),
            resource_requests=requests,
            current_instances=nodes,
            idle_timeout_s=config.get_idle_timeout_s(),
            disable_launch_config_check=config.disable_launch_config_check(),
        )
    )
    return {
        "launch": {launch.instance_type: launch.count for launch in reply.to_launch},
        "infeasible": Counter(names[id(shape)] for shape in reply.infeasible_resource_requests),
    }


def answer(cluster: Json, demands: list[Json]) -> Json:
    """Return the node types and the round; if a demand has fallbacks, also the round without them."""
    derived = _derive_autoscaling_config_from_ray_cr(cluster)
    config = AutoscalingConfig(derived, skip_content_hash=True)
    result = one_round(cluster, config, demands, fallbacks=True)
    if any(demand["fallback"] for demand in demands):
        result["primaryOnly"] = one_round(cluster, config, demands, fallbacks=False)
    result["nodeTypes"] = {
        name: {
            "resources": node_type["resources"],
            "labels": node_type["labels"],
            "minWorkers": node_type["min_workers"],
            "maxWorkers": node_type["max_workers"],
        }
        for name, node_type in derived["available_node_types"].items()
    }
    return result


def main() -> None:
    """Answer each line. An API server returns the keys of a map sorted, so they are sorted here too."""
    logging.disable(logging.CRITICAL)
    for line in sys.stdin:
        scenario = json.loads(line, object_pairs_hook=lambda pairs: dict(sorted(pairs)))
        sys.stdout.write(json.dumps(answer(scenario["cluster"], scenario["demands"])) + "\n")


if __name__ == "__main__":
    main()
