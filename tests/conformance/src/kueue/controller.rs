//! Kueue with its webhooks, on a control plane of its own.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use base64::prelude::{BASE64_STANDARD, Engine};
use rayward_core::settings::Release;
use serde::Deserialize;
use serde_json::{Value as Json, json};
use xshell::{Shell, cmd};

use super::scenario::{V1BETA2, configuration};
use crate::control_plane::{ControlPlane, free_port, wait_until};
use crate::{go, tools};

const MODULE: &str = "sigs.k8s.io/kueue";
const RELEASE: &str = "v0.17.8";
const NAMESPACE: &str = "kueue-system";
const SERVICE: &str = "kueue-webhook-service";
const CERTIFICATE: &str = "kueue-webhook-server-cert";
/// The kinds whose two API versions differ.
const CONVERTED: [&str; 5] = [
    "localqueues",
    "clusterqueues",
    "cohorts",
    "workloads",
    "multikueueclusters",
];

/// A control plane on which Kueue runs. KubeRay's CRDs are there, but not its operator.
pub(super) fn start() -> Result<ControlPlane> {
    let (program, components) = install()?;
    let ray_crds = go::Module::new(Release::NEWEST)?.crds()?;
    let mut plane = ControlPlane::start()?;
    plane.install_crds(&ray_crds)?;
    plane.install_crds(&components.join("crd/bases"))?;
    let port = free_port()?;
    install_webhooks(&plane, &components, port)?;

    let mut config = configuration();
    config["webhook"] = json!({"host": "127.0.0.1", "port": port, "certDir": plane.folder()});
    config["health"] = json!({"healthProbeBindAddress": "0"});
    config["metrics"] = json!({"bindAddress": "0"});
    config["leaderElection"] = json!({"leaderElect": false});
    config["clientConnection"] = json!({"qps": 500, "burst": 1000});
    let file = plane.folder().join("kueue.json");
    fs::write(&file, config.to_string())?;
    let mut kueue = Command::new(program);
    kueue.arg("--config").arg(file).arg("--zap-log-level=error");
    kueue.env("KUBECONFIG", plane.kubeconfig());
    plane.spawn(&mut kueue)?;

    // Kueue makes its own certificate, and then waits for a kubelet to mount it.
    wait_until("Kueue has a certificate", || {
        mount_certificate(&plane).is_ok()
    })
    .with_context(|| plane.log("kueue"))?;
    let probe = json!({
        "apiVersion": V1BETA2, "kind": "ClusterQueue", "metadata": {"name": "probe"}, "spec": {},
    });
    let refusals = create(&plane, [&probe]).with_context(|| plane.log("kueue"))?;
    ensure!(refusals.is_empty(), "{refusals}");
    Ok(plane)
}

/// Creates objects, and returns what is said about those that are refused.
pub(super) fn create<'a>(
    plane: &ControlPlane,
    objects: impl IntoIterator<Item = &'a Json>,
) -> Result<String> {
    let items: Vec<_> = objects.into_iter().collect();
    let list = json!({"apiVersion": "v1", "kind": "List", "items": items}).to_string();
    let mut said = String::new();
    // A webhook that is not up yet, or too slow, has refused nothing.
    wait_until("the webhooks answer", || {
        let command = plane.kubectl(&["create", "--validate=false", "-f", "-"]);
        let Ok(output) = command.stdin(&list).ignore_status().output() else {
            return false;
        };
        said = String::from_utf8_lossy(&output.stderr).into_owned();
        let outages = ["failed calling webhook", "conversion webhook", "(Timeout)"];
        !outages.iter().any(|outage| said.contains(outage))
    })?;
    let refusals: Vec<_> = said
        .lines()
        .filter(|line| !line.starts_with("Warning:") && !line.contains("(AlreadyExists)"))
        .collect();
    Ok(refusals.join("\n"))
}

/// The program, which takes minutes to build the first time, and the folder of its manifests.
fn install() -> Result<(PathBuf, PathBuf)> {
    let (sh, go) = (Shell::new()?, tools::go()?);
    let folder = tools::cache("kueue")?.join(RELEASE);
    let program = folder.join("kueue");
    if !program.exists() {
        cmd!(sh, "{go} install {MODULE}/cmd/kueue@{RELEASE}")
            .env("GOBIN", folder)
            .run()?;
    }
    let module = cmd!(sh, "{go} mod download -json {MODULE}@{RELEASE}").read()?;
    let module: Json = serde_json::from_str(&module)?;
    let source = module["Dir"].as_str().context("Go names no folder")?;
    Ok((program, Path::new(source).join("config/components")))
}

/// Kueue's own webhook configurations, behind a Service that names loopback.
fn install_webhooks(plane: &ControlPlane, components: &Path, port: u16) -> Result<()> {
    let service =
        |path: &Json| json!({"namespace": NAMESPACE, "name": SERVICE, "port": port, "path": path});
    let mut objects = vec![
        json!({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": NAMESPACE}}),
        json!({
            "apiVersion": "v1", "kind": "Secret",
            "metadata": {"name": CERTIFICATE, "namespace": NAMESPACE},
        }),
        json!({
            "apiVersion": "v1", "kind": "Service",
            "metadata": {"name": SERVICE, "namespace": NAMESPACE},
            "spec": {"type": "ExternalName", "externalName": "127.0.0.1"},
        }),
    ];
    let manifests = fs::read_to_string(components.join("webhook/manifests.yaml"))?;
    for document in serde_yaml::Deserializer::from_str(&manifests) {
        let mut object = Json::deserialize(document)?;
        let name = object["metadata"]["name"].as_str().context("no name")?;
        object["metadata"]["name"] = json!(format!("kueue-{name}"));
        for webhook in object["webhooks"].as_array_mut().into_iter().flatten() {
            let target = &mut webhook["clientConfig"]["service"];
            *target = service(&target["path"]);
        }
        objects.push(object);
    }
    let refusals = create(plane, &objects)?;
    ensure!(refusals.is_empty(), "{refusals}");

    let webhook = json!({
        "clientConfig": {"service": service(&json!("/convert"))},
        "conversionReviewVersions": ["v1"],
    });
    let patch = json!({"spec": {"conversion": {"strategy": "Webhook", "webhook": webhook}}});
    plane
        .kubectl(&["patch", "crd", "--type=merge", "-p", &patch.to_string()])
        .args(CONVERTED.map(|plural| format!("{plural}.kueue.x-k8s.io")))
        .ignore_stdout()
        .run()?;
    Ok(())
}

fn mount_certificate(plane: &ControlPlane) -> Result<()> {
    let secret = plane.kubectl(&["get", "secret", CERTIFICATE, "-n", NAMESPACE, "-o", "json"]);
    let secret: Json = serde_json::from_str(&secret.read()?)?;
    for file in ["tls.key", "tls.crt"] {
        let content = secret["data"][file].as_str().context("not made yet")?;
        fs::write(plane.folder().join(file), BASE64_STANDARD.decode(content)?)?;
    }
    Ok(())
}
