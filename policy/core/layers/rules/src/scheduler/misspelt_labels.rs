//! Labels that are meant for a scheduler or for Kueue, under a key that is not read.

use rayward_base::finding::{Report, quote, rules, suggest};
use rayward_kuberay::render::keys;

use crate::Context;

rules! {
    /// A key is close to, but not, the label that chooses a queue, a priority or a gang.
    ///
    /// Nothing reads it, so the cluster runs in the default queue, or in none. Each scheduler spells
    /// its label in another way, and KubeRay reads `volcano.sh/queue-name` where other operators
    /// read `scheduling.volcano.sh/queue-name`.
    MISSPELT_SCHEDULER_LABEL = "misspelt-scheduler-label", Scheduler, Warning {
        mirrors: "KubeRay batchscheduler.AddMetadataToChildResource",
        scope: Cluster,
        bad: "metadata: {labels: {kueue.x-k8s.io/queue: research}}",
        good: "metadata: {labels: {kueue.x-k8s.io/queue-name: research}}\nspec: {suspend: true}",
    }
}

/// Each label, with the keys that people write for it and that are more than a slip away.
const LABELS: [(&str, &[&str]); 9] = [
    (
        keys::GANG,
        &["ray.io/gang-scheduling", "ray.io/enable-gang-scheduling"],
    ),
    (keys::PRIORITY_CLASS, &["ray.io/priority-class"]),
    (keys::KAI_QUEUE, &["kai.scheduler/queue-name"]),
    (
        keys::KUEUE_QUEUE,
        &[
            "kueue.x-k8s.io/queue",
            "kueue.x-k8s.io/local-queue",
            "kueue.io/queue-name",
            "kueue.sh/queue-name",
        ],
    ),
    (
        keys::VOLCANO_QUEUE,
        &[
            "scheduling.volcano.sh/queue-name",
            "scheduling.volcano.sh/queue",
            "volcano.sh/queue",
        ],
    ),
    (keys::VOLCANO_TOPOLOGY_MODE, &[]),
    (
        keys::VOLCANO_HIGHEST_TIER,
        &["volcano.sh/network-topology-highest-tier"],
    ),
    (keys::YUNIKORN_QUEUE, &["yunikorn.apache.org/queue-name"]),
    (
        keys::YUNIKORN_APP_ID,
        &["yunikorn.apache.org/application-id"],
    ),
];

pub(super) fn check(context: &Context, report: &mut Report) {
    let workload = context.workload;
    // A scheduler that the Pods name by themselves may read other keys from the resource.
    let mut pods = workload
        .groups
        .iter()
        .map(|group| group.group().template().spec());
    if pods.any(|pod| pod.scheduler_name().is_set()) {
        return;
    }
    let metadata = workload.own_metadata();
    for (key, field) in metadata
        .labels()
        .entries()
        .chain(metadata.annotations().entries())
    {
        let Some(meant) = meant_label(key) else {
            continue;
        };
        if !metadata.labels().get(meant).is_absent() {
            continue;
        }
        let message = format!(
            "{} is not the key that is read, so it has no effect",
            quote(key)
        );
        report
            .add(&MISSPELT_SCHEDULER_LABEL, field, message)
            .on_key()
            .help(format!("write the label `{meant}`"));
    }
}

/// The label that `key` is a mistake for.
fn meant_label(key: &str) -> Option<&'static str> {
    let (prefix, name) = key.split_once('/')?;
    for (label, mistakes) in LABELS {
        if key == label {
            return None;
        }
        let (label_prefix, label_name) = label.split_once('/')?;
        // One half must be right, so that the key of another tool is left alone.
        let is_slip = (prefix == label_prefix && suggest(name, [label_name]).is_some())
            || (name == label_name && suggest(prefix, [label_prefix]).is_some());
        if is_slip || mistakes.contains(&key) {
            return Some(label);
        }
    }
    None
}
