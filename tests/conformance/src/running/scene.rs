//! What a manifest puts before Ray: the parts of its rendered objects that reach a process.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Context, Result};
use rayward_core::kube::Quantity;
use rayward_core::{Settings, analyze, yaml};
use serde::Serialize;
use serde_json::{Value as Json, json};

/// Stands for the value of every Secret.
const SECRET: &str = "0123456789abcdef0123456789abcdef";

/// The Pods of a manifest, and what KubeRay sends to their Ray.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Scene {
    /// The head Pod.
    pub head: Pod,
    /// The Pods of all worker groups.
    pub workers: Vec<Pod>,
    submitter: Option<Pod>,
    /// The names under which the head's Services resolve.
    head_names: Vec<String>,
    serve_config: Option<Json>,
    /// The port of the Pods to which the Serve Service sends requests.
    serve_port: Option<i64>,
    /// What the autoscaler reads, if there is one.
    ray_cluster: Option<Json>,
}

/// A rendered Pod. Its init containers are left out, since rayward does not render their scripts.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Pod {
    /// The labels by which the autoscaler knows a Pod.
    labels: Json,
    has_token: bool,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    host_network: bool,
    containers: Vec<Container>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Container {
    name: String,
    image: String,
    command: Vec<Json>,
    env: Vec<Json>,
    millicores: Option<i128>,
    memory: Option<i64>,
    gpus: i64,
    read_only: bool,
    mounts: Vec<Json>,
    ports: BTreeMap<String, Json>,
    /// The readiness probe, without its timing.
    readiness: BTreeMap<String, Json>,
}

impl Scene {
    /// Renders a manifest.
    pub fn of(manifest: &str, settings: &Settings) -> Result<Self> {
        let analysis = analyze(manifest, settings);
        let workload = analysis.workloads().next().context("nothing is rendered")?;
        let objects: Vec<Json> = workload.all_items().map(|item| json!(item)).collect();
        let of_kind = |kind: &'static str| objects.iter().filter(move |it| it["kind"] == kind);
        let has_label = |object: &Json, key, value| object["metadata"]["labels"][key] == value;
        let is_head = |object: &&Json| has_label(object, "ray.io/node-type", "head");

        let head = of_kind("Pod").find(is_head).context("there is no head")?;
        let workers = of_kind("Pod").filter(|pod| !is_head(pod));
        let head_names = of_kind("Service").filter(is_head).map(|service| {
            let (name, namespace) = name_and_namespace(service);
            format!("{name}.{namespace}.svc.cluster.local")
        });
        let serve_service =
            of_kind("Service").find(|it| !it["spec"]["selector"]["ray.io/serve"].is_null());
        let resource = parse(manifest);
        Ok(Self {
            head: Pod::of(head),
            workers: workers.map(Pod::of).collect(),
            submitter: of_kind("Job")
                .next()
                .map(|job| Pod::of(&job["spec"]["template"])),
            head_names: head_names.collect(),
            serve_config: resource["spec"]["serveConfigV2"].as_str().map(parse),
            serve_port: serve_service
                .and_then(|service| service["spec"]["ports"][0]["port"].as_i64()),
            ray_cluster: autoscaled(of_kind("RayCluster").next().unwrap_or(&resource)),
        })
    }

    /// The images of all its containers.
    pub fn images(&self) -> BTreeSet<&str> {
        let pods = self
            .workers
            .iter()
            .chain([&self.head])
            .chain(&self.submitter);
        pods.flat_map(|pod| &pod.containers)
            .map(|container| container.image.as_str())
            .collect()
    }
}

impl Pod {
    fn of(pod: &Json) -> Self {
        let (spec, labels) = (&pod["spec"], &pod["metadata"]["labels"]);
        let containers = items(&spec["containers"]).iter();
        Self {
            labels: json!({
                "ray.io/node-type": labels["ray.io/node-type"],
                "ray.io/group": labels["ray.io/group"],
            }),
            has_token: spec["automountServiceAccountToken"] != false,
            host_network: spec["hostNetwork"] == true,
            containers: containers.map(|it| Container::of(it, pod)).collect(),
        }
    }
}

