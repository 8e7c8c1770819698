//! A rule's examples as whole files.

use std::rc::Rc;

use crate::finding::{Manual, Scope};
use crate::kube::Kind;
use crate::plan::{self, Input, Inputs, Plan};
use crate::sources::chart::{self, Release, Stated};
use crate::sources::operator::Evidence;
use crate::sources::releases::{self, NoRepository};
use crate::sources::values::Layer;
use crate::sources::{Source, variables};
use crate::tree::{Node, Value, node};
use crate::{Settings, analyze, operator, yaml};

/// The whole file that `example`, one of the manual's two, stands for. For a rule of `plan`, that
/// is the side input.
pub fn file(manual: &Manual, example: &str) -> String {
    let part = parse(example);
    let in_worker = |part: Node| node!({"spec": {"workerGroupSpecs": [part]}});
    let in_pod = |part: Node| in_worker(node!({"template": {"spec": part}}));
    let from_root = match manual.scope {
        Scope::File
        | Scope::Values
        | Scope::Kustomization
        | Scope::Nodes
        | Scope::Pods
        | Scope::Queues
        | Scope::Prices
        | Scope::Demands
        | Scope::Dump => {
            return format!("{}\n", example.trim_end_matches('\n'));
        }
        Scope::Cluster | Scope::Job | Scope::Service | Scope::CronJob | Scope::Launcher => part,
        Scope::Spec => node!({"spec": part}),
        Scope::Head => node!({"spec": {"headGroupSpec": part}}),
        Scope::Worker => in_worker(part),
        Scope::Pod => in_pod(part),
        Scope::Container => in_pod(node!({"containers": [part]})),
    };
    let mut whole = match manual.scope {
        Scope::Job => sample(Kind::Job),
        Scope::Service => sample(Kind::Service),
        Scope::CronJob => sample(Kind::CronJob),
        Scope::Launcher => parse(include_str!("samples/launcher.yaml")),
        _ => sample(Kind::Cluster),
    };
    lay_over(&mut whole, &from_root);
    yaml::write(&whole)
}

/// What is checked for an example's file: the file itself, or what the chart makes of it.
pub fn source(manual: &Manual, name: &str, file: &str) -> Rc<Source> {
    let written = Source::written(name, file);
    if manual.scope == Scope::Kustomization {
        return crate::sources::kustomization::alone(&written);
    }
    if manual.scope == Scope::File {
        return in_repository(written, &settings(manual));
    }
    if manual.scope != Scope::Values {
        return written;
    }
    if let Some(release) = releases::find(std::slice::from_ref(&written), &NoRepository).first() {
        return release.play();
    }
    chart::play(&Release {
        label: name.to_owned(),
        version: chart_version(file).map(Stated::new),
        layers: vec![Layer::file(&written)],
        ..Release::default()
    })
}

/// The version of the chart that an example's values name in their first line.
pub fn chart_version(file: &str) -> Option<&str> {
    file.lines().next()?.strip_prefix("# chart: ")
}

/// What is checked for a file that is a whole repository: it may hold its own Flux Kustomization,
/// or install the operator.
fn in_repository(file: Rc<Source>, settings: &Settings) -> Rc<Source> {
    let files = std::slice::from_ref(&file);
    let facts = Evidence::gather(files, &|_| None).facts;
    if let Some(contradictions) = operator::contradictions(&facts, settings) {
        return contradictions;
    }
    match variables::PostBuild::within(&file) {
        Some(post_build) => variables::substitute(&file, post_build, file.name.clone()),
        None => file,
    }
}

/// The manifest that goes with the example of a side input.
pub fn planned_manifest() -> String {
    yaml::write(&sample(Kind::Cluster))
}

/// The plan with an example's file as its side input. `None` if the rule is not one of `plan`.
pub fn plan(manual: &Manual, file: Input<'_>) -> Option<Plan> {
    let mut inputs = Inputs::default();
    match manual.scope {
        Scope::Nodes => inputs.nodes = Some(file),
        Scope::Pods => inputs.pods = Some(file),
        Scope::Prices => inputs.prices = Some(file),
        Scope::Queues => inputs.queues = Some(file),
        Scope::Demands => inputs.demands = Some(file),
        Scope::Dump => inputs.cluster = std::slice::from_ref(&file),
        _ => return None,
    }
    let settings = settings(manual);
    let manifest = analyze(&planned_manifest(), &settings);
    Some(plan::plan([&manifest], &inputs, &settings))
}

/// The settings that the manual's examples need.
pub fn settings(manual: &Manual) -> Settings {
    serde_yaml::from_str(manual.settings).expect("every example runs as a test")
}

/// A sound manifest of a kind.
pub fn sample(kind: Kind) -> Node {
    let mut object = parse(include_str!("samples/cluster.yaml"));
    let cluster = object.remove("spec");
    let job = |cluster| {
        node!({
            "entrypoint": "python train.py",
            "shutdownAfterJobFinishes": true,
            "rayClusterSpec": cluster
        })
    };
    let spec = match kind {
        Kind::Cluster => node!(cluster),
        Kind::Job => job(cluster),
        Kind::Service => {
            let config = "applications:\n  - name: app\n    import_path: app:deployment\n";
            node!({"serveConfigV2": config, "rayClusterConfig": cluster})
        }
        Kind::CronJob => node!({"schedule": "0 3 * * *", "jobTemplate": {"spec": (job(cluster))}}),
    };
    object.set("kind", kind.name());
    object.set("spec", spec);
    object
}

fn parse(text: &str) -> Node {
    yaml::read(text)
        .into_iter()
        .next()
        .map(|document| document.root)
        .unwrap_or_default()
}

/// Lays `part` over `whole`, in the way that [`Scope`] describes.
pub fn lay_over(whole: &mut Node, part: &Node) {
    match (&whole.value, &part.value) {
        (Value::Map(_), Value::Map(entries)) => {
            for (key, entry) in entries.iter() {
                if matches!(entry.value, Value::Null) {
                    whole.remove(key);
                } else {
                    lay_over(whole.entry(key), entry);
                }
            }
        }
        (Value::List(_), Value::List(items)) if items.first().is_some_and(is_map) => {
            for (index, item) in items.iter().enumerate() {
                match whole.item_mut(index) {
                    Some(old) => lay_over(old, item),
                    None => whole.push(item.clone()),
                }
            }
        }
        _ => *whole = part.clone(),
    }
}

fn is_map(node: &Node) -> bool {
    matches!(node.value, Value::Map(_))
}
