//! The Ray container's default probes.

use rayward_base::kube::Kind;
use rayward_base::settings::{Change, Release};
use rayward_base::tree::{Node, Text, node};

use super::PodBuilder;
use crate::render::services::{DASHBOARD_PORT, SERVE_PORT};

/// The port of the dashboard's agent on each node, unless `rayStartParams` moves it.
const AGENT_PORT: i64 = 52365;

const WHY: &str = "KubeRay's default probe, unless the container has its own";

/// Where a kind of probe differs from the others.
struct Timing {
    initial_delay: i64,
    failure_threshold: i64,
}

const LIVENESS: Timing = Timing {
    initial_delay: 30,
    failure_threshold: 120,
};
const READINESS: Timing = Timing {
    initial_delay: 10,
    failure_threshold: 10,
};
const SERVE_READINESS: Timing = Timing {
    initial_delay: 10,
    failure_threshold: 1,
};

impl PodBuilder<'_> {
    pub(super) fn add_probes(&mut self) {
        if !self.context.target.operator().probes_injection {
            return;
        }
        let agent_port = self.probe_port("dashboard-agent-listen-port", AGENT_PORT);
        let agent = number(&agent_port);
        let raylet = |pod: &Self| pod.wget("2", agent, "api/local_raylet_healthz");
        // Ray 2.53 has one endpoint for all of these checks, and KubeRay uses it from 1.6.
        let handler = if self.context.since(Release::V1_6) && self.context.spec.is_at_least(2, 53) {
            node!({"httpGet": {"path": "/api/healthz", "port": agent_port}})
        } else if self.is_head {
            let dashboard_port = self.probe_port("dashboard-port", DASHBOARD_PORT);
            let gcs = self.wget("10", number(&dashboard_port), "api/gcs_healthz");
            run_all(&[&raylet(self), &gcs])
        } else {
            run_all(&[&raylet(self)])
        };
        let handler = handler.because(&self.ray_origin(WHY));
        self.default_probe("livenessProbe", &handler, LIVENESS);

        // A RayService's worker is ready only while its Serve proxy answers too.
        if self.context.made_for() == Kind::Service && !self.is_head {
            let named = self.written.ports().named("serve");
            let serve_port = named.and_then(|port| port.number().int());
            let proxy = self.wget("10", serve_port.unwrap_or(SERVE_PORT), "-/healthz");
            self.default_probe(
                "readinessProbe",
                &run_all(&[&raylet(self), &proxy]),
                SERVE_READINESS,
            );
        } else {
            self.default_probe("readinessProbe", &handler, READINESS);
        }
    }

    /// From 1.6 the probes follow a port that `rayStartParams` moves.
    fn probe_port(&self, param: &str, default: i64) -> Node {
        let given = self.group.params().get(param);
        match given.text().parse::<i32>() {
            Ok(port) if self.context.since(Release::V1_6) => node!(i64::from(port))
                .because(&given.causes("KubeRay's default probes use this port")),
            _ => node!(default),
        }
    }

    fn wget(&self, timeout: &str, port: i64, path: &str) -> String {
        let tries = if self.context.has(Change::ProbesTryOnce) {
            "--tries 1 "
        } else {
            ""
        };
        format!("wget {tries}-T {timeout} -q -O- http://localhost:{port}/{path} | grep success")
    }

    fn default_probe(&mut self, name: &str, handler: &Node, timing: Timing) {
        let why = self.ray_origin(WHY);
        let settings = [
            ("initialDelaySeconds", timing.initial_delay),
            ("timeoutSeconds", if self.is_head { 5 } else { 2 }),
            ("periodSeconds", 5),
            ("successThreshold", 1),
            ("failureThreshold", timing.failure_threshold),
        ];
        let settings = settings.map(|(key, number)| (Text::new_static(key), number.into()));
        let probe = Node::map(handler.entries().iter().cloned().chain(settings));
        self.ray_container_mut()
            .set_default(name, probe.because(&why));
    }
}

fn number(port: &Node) -> i64 {
    port.field().int().unwrap_or_default()
}

fn run_all(checks: &[&str]) -> Node {
    node!({"exec": {"command": ["bash", "-c", (checks.join(" && "))]}})
}
