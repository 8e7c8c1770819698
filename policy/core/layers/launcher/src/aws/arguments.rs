//! Checks each `node_config` against the arguments of RunInstances.

use rayward_base::finding::Report;
use rayward_base::tree::Node;
use rayward_kuberay::model::View;
use rayward_text::shape::{Shape, Type};

use crate::schema::{STOPS, ShapeCheck};
use crate::shape::{CLUSTER, RUN_INSTANCES};
use crate::views::Config;

/// Checks each `node_config`, and poisons what is reported.
pub fn check_arguments(root: &mut Node, report: &mut Report) {
    let config = Config::of(root);
    // Read first, as the tree changes below.
    let consequences: Vec<_> = config
        .node_types()
        .map(|node_type| (node_type.outcome(), node_type.doubt()))
        .collect();
    let has_own_key = !config.auth().private_key().is_absent();
    let outer = CLUSTER
        .member("available_node_types")
        .and_then(Shape::others);
    let specs = root
        .entry("available_node_types")
        .entries_mut()
        .into_iter()
        .flatten();
    for ((_, spec), (outcome, doubt)) in specs.zip(consequences) {
        let arguments = spec.entry("node_config");
        stringify_template_version(arguments);
        let set_aside = take_rays_own(arguments, has_own_key, report);
        report.doubting(doubt, |report| {
            ShapeCheck {
                owner: "EC2",
                outcome,
                report,
            }
            .check(arguments, &RUN_INSTANCES, outer)
        });
        restore(arguments, set_aside);
    }
}

/// Ray turns a launch template's version into a string, so `Version: 3` is fine.
fn stringify_template_version(arguments: &mut Node) {
    let version = arguments.field().get("LaunchTemplate").get("Version");
    if !version.is_set() || version.str().is_some() {
        return;
    }
    let mut text = Node::from(version);
    text.value = Node::from(text.to_json()).value;
    arguments.entry("LaunchTemplate").set("Version", text);
}

/// An entry of a `node_config` that is left out of the check.
struct SetAside {
    position: usize,
    key: &'static str,
    value: Node,
}

/// Takes out the entries that boto3 never sees as they are written.
fn take_rays_own(arguments: &mut Node, has_own_key: bool, report: &mut Report) -> Vec<SetAside> {
    let mut keys = vec!["SubnetIds", "SubnetId", "MinCount", "MaxCount"];
    if !has_own_key {
        keys.push("KeyName");
    }
    let mut taken = Vec::new();
    for key in keys {
        let Some(position) = arguments.entries().iter().position(|(name, _)| name == key) else {
            continue;
        };
        let Some(mut value) = arguments.remove(key) else {
            continue;
        };
        // Ray reads this list itself, while `ray up` runs.
        if key == "SubnetIds" {
            let ids = Shape::List(&Shape::Leaf(Type::String));
            ShapeCheck {
                owner: "Ray",
                outcome: STOPS,
                report,
            }
            .check(&mut value, &ids, None);
        }
        taken.push(SetAside {
            position,
            key,
            value,
        });
    }
    taken
}

/// Puts the entries back where they were, as a request lists its fields in the order written.
fn restore(arguments: &mut Node, taken: Vec<SetAside>) {
    let Some(entries) = arguments.entries_mut() else {
        return;
    };
    for SetAside {
        position,
        key,
        value,
    } in taken.into_iter().rev()
    {
        // The check leaves poison under a key that a misspelt one was meant to be.
        entries.retain(|(name, _)| name != key);
        entries.insert(position.min(entries.len()), (key.into(), value));
    }
}
