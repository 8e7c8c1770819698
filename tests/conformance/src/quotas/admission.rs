//! Runs every scenario at once on one control plane, each in a namespace of its own.
//!
//! The quota controller is left out. Each quota is given its `status`, and admission alone keeps
//! the account from there, so that no late recount can undo a charge.

use std::collections::{BTreeMap, HashSet};
use std::process::Command;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use rayward_core::settings::Release;
use serde_json::{Value as Json, json};

use super::Created;
use super::scenario::{Scenario, WORKLOADS};
use crate::control_plane::{ControlPlane, free_port, wait_until};
use crate::{go, tools};

/// KubeRay gives no sign that it has done all it can, so this long must pass without a new Pod.
const QUIET: Duration = Duration::from_secs(25);

/// The Pods that exist, by namespace.
type Census = BTreeMap<String, Created>;

/// The Pods that come to exist in each scenario, if each workload is left to settle before the next.
pub(super) fn create(scenarios: &[Scenario]) -> Result<Vec<Created>> {
    let plane = start()?;
    let namespace = |scenario: &Scenario| json!({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": scenario.namespace}});
    let namespaces: Vec<_> = scenarios.iter().map(namespace).collect();
    let ranges = scenarios.iter().flat_map(|scenario| &scenario.ranges);
    let quotas = scenarios.iter().flat_map(|scenario| &scenario.quotas);
    let objects = namespaces.iter().chain(ranges).chain(quotas.clone());
    send(&plane, &["create"], objects)?;
    send(&plane, &["replace", "--subresource=status"], quotas)?;

    let mut census = Census::new();
    for (round, name) in WORKLOADS.iter().enumerate() {
        let workloads = scenarios.iter().filter_map(|it| it.workloads.get(round));
        send(&plane, &["create"], workloads)?;
        // A quota may have refused the workload itself.
        let applied = applied(&plane)?;
        let is_applied = |it: &&Scenario| applied.contains(&format!("{}/{name}", it.namespace));
        let awaited: Vec<_> = scenarios.iter().filter(is_applied).collect();
        census = settle(&plane, &awaited, name)?;
    }
    let created = |scenario: &Scenario| census.remove(&scenario.namespace).unwrap_or_default();
    Ok(scenarios.iter().map(created).collect())
}

/// A control plane with KubeRay's operator, and the controller that makes a submitter Job's Pod.
fn start() -> Result<ControlPlane> {
    let module = go::Module::new(Release::NEWEST)?;
    let mut operator = Command::new(module.build_operator()?);
    let mut plane = ControlPlane::start()?;
    plane.install_crds(&module.crds()?)?;

    // Through the proxy, its calls to Ray's dashboard end at the API server.
    operator.env("KUBECONFIG", plane.kubeconfig()).args([
        "--use-kubernetes-proxy",
        "--enable-leader-election=false",
        "--metrics-addr=0",
        "--reconcile-concurrency=4",
        &format!("--health-probe-bind-address=127.0.0.1:{}", free_port()?),
    ]);
    plane.spawn(&mut operator)?;
    let mut manager = Command::new(tools::kubernetes("kube-controller-manager")?);
    manager.arg("--kubeconfig").arg(plane.kubeconfig());
    manager.args([
        "--controllers=job",
        "--leader-elect=false",
        "--secure-port=0",
    ]);
    plane.spawn(&mut manager)?;
    Ok(plane)
}

/// Waits until the workload `name` of each scenario has all its Pods or has met a refusal, and
/// then until no more Pods come.
fn settle(plane: &ControlPlane, scenarios: &[&Scenario], name: &str) -> Result<Census> {
    let mut wanted = Vec::new();
    for scenario in scenarios {
        let groups = scenario.planned_groups().context("there is no plan")?;
        let own = groups.iter().filter(|(key, _)| key.starts_with(name));
        wanted.push(own.map(|(_, it)| it.created + it.refused).sum::<i64>());
    }

    let mut census = Census::new();
    let mut changed = Instant::now();
    let mut look = || -> Result<bool> {
        let pods = items(plane, "/api/v1/pods")?;
        let has_started_any = start_pods_of_jobs(plane, &pods)?;
        let latest = count(&pods);
        if has_started_any || latest != census {
            changed = Instant::now();
            census = latest;
        }
        if changed.elapsed() < QUIET {
            return Ok(false);
        }
        let refused = namespaces_with_refusal(plane, name)?;
        Ok(scenarios.iter().zip(&wanted).all(|(scenario, wanted)| {
            let groups = census.get(&scenario.namespace).into_iter().flatten();
            let own = groups.filter(|(key, _)| key.starts_with(name));
            own.map(|(_, pods)| pods).sum::<i64>() >= *wanted
                || refused.contains(&scenario.namespace)
        }))
    };
    wait_until("each workload is whole or refused", || {
        look().unwrap_or(false)
    })?;
    Ok(census)
}

fn count(pods: &[Json]) -> Census {
    let mut census = Census::new();
    for pod in pods {
        let labels = &pod["metadata"]["labels"];
        let group = labels["ray.io/group"].as_str().unwrap_or("submitter");
        let workload = text(&pod["metadata"]["name"]).split('-').next();
        let key = format!("{}/{group}", workload.unwrap_or_default());
        let namespace = text(&pod["metadata"]["namespace"]).to_owned();
        *census.entry(namespace).or_default().entry(key).or_default() += 1;
    }
    census
}

/// Plays the kubelet for the clusters of RayJobs, whose submitters wait for ready Pods. True if any
/// Pod was not ready yet.
fn start_pods_of_jobs(plane: &ControlPlane, pods: &[Json]) -> Result<bool> {
    let jobs = items(plane, "/apis/ray.io/v1/rayjobs")?;
    let is_of_job = |pod: &Json| {
        jobs.iter().any(|job| {
            job["metadata"]["namespace"] == pod["metadata"]["namespace"]
                && job["status"]["rayClusterName"] == pod["metadata"]["labels"]["ray.io/cluster"]
        })
    };
    let mut started = Vec::new();
    for pod in pods {
        if pod["status"]["phase"] == "Pending" && is_of_job(pod) {
            let mut pod = pod.clone();
            pod["apiVersion"] = json!("v1");
            pod["kind"] = json!("Pod");
            pod["status"]["phase"] = json!("Running");
            pod["status"]["conditions"] = json!([{"type": "Ready", "status": "True"}]);
            started.push(pod);
        }
    }
    send(plane, &["replace", "--subresource=status"], &started)?;
    Ok(!started.is_empty())
}

/// The namespaces in which the API server has refused something for the workload `name`.
fn namespaces_with_refusal(plane: &ControlPlane, name: &str) -> Result<HashSet<String>> {
    let events = items(plane, "/api/v1/events?fieldSelector=type%3DWarning")?;
    let refusals = events.iter().filter(|event| {
        let message = text(&event["message"]);
        text(&event["involvedObject"]["name"]).starts_with(name)
            && (message.contains("is forbidden") || message.contains("is invalid"))
    });
    let namespace = |event: &Json| text(&event["metadata"]["namespace"]).to_owned();
    Ok(refusals.map(namespace).collect())
}

/// Each Ray resource as `<namespace>/<name>`.
fn applied(plane: &ControlPlane) -> Result<HashSet<String>> {
    let mut all = HashSet::new();
    for kind in ["rayclusters", "rayjobs", "rayservices"] {
        for object in items(plane, &format!("/apis/ray.io/v1/{kind}"))? {
            let metadata = &object["metadata"];
            all.insert(format!(
                "{}/{}",
                text(&metadata["namespace"]),
                text(&metadata["name"])
            ));
        }
    }
    Ok(all)
}

fn items(plane: &ControlPlane, path: &str) -> Result<Vec<Json>> {
    let mut list: Json = serde_json::from_str(&plane.kubectl(&["get", "--raw", path]).read()?)?;
    Ok(serde_json::from_value(list["items"].take())?)
}

/// Hands objects to a command of kubectl. That a quota refuses some of them is no failure.
fn send<'a>(
    plane: &ControlPlane,
    command: &[&str],
    objects: impl IntoIterator<Item = &'a Json>,
) -> Result<()> {
    let objects: Vec<_> = objects.into_iter().collect();
    if objects.is_empty() {
        return Ok(());
    }
    let list = json!({"apiVersion": "v1", "kind": "List", "items": objects});
    let kubectl = plane.kubectl(command).args(["--validate=false", "-f", "-"]);
    let output = kubectl.stdin(list.to_string()).ignore_status().output()?;
    let errors = String::from_utf8_lossy(&output.stderr);
    let is_harmless = |line: &str| line.starts_with("Warning") || line.contains("exceeded quota");
    ensure!(errors.lines().all(is_harmless), "{errors}");
    Ok(())
}

fn text(value: &Json) -> &str {
    value.as_str().unwrap_or_default()
}