impl Container {
    fn of(container: &Json, pod: &Json) -> Self {
        let limits = &container["resources"]["limits"];
        let gpus = entries(limits).filter(|(name, _)| name.starts_with("nvidia.com/"));
        let env = items(&container["env"]).iter();
        // The tags name KubeRay's patch release, and go only into usage reports.
        let env = env.filter(|it| !text(&it["name"]).starts_with("RAY_USAGE_STATS_"));
        let ports = items(&container["ports"]).iter();
        let probe = entries(&container["readinessProbe"]);
        Self {
            name: text(&container["name"]).into(),
            image: text(&container["image"]).into(),
            command: [items(&container["command"]), items(&container["args"])].concat(),
            env: env.map(|it| variable(it, pod)).collect(),
            millicores: quantity(&limits["cpu"]).map(Quantity::millis),
            memory: quantity(&limits["memory"]).map(Quantity::ceil),
            gpus: gpus
                .filter_map(|(_, limit)| quantity(limit))
                .map(Quantity::ceil)
                .sum(),
            read_only: container["securityContext"]["readOnlyRootFilesystem"] == true,
            mounts: items(&container["volumeMounts"])
                .iter()
                .map(|it| mount(it, pod))
                .collect(),
            ports: ports
                .map(|port| (text(&port["name"]).into(), port["containerPort"].clone()))
                .collect(),
            readiness: probe
                .filter(|(_, value)| value.is_object())
                .map(|(key, handler)| (key.clone(), handler.clone()))
                .collect(),
        }
    }
}

/// A variable with its value, or with the field that has one only once the Pod runs.
fn variable(variable: &Json, pod: &Json) -> Json {
    let (name, source) = (&variable["name"], &variable["valueFrom"]);
    let field = text(&source["fieldRef"]["fieldPath"]);
    let label = field.strip_prefix("metadata.labels['");
    let value = if source.is_null() {
        text(&variable["value"])
    } else if field.is_empty() {
        SECRET
    } else if let Some(key) = label {
        text(&pod["metadata"]["labels"][key.trim_end_matches("']")])
    } else if field == "metadata.namespace" {
        name_and_namespace(pod).1
    } else {
        return json!({"name": name, "field": field});
    };
    json!({"name": name, "value": value})
}

/// A mount, with the kind of its volume. A ConfigMap holds the examples' code.
fn mount(mount: &Json, pod: &Json) -> Json {
    let mut volumes = items(&pod["spec"]["volumes"]).iter();
    let volume = volumes
        .find(|it| it["name"] == mount["name"])
        .unwrap_or(&Json::Null);
    let kind = if volume["emptyDir"]["medium"] == "Memory" {
        "memory"
    } else if volume["configMap"].is_object() {
        "code"
    } else {
        "disk"
    };
    json!({
        "path": mount["mountPath"],
        "volume": mount["name"],
        "kind": kind,
        "size": quantity(&volume["emptyDir"]["sizeLimit"]).map(Quantity::ceil),
    })
}

/// The RayCluster as the autoscaler gets it, if it is autoscaled.
fn autoscaled(cluster: &Json) -> Option<Json> {
    if cluster["spec"]["enableInTreeAutoscaling"] != true {
        return None;
    }
    let (name, namespace) = name_and_namespace(cluster);
    let metadata = json!({"name": name, "namespace": namespace, "resourceVersion": "1"});
    Some(json!({"metadata": metadata, "spec": cluster["spec"]}))
}

fn name_and_namespace(object: &Json) -> (&str, &str) {
    let metadata = &object["metadata"];
    let namespace = metadata["namespace"].as_str().unwrap_or("default");
    (text(&metadata["name"]), namespace)
}

fn parse(text: &str) -> Json {
    json!(yaml::read(text).first().map(|document| &document.root))
}

fn quantity(value: &Json) -> Option<Quantity> {
    Quantity::parse(value.to_string().trim_matches('"'))
}

fn text(value: &Json) -> &str {
    value.as_str().unwrap_or_default()
}

fn items(list: &Json) -> &[Json] {
    list.as_array().map_or(&[], Vec::as_slice)
}

fn entries(map: &Json) -> impl Iterator<Item = (&String, &Json)> {
    map.as_object().into_iter().flatten()
}
