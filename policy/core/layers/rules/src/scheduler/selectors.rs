//! The Pods that spread constraints and Pod affinity select, against the labels that KubeRay gives
//! its Pods.

use std::cell::LazyCell;

use indexmap::IndexSet;
use rayward_base::finding::{Fix, Patch, Report, list, quote, rules, suggest};
use rayward_base::tree::Field;
use rayward_kuberay::model::{LabelSelector, PodTerm, Spread};
use rayward_kuberay::render::{RayGroup, Workload, keys};

use crate::Context;

rules! {
    /// A spread constraint does not count the Pods that it is on, or an affinity term selects no
    /// Pod of the cluster.
    ///
    /// Such a constraint or anti-affinity lets all Pods land on one node, and such an affinity
    /// keeps them Pending. The cluster of a RayJob or RayService has a random suffix: select it
    /// with `matchLabelKeys: [ray.io/cluster]`.
    SELECTOR_MISSES_PODS = "selector-misses-pods", Scheduler, Warning {
        mirrors: "kube-scheduler podtopologyspread.countPodsMatchSelector",
        scope: Pod,
        bad: r"
topologySpreadConstraints:
  - maxSkew: 1
    topologyKey: kubernetes.io/hostname
    whenUnsatisfiable: DoNotSchedule
    labelSelector: {matchLabels: {ray.io/group: worker}}
",
        good: r"
topologySpreadConstraints:
  - maxSkew: 1
    topologyKey: kubernetes.io/hostname
    whenUnsatisfiable: DoNotSchedule
    labelSelector: {matchLabels: {ray.io/group: workers}}
",
    }

    /// A `topologyKey` is close to, but not, one of Kubernetes' own node labels.
    ///
    /// A node without the label is no place for a hard constraint, so the Pods stay Pending.
    MISSPELT_TOPOLOGY_KEY = "misspelt-topology-key", Scheduler, Warning {
        mirrors: "kube-scheduler podtopologyspread.nodeLabelsMatchSpreadConstraints",
        scope: Pod,
        bad: r"
topologySpreadConstraints:
  - maxSkew: 1
    topologyKey: kubernetes.io/zone
    whenUnsatisfiable: DoNotSchedule
    labelSelector: {matchLabels: {ray.io/group: workers}}
",
        good: r"
topologySpreadConstraints:
  - maxSkew: 1
    topologyKey: topology.kubernetes.io/zone
    whenUnsatisfiable: DoNotSchedule
    labelSelector: {matchLabels: {ray.io/group: workers}}
",
    }
}

const TOPOLOGY_KEYS: [&str; 3] = [
    "kubernetes.io/hostname",
    "topology.kubernetes.io/zone",
    "topology.kubernetes.io/region",
];

/// The values that a label has on the cluster's Pods, in the order of the groups.
type Values<'a> = IndexSet<&'a str>;

pub(super) fn check(context: &Context, report: &mut Report) {
    let workload = context.workload;
    // Most clusters have no term, and each of a large one's groups may have some.
    let groups = LazyCell::new(|| {
        let names = workload.groups.iter().map(|group| group.group().name());
        Values::from_iter(names)
    });
    for group in &workload.groups {
        let pod = group.group().template().spec();
        for spread in pod.spread().iter() {
            check_topology_key(spread.topology_key(), report);
            check_counts_own_pods(group, spread, report);
        }
        for affinity in [pod.affinity().pod(), pod.affinity().pod_anti()] {
            let preferred = affinity.preferred().iter().map(|term| term.pod_term());
            for term in affinity.required().iter().chain(preferred) {
                check_topology_key(term.topology_key(), report);
                check_cluster_name(workload, term, report);
                check_group_and_node_type(workload, &groups, term, report);
            }
        }
    }
}

/// The key of Kubernetes that `key` is, or is a slip for.
fn closest_topology_key(key: &str) -> Option<&'static str> {
    let (prefix, name) = key.split_once('/')?;
    // The right name under Kubernetes' other prefix, as in `kubernetes.io/zone`.
    let has_same_name = |known: &&str| {
        known
            .split_once('/')
            .is_some_and(|(_, known_name)| known_name == name)
    };
    let is_of_kubernetes = matches!(
        prefix.trim_end_matches(".io"),
        "k8s" | "kubernetes" | "node.kubernetes" | "topology.k8s" | "topology.kubernetes"
    );
    // The label of a node's name is often guessed at.
    if is_of_kubernetes && matches!(name, "host" | "node" | "node-name" | "nodename") {
        return Some("kubernetes.io/hostname");
    }
    if is_of_kubernetes && let Some(known) = TOPOLOGY_KEYS.into_iter().find(has_same_name) {
        return Some(known);
    }
    // Both halves must be close, so that a vendor's own `example.com/zone` is left alone.
    TOPOLOGY_KEYS.into_iter().find(|known| {
        let (known_prefix, known_name) = known.split_once('/').unwrap_or_default();
        suggest(prefix, [known_prefix]).is_some() && suggest(name, [known_name]).is_some()
    })
}

fn check_topology_key(field: Field<'_>, report: &mut Report) {
    let key = field.text();
    if let Some(near) = closest_topology_key(key)
        && near != key
    {
        report
            .add(
                &MISSPELT_TOPOLOGY_KEY,
                field,
                format!("Kubernetes gives no node the label {}", quote(key)),
            )
            .help(format!("did you mean `{near}`?"))
            .fix(Fix::guess(
                format!("Write `{near}`"),
                [Patch::Set(field.place(), near.into())],
            ));
    }
}

