"""Print what bash and Ray make of start parameters, entrypoints, runtime environments and Serve configs.

Each line of standard output is one value, with whether it was refused. No node is started and nothing is connected
to: `ray start` runs up to the point where it would start processes.
"""

import contextlib
import io
import json
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any
from unittest import mock

import yaml
from ray._private.resource_and_label_spec import ResourceAndLabelSpec
from ray._private.runtime_env.validation import validate_uri
from ray.runtime_env import RuntimeEnv
from ray.scripts.scripts import start
from ray.serve._private.utils import validate_route_prefix
from ray.serve.config import AutoscalingConfig
from ray.serve.schema import ServeDeploySchema

NUMBERS = [
    "2",
    "+2",
    "0",
    "-1",
    "0.5",
    "2.0",
    "500m",
    "1e3",
    "1_0",
    "",
    "'2'",
    '"2"',
    "2 ",
    " 2",
    "two",
    "true",
    "false",
]
RESOURCES = [
    *['{"a": 1}', '{"a":1}', '{"a":1,"b":2}', r"{\"a\":1}", r"{\"a\":1,\"b\":2}", "{}", "a=1", "'[1]'", "'{a: 1}'"],
    *["""'{"a": 1}'""", """'{"a": 1}'\n""", r'"{\"a\": 1}"', '"{"a": 1}"', "\"{'a': 1}\"", """'{"a": 1}"""],
    *["""'{"a": 1.0}'""", """'{"a": 0.5}'""", """'{"a": -1}'""", """'{"a": "1"}'""", """'{"a": true}'"""],
    *["""'{"GPU": 1}'""", """'{"gpu": 1}'""", """'{"object_store_memory": 1}'""", "\u2018{\u201ca\u201d: 1}\u2019"],
]
VALUES = {
    "num-cpus": NUMBERS,
    "resources": RESOURCES,
    "memory": ["8Gi", "8000000000"],
    "include-dashboard": ["true", "False", "yes", "maybe"],
    "disable-usage-stats": ["true", "TRUE", "false", "1"],
    "log-style": ["pretty", "PRETTY", "plain"],
    "system-reserved-cpu": ["half"],
    "temp-dir": ["/tmp/x", "tmp/x"],
    "node-name": ["a b", "'a b'", "a(b)", "a#b", "it's", "a --num-cpus=1"],
    "port": ["6379", "6380", "8265", "10001", "12000"],
    "ray-client-server-port": ["80", "10001", "9999"],
    "runtime-env-agent-port": ["0", "80", "9999"],
    "redis-shard-ports": ["6390"],
    "object-manager-port": ["0", "8076", "8080", "8265", "10001", "10002", "19999", "20000", "52365"],
    "min-worker-port": ["0", "80", "9000", "11000", "19999", "20000"],
    "max-worker-port": ["0", "10002", "10012", "60000", "70000"],
    "worker-port-list": ["20000,20001", "80", "20000-20010", "8265,20000"],
    "num_cpus": ["2", "false"],
    "redis-max-memory": ["1"],
}
ENTRYPOINTS = [
    *["python a.py", "python a.py\n", "\npython a.py", "A=1 python a.py", "python a.py \\\n  -x", "python a.py 2>&1"],
    *["a && b", "a || b", "a; b", "a | b", "a\nb", "a > out", "a 'b && c'", 'a "b\nc"', r"a \; b", "a#b"],
    *["a;", "a &", "a # note", "a 'b", 'a "b', "a (b)", "a 'b(c)'", "bash -c 'a && b'"],
]
RUNTIME_ENVS = [
    *["env_vars: {A: '1'}", "env_vars: {A: 1}", "env_vars: {A: true}", "env_vars: {A: }", "env_vars: [A=1]"],
    *["pip: [a]", "pip: {packages: [a]}", "pip: {a: '1'}", "pip: [{a: 1}]", "{pip: [a], uv: [b]}"],
    *["{pip: [a], conda: b}", "working_dir: s3://b/a.zip", "working_dir: https://h/a.zip?x=1"],
    *["working_dir: https://h/repository", "working_dir: local:///a", "py_modules: ['s3://b/a']"],
    *["py_modules: s3://b/a.zip", "py_modules: ['s3://b/a.whl']", "working_dir: ['s3://b/a.zip']"],
    *["excludes: data", "excludes: [data]"],
]
APPLICATIONS = [
    *["{import_path: 'a:b'}", "{import_path: a.b}", "{import_path: a}", "{import_path: 'a:b:c'}", "{name: a}"],
    *[f"{{import_path: a.b, route_prefix: {route}}}" for route in ["/", "/a", "a", "/a/", "'/{a}'", "null"]],
    *["{import_path: a.b, port: 8000}", "{import_path: a.b, runtime_env: {working_dir: .}}"],
    *[
        f"{{import_path: a.b, name: a, {one}}}, {{import_path: a.b, name: {two}}}"
        for one in ["route_prefix: /a", "route_prefix: null", "args: {}"]
        for two in ["a, route_prefix: /b", "b, route_prefix: /a", "b, route_prefix: null", "b"]
    ],
]
DEPLOYMENTS = [
    *[f"num_replicas: {replicas}" for replicas in ["1", "0", "auto", "'2'", "null"]],
    *[f"num_replicas: {n}, autoscaling_config: {c}" for n in ["1", "auto", "null"] for c in ["{}", "null"]],
    *[f"autoscaling_config: {{{c}}}" for c in ["min_replicas: 2", "min_replicas: 0", "initial_replicas: 2"]],
    *["max_replicas_per_node: 1, placement_group_bundles: [{CPU: 1}]", "max_ongoing_requests: 0"],
    *["max_queued_requests: 0", "max_queued_requests: -1", "ray_actor_options: {num_cpus: -1}"],
    *["ray_actor_options: {num_cpus: 500m}", "ray_actor_options: {memory: 1Gi}", "ray_actor_options: {num_cpus: '1'}"],
    *["health_check_period_s: 0", "health_check_timeout_s: 30s", "graceful_shutdown_timeout_s: 0"],
    *[
        f"autoscaling_config: {{{c}}}"
        for c in ["target_ongoing_requests: 0", "upscale_delay_s: 30s", "max_replicas: 0"]
    ],
]


