//! `plan`, through its public function.

mod autoscale;
mod cluster;
mod fleet;
mod gangs;
mod inputs;
mod kueue;
mod placement;
mod pools;
mod quotas;
mod recorded;
mod serve;
mod sizes;

use rayward_core::plan::{Input, Inputs, ParseCache, Plan, plan};
use rayward_core::{Settings, analyze};

/// The plan of a manifest with side inputs, each given as the name of its flag and its text.
/// Every name that starts with `cluster` stands for `--cluster`.
fn plan_with(manifest: &str, sides: &[(&str, &str)], settings: &str) -> Plan {
    let settings: Settings = serde_yaml::from_str(settings).expect("valid settings");
    let side = |flag| {
        sides
            .iter()
            .find(|(name, _)| *name == flag)
            .map(|&(name, text)| Input { name, text })
    };
    let cluster: Vec<_> = sides
        .iter()
        .filter(|(name, _)| name.starts_with("cluster"))
        .map(|&(name, text)| Input { name, text })
        .collect();
    let inputs = Inputs {
        cluster: &cluster,
        nodes: side("nodes"),
        pods: side("pods"),
        queues: side("queues"),
        demands: side("demands"),
        prices: side("prices"),
        is_second_cluster: false,
        cache: None,
        at: Default::default(),
    };
    plan([&analyze(manifest, &settings)], &inputs, &settings)
}

/// A RayCluster whose head takes one CPU, with worker groups in flow style.
fn cluster(groups: &[String]) -> String {
    let head = template("cpu: 1", "");
    let groups = groups.join(", ");
    format!(
        "apiVersion: ray.io/v1\nkind: RayCluster\nmetadata: {{name: demo}}\nspec: \
         {{headGroupSpec: {{{head}}}, workerGroupSpecs: [{groups}]}}\n"
    )
}

/// A worker group with these fields, container limits, and further fields of the Pod's spec.
fn group(name: &str, fields: &str, limits: &str, spec: &str) -> String {
    format!(
        "{{groupName: {name}, {fields}, {}}}",
        template(limits, spec)
    )
}

fn template(limits: &str, spec: &str) -> String {
    let container =
        format!("{{name: ray, image: rayproject/ray, resources: {{limits: {{{limits}}}}}}}");
    format!("template: {{spec: {{containers: [{container}], {spec}}}}}")
}

#[track_caller]
fn assert_mentions(texts: &[String], part: &str) {
    assert!(
        texts.iter().any(|text| text.contains(part)),
        "no {part:?} in {texts:#?}"
    );
}

#[test]
fn a_cache_changes_no_answer() {
    let settings = Settings::default();
    let analysis = analyze(cluster(&[]).as_str(), &settings);
    let node = |cpu| {
        format!(
            "kind: Node\nmetadata: {{name: a}}\nstatus: {{allocatable: {{cpu: {cpu}, pods: 9}}}}"
        )
    };
    let cache = ParseCache::default();
    for cpu in ["8", "8", "100m", "lots", "lots", "[", "[", "8"] {
        let [cached, fresh] = [Some(&cache), None].map(|cache| {
            let inputs = Inputs {
                cluster: &[Input {
                    name: "cluster",
                    text: &node(cpu),
                }],
                cache,
                ..Inputs::default()
            };
            serde_json::to_value(plan([&analysis], &inputs, &settings)).unwrap()
        });
        assert_eq!(cached, fresh, "{cpu}");
    }
}
