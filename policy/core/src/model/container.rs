//! Containers.

use super::{Mount, views};
use crate::tree::Field;

views! {
    /// A container.
    Container {
        name: "name",
        image: "image",
        image_pull_policy: "imagePullPolicy",
        command: "command",
        args: "args",
        working_dir: "workingDir",
        env: "env" => [EnvVar],
        env_from: "envFrom" => [EnvFrom],
        ports: "ports" => [Port],
        resources: "resources" => Resources,
        mounts: "volumeMounts" => [Mount],
        liveness_probe: "livenessProbe" => Probe,
        readiness_probe: "readinessProbe" => Probe,
        startup_probe: "startupProbe" => Probe,
        lifecycle: "lifecycle",
        restart_policy: "restartPolicy",
        security_context: "securityContext" => SecurityContext,
    }

    /// An entry of `env`.
    EnvVar { name: "name", value: "value", value_from: "valueFrom" => EnvSource }

    /// Where an env entry's value comes from.
    EnvSource {
        field_ref: "fieldRef",
        resource_field_ref: "resourceFieldRef",
        config_map_key_ref: "configMapKeyRef",
        secret_key_ref: "secretKeyRef",
        file_key_ref: "fileKeyRef",
    }

    /// An entry of `envFrom`.
    EnvFrom { prefix: "prefix", config_map_ref: "configMapRef", secret_ref: "secretRef" }

    /// A port of a container.
    Port { name: "name", number: "containerPort", host_port: "hostPort", host_ip: "hostIP", protocol: "protocol" }

    /// The `resources` of a container or Pod.
    Resources { requests: "requests", limits: "limits", claims: "claims" }

    /// A probe.
    Probe { exec: "exec", http_get: "httpGet", tcp_socket: "tcpSocket", grpc: "grpc" }

    /// The security context of a container or Pod.
    SecurityContext { run_as_user: "runAsUser", privileged: "privileged" }
}

impl<'a> Resources<'a> {
    /// The request for a resource, for which its limit stands in.
    pub fn request(self, name: &'a str) -> Field<'a> {
        let request = self.requests().get(name);
        if request.is_absent() { self.limits().get(name) } else { request }
    }
}