class Started(Exception):
    """Ray got as far as starting its processes."""


def node(params: Any, **_: Any) -> None:
    """Stand in for a node, after the checks that it makes first."""
    params.update_pre_selected_port()
    offer = ResourceAndLabelSpec(params.num_cpus or 0, 0, params.memory or 0, 0, params.resources or {}, {})
    offer._is_resolved = True  # Resolving would look at this machine.
    offer.to_resource_dict()
    raise Started


def calls(script: str, status: int = 0) -> list[list[str]]:
    """The commands that bash runs for a script. None of them exists, and each ends with `status`."""
    note = 'printf "%s\\0" "$@" >&3; printf "\\1" >&3'
    spy = f"PATH=.; command_not_found_handle() {{ {note}; return {status}; }}; exec 3>&1 >&2\n"
    with tempfile.TemporaryDirectory() as folder:
        output = subprocess.run(
            ["bash", "-c", spy + script], check=False, capture_output=True, text=True, cwd=folder
        ).stdout
        assert not any(Path(folder).iterdir()), "the shell took a part of the value for a redirection"
    return [call.split("\0")[:-1] for call in output.split("\1")[:-1]]


def ray_start(is_head: bool, name: str, value: str) -> None:
    params = {"block": "true", "metrics-export-port": "8080", "dashboard-agent-listen-port": "52365", name: value}
    line = "ray start --head " if is_head else "ray start --address=127.0.0.1:6379 "
    for key, text in sorted(params.items()):
        if key == "include-dashboard" or text.lower() not in ("true", "false"):
            line += f" --{key}={text} "
        elif text.lower() == "true":
            line += f" --{key} "
    with (
        mock.patch.dict("os.environ"),
        mock.patch("socket.socket.connect", side_effect=OSError("nothing is connected to")),
        mock.patch("ray._private.node.Node", node),
        mock.patch("ray._private.services.get_node_ip_address", return_value="127.0.0.1"),
        mock.patch("ray._common.usage.usage_lib.show_usage_stats_prompt"),
        contextlib.suppress(Started),
    ):
        start.main(calls(line)[0][2:], standalone_mode=False)


def submit(entrypoint: str) -> None:
    """Fails unless the submitter's shell runs `ray job submit`, then the log follower, and nothing else."""
    for status in [0, 1]:
        ran = calls(f"if ! false ; then ray job submit -- {entrypoint.strip()} ; fi ; follow", status)
        assert [call[0] for call in ran] == ["ray", "follow"]


def runtime_env(text: str) -> None:
    env = RuntimeEnv(**yaml.safe_load(text))
    for field, uris in [("working_dir", [env.get("working_dir")]), ("py_modules", env.get("py_modules", []))]:
        for uri in filter(None, uris):
            validate_uri(uri, field)


def serve(text: str) -> None:
    for application in ServeDeploySchema.model_validate(yaml.safe_load(text)).applications:
        validate_route_prefix(application.route_prefix)
        for deployment in application.deployments:
            if isinstance(deployment.autoscaling_config, dict):
                AutoscalingConfig(**deployment.autoscaling_config)


def refuses(run: Callable[..., None], *arguments: Any) -> bool:
    with contextlib.redirect_stdout(io.StringIO()), contextlib.redirect_stderr(io.StringIO()):
        try:
            run(*arguments)
        except (Exception, SystemExit):  # noqa: BLE001 Whatever Ray raises is a refusal.
            return True
    return False


def cases() -> Iterator[dict[str, object]]:
    for name, values in VALUES.items():
        for value in values:
            for group in ["head", "worker"]:
                refused = refuses(ray_start, group == "head", name, value)
                yield {"at": group, "key": name, "value": value, "refused": refused}
    applications = APPLICATIONS + [f"{{import_path: a.b, deployments: [{{name: D, {d}}}]}}" for d in DEPLOYMENTS]
    configs = [f"applications: [{application}]" for application in applications]
    configs += ["proxy_location: everynode\napplications: []", "import_path: a.b"]
    for at, key, run, values in [
        ("job", "entrypoint", submit, ENTRYPOINTS),
        ("job", "runtimeEnvYAML", runtime_env, RUNTIME_ENVS),
        ("service", "serveConfigV2", serve, configs),
    ]:
        for value in values:
            yield {"at": at, "key": key, "value": value, "refused": refuses(run, value)}


def main() -> None:
    # Whatever stops these two would make every value look refused.
    with contextlib.redirect_stdout(sys.stderr):
        for is_head in [True, False]:
            ray_start(is_head, "num-cpus", "1")
    for case in list(cases()):
        print(json.dumps(case))


if __name__ == "__main__":
    main()
