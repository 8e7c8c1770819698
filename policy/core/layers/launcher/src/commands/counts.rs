//! The counts of a `ray start`, which the launcher replaces with the node type's.

use rayward_base::finding::{Focus, Report, Severity, quote, rules};
use rayward_base::tree::Field;
use rayward_ray::StartFlag;
use serde_json::{Map, Value};

use super::{Step, ray_starts};
use crate::views::{Cloud, Config, Ec2, VmNodeType};

rules! {
    /// A count on `ray start` loses to the node type's `resources`.
    ///
    /// The launcher hands those to Ray in `RAY_OVERRIDE_RESOURCES`, which beats `--num-cpus`,
    /// `--num-gpus`, `--memory`, `--object-store-memory` and `--resources`. On AWS they include
    /// what Ray looks up for the instance type, so `--num-cpus=0` does not keep work off the head.
    /// Where the two may be equal, this is only noted.
    OVERRIDDEN_COUNT = "overridden-start-count", Launcher, Warning {
        mirrors: "Ray ResourceAndLabelSpec._merge_resources",
        scope: Launcher,
        bad: r"
head_start_ray_commands:
  - ray start --head --num-cpus=0 --autoscaling-config=~/ray_bootstrap_config.yaml",
        good: r"
available_node_types:
  head:
    resources:
      CPU: 0",
    }
}

/// Each flag, and the resource that it counts.
const COUNTS: [(&str, &str); 4] = [
    ("num-cpus", "CPU"),
    ("num-gpus", "GPU"),
    ("memory", "memory"),
    ("object-store-memory", "object_store_memory"),
];

/// A count that a `ray start` states.
struct Count {
    flag: &'static str,
    resource: String,
    /// `None` if it is known only on the node.
    amount: Option<f64>,
}

pub(super) fn check(config: Config, report: &mut Report) {
    // The launcher overrides nothing on local machines.
    if config.is_local() {
        return;
    }
    let head: Vec<_> = config.node_types().filter(|each| each.is_head).collect();
    let workers: Vec<_> = config.launched_types().collect();
    for (list, node_types) in [
        (config.head_start_commands(), head),
        (config.worker_start_commands(), workers),
    ] {
        for start in ray_starts(list) {
            if start.item.text().contains("RAY_OVERRIDE_RESOURCES") {
                continue;
            }
            for count in counts(&start) {
                check_count(&start, &count, &node_types, config, report);
            }
        }
    }
}

fn counts(start: &Step) -> Vec<Count> {
    let value_of = |flag| StartFlag::named(&start.command, flag)?.value;
    let mut counts = Vec::new();
    for (flag, resource) in COUNTS {
        counts.extend(value_of(flag).map(|value| Count {
            flag,
            resource: resource.to_owned(),
            amount: value.parse().ok(),
        }));
    }
    let custom: Option<Map<String, Value>> =
        value_of("resources").and_then(|json| serde_json::from_str(json).ok());
    for (resource, amount) in custom.unwrap_or_default() {
        counts.push(Count {
            flag: "resources",
            resource,
            amount: amount.as_f64(),
        });
    }
    counts
}

/// Reports a count once, for the node type on which losing it matters most.
fn check_count(
    start: &Step,
    count: &Count,
    node_types: &[VmNodeType],
    config: Config,
    report: &mut Report,
) {
    let looks_up = config.cloud() == Some(Cloud::Aws)
        && config
            .node_types()
            .all(|node_type| node_type.config::<Ec2>().instance_type().is_set());
    let overrides = node_types.iter().filter_map(|node_type| {
        let (winner, severity) = overriding(count, *node_type, looks_up)?;
        Some((node_type, winner, severity))
    });
    let Some((node_type, winner, severity)) = overrides.max_by_key(|(.., severity)| *severity)
    else {
        return;
    };
    let resource = quote(&count.resource);
    let name = quote(node_type.name);
    let message = format!(
        "`--{}` has no effect on {name} nodes: the launcher gives Ray that type's own {resource}",
        count.flag
    );
    report
        .add(&OVERRIDDEN_COUNT, start.item, message)
        .focus(Focus::Within(start.command.range.clone()))
        .at_most(severity)
        .related(winner, "the count comes from here")
        .help(format!("set {resource} in the `resources` of {name}"));
}

/// The field that beats `count` on this type, and how grave that is.
fn overriding<'a>(
    count: &'a Count,
    node_type: VmNodeType<'a>,
    looks_up: bool,
) -> Option<(Field<'a>, Severity)> {
    let resources = node_type.spec.resources();
    if resources.holds_poison() {
        return None;
    }
    if let Some(written) = resources.get(&count.resource).set() {
        return match count.amount {
            None => Some((written, Severity::Info)),
            Some(amount) if written.number() == Some(amount) => None,
            Some(_) => Some((written, Severity::Warning)),
        };
    }
    if !looks_up {
        return None;
    }

    let instance_type = node_type.config::<Ec2>().instance_type();
    let name = instance_type.text();
    let differs = match count.resource.as_str() {
        "CPU" => count.amount.is_some_and(|cpus| !may_have_cpus(name, cpus)),
        "GPU" if name.starts_with(['g', 'p']) => {
            count.amount.is_some_and(|gpus| !may_have_gpus(name, gpus))
        }
        // Ray looks memory up for workers only.
        "memory" if !node_type.is_head => true,
        _ => return None,
    };
    let severity = if differs {
        Severity::Warning
    } else {
        Severity::Info
    };
    Some((instance_type, severity))
}

/// The virtual CPUs that the size in an instance type's name stands for: 4 for each `xlarge`.
fn cpus_by_size(instance_type: &str) -> Option<f64> {
    match instance_type.split_once('.')?.1 {
        "large" => Some(2.0),
        "xlarge" => Some(4.0),
        size => Some(4.0 * size.strip_suffix("xlarge")?.parse::<f64>().ok()?),
    }
}

fn may_have_cpus(instance_type: &str, cpus: f64) -> bool {
    cpus > 0.0 && cpus_by_size(instance_type).is_none_or(|size| size == cpus)
}

/// Up to `4xlarge`, a GPU instance has one.
fn may_have_gpus(instance_type: &str, gpus: f64) -> bool {
    let has_one = cpus_by_size(instance_type).is_some_and(|cpus| cpus <= 16.0);
    if has_one { gpus == 1.0 } else { gpus > 0.0 }
}