/// Whether a selector reads a label that differs between the Pods of a group or changes while they
/// run.
fn reads_varying_label(selector: LabelSelector<'_>) -> bool {
    const VARYING: [&str; 4] = [
        keys::REPLICA_INDEX,
        keys::REPLICA_NAME,
        keys::HOST_INDEX,
        keys::SERVE,
    ];
    let varies = |key: &str| VARYING.contains(&key);
    selector.labels().entries().any(|(key, _)| varies(key))
        || selector
            .expressions()
            .iter()
            .any(|expression| varies(expression.key().text()))
}

fn check_counts_own_pods(group: &RayGroup, spread: Spread<'_>, report: &mut Report) {
    let selector = spread.selector();
    let labels = group.pod().metadata().labels();
    if labels.holds_poison() || selector.holds_poison() || reads_varying_label(selector) {
        return;
    }
    let label = |key: &str| labels.node()?.get(key)?.str();
    // An empty selector counts no Pods, unless `matchLabelKeys` adds to it.
    let is_empty = !selector.labels().has_content()
        && !selector.expressions().has_content()
        && !spread.match_label_keys().has_content();
    if !is_empty && selector.matches(label) {
        return;
    }
    let stray = selector
        .labels()
        .entries()
        .find(|(key, value)| label(key) != value.str());
    let message = "so the constraint does not count them and they may all land in one place";
    let Some((key, value)) = stray else {
        report
            .add(
                &SELECTOR_MISSES_PODS,
                selector,
                format!("this selects none of these Pods, {message}"),
            )
            .help(format!(
                "select `{}: {}`",
                keys::GROUP,
                group.group().name()
            ));
        return;
    };
    let message = format!(
        "these Pods have no label {}, {message}",
        quote(&format!("{key}: {}", value.text()))
    );
    let finding = report.add(&SELECTOR_MISSES_PODS, value, message).related(
        group.group().template().metadata().labels(),
        "the template's labels",
    );
    match label(key) {
        Some(_) if key == keys::CLUSTER => finding.help(format!(
            "use `matchLabelKeys: [{key}]` for the cluster's name"
        )),
        Some(real) => finding
            .help(format!("theirs is {}", quote(real)))
            .fix(Fix::guess(
                format!("Write {}", quote(real)),
                [Patch::Set(value.place(), real.into())],
            )),
        None => finding
            .help("add the label to the Pod template; the resource's own labels are not copied"),
    };
}

/// Reports a term that selects `ray.io/cluster` by the name of the RayJob or RayService. An
/// affinity may select the Pods of any cluster, so no other name is sure to be a slip.
fn check_cluster_name(workload: &Workload, term: PodTerm<'_>, report: &mut Report) {
    let wanted = term.selector().labels().get(keys::CLUSTER);
    let name = workload.metadata().name();
    let cluster = workload
        .cluster()
        .and_then(|cluster| cluster.metadata().name().str());
    if wanted.is_set() && wanted.str() == name.str() && wanted.str() != cluster {
        report
            .add(
                &SELECTOR_MISSES_PODS,
                wanted,
                "the cluster's name gets a random suffix, so this selects no Pod",
            )
            .help(format!("use `matchLabelKeys: [{}]` instead", keys::CLUSTER));
    }
}

/// A term that names no cluster is taken to mean this one, whose groups and types of node are
/// known.
fn check_group_and_node_type(
    workload: &Workload,
    groups: &Values<'_>,
    term: PodTerm<'_>,
    report: &mut Report,
) {
    let wanted = term.selector().labels();
    let cluster = wanted.get(keys::CLUSTER).str();
    let mut expressions = term.selector().expressions().iter();
    let is_local = cluster.is_none_or(|name| name == workload.metadata().name().text())
        && !expressions.any(|expression| expression.key().text() == keys::CLUSTER)
        && term.namespaces().is_absent()
        && term.namespace_selector().is_absent();
    if !is_local {
        return;
    }
    let node_types = Values::from_iter(["head", "worker"]);
    for (key, values) in [(keys::GROUP, groups), (keys::NODE_TYPE, &node_types)] {
        // A group whose name could not be read may be the one that is meant.
        if values.contains("") {
            continue;
        }
        let Some(field) = asks_for_other_value(term.selector(), key, values) else {
            continue;
        };
        let message =
            format!("no Pod of the cluster has this `{key}`, so the term selects none of them");
        report
            .add(&SELECTOR_MISSES_PODS, field, message)
            .help(format!("write {}", list(values.iter().take(8), "or")));
    }
}

/// The part of a selector that wants the label `key` to be none of `values`.
fn asks_for_other_value<'a>(
    selector: LabelSelector<'a>,
    key: &'a str,
    values: &Values<'_>,
) -> Option<Field<'a>> {
    let is_other = |value: Field<'_>| value.is_set() && !values.contains(value.text());
    let label = selector.labels().get(key);
    if is_other(label) {
        return Some(label);
    }
    let mut expressions = selector.expressions().iter();
    let expression = expressions.find(|expression| {
        expression.key().text() == key
            && expression.operator().text() == "In"
            && expression.values().has_content()
            && expression.values().items().all(is_other)
    })?;
    Some(expression.values())
}
