//! Which other Pods a Pod's constraints are about: by label, by namespace, or by host port.

use std::collections::BTreeMap;

use rayward_base::tree::{Field, Text};
use rayward_kuberay::model::{LabelSelector, Pod, PodSpec, PodTerm, Spread};
use serde_json::{Value as Json, json};

use super::barriers::hard_spreads;

/// The label that the API server gives every namespace, and so the only one that is known.
const NAMESPACE_NAME: &str = "kubernetes.io/metadata.name";
const ANY_ADDRESS: &str = "0.0.0.0";

/// A Pod as the constraints of other Pods see it.
#[derive(Clone)]
pub(super) struct PodIdentity<'a> {
    pub namespace: &'a str,
    pub labels: BTreeMap<&'a str, Text>,
    pub ports: Vec<HostPort<'a>>,
    is_terminating: bool,
}

#[derive(Clone)]
pub(super) struct HostPort<'a> {
    pub number: i64,
    protocol: &'a str,
    address: &'a str,
}

/// Something that a Pod has, and by which sets of Pods can be looked up.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Mark<'a> {
    Label(&'a str, &'a str),
    Namespace(&'a str),
    HostPorts,
}

/// The Pods that a tally counts.
pub(super) enum PodSet<'a> {
    /// Those that every one of the selections holds.
    Selected(Vec<Selection<'a>>),
    /// Those that a spread constraint counts.
    Spread(Selection<'a>),
    /// Those that use one of these ports.
    Using(Vec<HostPort<'a>>),
}

/// A label selector, with what the Pod that has it adds to it.
#[derive(Clone)]
pub(super) struct Selection<'a> {
    selector: LabelSelector<'a>,
    /// The owner's labels under `matchLabelKeys`.
    same_labels: Vec<(&'a str, Text)>,
    /// The owner's labels under `mismatchLabelKeys`.
    different_labels: Vec<(&'a str, Text)>,
    namespaces: Vec<&'a str>,
    namespace_selector: Option<LabelSelector<'a>>,
}

impl<'a> PodIdentity<'a> {
    pub fn new(pod: Pod<'a>, namespace: &'a str) -> Self {
        let labels = pod.metadata().labels().entries();
        Self {
            namespace,
            labels: labels
                .map(|(key, value)| (key, value.text().into()))
                .collect(),
            ports: host_ports(pod.spec()),
            is_terminating: pod.metadata().deletion_timestamp().is_set(),
        }
    }

    pub fn marks(&self) -> impl Iterator<Item = Mark<'_>> {
        let labels = self
            .labels
            .iter()
            .map(|(key, value)| Mark::Label(key, value));
        let ports = (!self.ports.is_empty()).then_some(Mark::HostPorts);
        labels.chain([Mark::Namespace(self.namespace)]).chain(ports)
    }

    fn label(&self, key: &str) -> Option<&str> {
        self.labels.get(key).map(Text::as_str)
    }

    /// Its labels with the keys in a list. Kubernetes ignores a key that the Pod does not have.
    fn labels_under(&self, keys: Field<'a>) -> Vec<(&'a str, Text)> {
        keys.items()
            .map(Field::text)
            .filter_map(|key| Some((key, self.labels.get(key)?.clone())))
            .collect()
    }
}

impl PodSet<'_> {
    /// Marks that every Pod in the set has.
    pub fn marks(&self) -> Vec<Mark<'_>> {
        match self {
            Self::Selected(selections) => selections.iter().flat_map(Selection::marks).collect(),
            Self::Spread(selection) => selection.marks(),
            Self::Using(_) => vec![Mark::HostPorts],
        }
    }

    /// A text that is equal only for equal sets.
    pub fn signature(&self) -> String {
        let signature = match self {
            Self::Selected(selections) => selections.iter().map(Selection::signature).collect(),
            Self::Spread(selection) => json!({"spread": selection.signature()}),
            Self::Using(ports) => {
                let ports = ports
                    .iter()
                    .map(|port| (port.number, port.protocol, port.address));
                json!({"ports": ports.collect::<Vec<_>>()})
            }
        };
        signature.to_string()
    }

    pub fn includes(&self, pod: &PodIdentity<'_>) -> bool {
        match self {
            Self::Selected(selections) => selections.iter().all(|selection| selection.holds(pod)),
            // Unlike for affinity, kube-scheduler counts nothing for an empty selector, and no Pod
            // that is being deleted.
            Self::Spread(selection) => {
                !selection.is_empty() && !pod.is_terminating && selection.holds(pod)
            }
            Self::Using(ports) => ports
                .iter()
                .any(|port| pod.ports.iter().any(|other| port.clashes(other))),
        }
    }
}

impl<'a> Selection<'a> {
    pub fn of_term(term: PodTerm<'a>, owner: &PodIdentity<'a>) -> Self {
        let mut namespaces: Vec<_> = term.namespaces().items().map(Field::text).collect();
        let mut namespace_selector = None;
        if term.namespace_selector().is_set() {
            namespace_selector = Some(term.namespace_selector());
        } else if namespaces.is_empty() {
            namespaces.push(owner.namespace);
        }
        Self {
            selector: term.selector(),
            same_labels: owner.labels_under(term.match_label_keys()),
            different_labels: owner.labels_under(term.mismatch_label_keys()),
            namespaces,
            namespace_selector,
        }
    }

    pub fn of_spread(spread: Spread<'a>, owner: &PodIdentity<'a>) -> Self {
        Self {
            selector: spread.selector(),
            same_labels: owner.labels_under(spread.match_label_keys()),
            different_labels: Vec::new(),
            namespaces: vec![owner.namespace],
            namespace_selector: None,
        }
    }

    pub fn holds(&self, pod: &PodIdentity<'_>) -> bool {
        let has_label = |(key, value): &(&str, Text)| pod.label(key) == Some(value);
        self.same_labels.iter().all(has_label)
            && !self.different_labels.iter().any(has_label)
            && self.selector.matches(|key| pod.label(key))
            && self.covers_namespace(pod.namespace)
    }

    fn marks(&self) -> Vec<Mark<'_>> {
        let mut marks = Vec::new();
        for (key, value) in self.selector.labels().entries() {
            marks.extend(value.str().map(|value| Mark::Label(key, value)));
        }
        for expression in self.selector.expressions().iter() {
            let values = expression.values();
            if expression.operator().text() == "In" && values.items().len() == 1 {
                marks.push(Mark::Label(expression.key().text(), values.item(0).text()));
            }
        }
        marks.extend(
            self.same_labels
                .iter()
                .map(|(key, value)| Mark::Label(key, value)),
        );
        if let ([namespace], None) = (&self.namespaces[..], self.namespace_selector) {
            marks.push(Mark::Namespace(namespace));
        }
        marks
    }

    fn signature(&self) -> Json {
        let pairs = |labels: &[(&str, Text)]| -> Vec<_> {
            labels
                .iter()
                .map(|(key, value)| json!([key, value.as_str()]))
                .collect()
        };
        json!([
            self.selector.node(),
            pairs(&self.same_labels),
            pairs(&self.different_labels),
            self.namespaces,
            self.namespace_selector.map(|selector| selector.node()),
        ])
    }

    fn covers_namespace(&self, namespace: &str) -> bool {
        let label = |key: &str| (key == NAMESPACE_NAME).then_some(namespace);
        self.namespaces.contains(&namespace)
            || self
                .namespace_selector
                .is_some_and(|selector| selector.matches(label))
    }

    fn is_empty(&self) -> bool {
        self.same_labels.is_empty()
            && self.different_labels.is_empty()
            && keys_of(self.selector).next().is_none()
    }
}

impl HostPort<'_> {
    fn clashes(&self, other: &HostPort<'_>) -> bool {
        let shares_address =
            self.address == other.address || [self.address, other.address].contains(&ANY_ADDRESS);
        self.number == other.number && self.protocol == other.protocol && shares_address
    }
}

/// The ports of the node that a Pod holds while it runs. Other init containers than sidecars have
/// ended by then.
fn host_ports(pod: PodSpec<'_>) -> Vec<HostPort<'_>> {
    let sidecars = pod
        .init_containers()
        .iter()
        .filter(|container| container.is_native_sidecar());
    let containers = sidecars.chain(pod.containers().iter());
    let mut host_ports = Vec::new();
    for port in containers.flat_map(|container| container.ports().iter()) {
        let mut number = port.host_port().int().filter(|number| *number > 0);
        // Under `hostNetwork`, the API server fills in `hostPort` from `containerPort`.
        if pod.host_network().is_true() {
            number = number.or(port.number().int());
        }
        if let Some(number) = number {
            host_ports.push(HostPort {
                number,
                protocol: text_or(port.protocol(), "TCP"),
                address: text_or(port.host_ip(), ANY_ADDRESS),
            });
        }
    }
    host_ports
}

fn text_or<'a>(field: Field<'a>, default: &'a str) -> &'a str {
    field
        .str()
        .filter(|text| !text.is_empty())
        .unwrap_or(default)
}

fn keys_of(selector: LabelSelector<'_>) -> impl Iterator<Item = &str> {
    let of_labels = selector.labels().entries().map(|(key, _)| key);
    let expressions = selector.expressions().iter();
    of_labels.chain(expressions.map(|expression| expression.key().text()))
}

fn required_terms(pod: PodSpec<'_>) -> impl Iterator<Item = PodTerm<'_>> {
    let affinity = pod.affinity().pod().required().iter();
    let anti_affinity = pod.affinity().pod_anti().required().iter();
    affinity.chain(anti_affinity)
}

/// The labels of Pods that this Pod's hard constraints look at.
pub(super) fn watched_labels(pod: PodSpec<'_>) -> Vec<&str> {
    let mut keys = Vec::new();
    for term in required_terms(pod) {
        keys.extend(keys_of(term.selector()));
        keys.extend(term.match_label_keys().items().map(Field::text));
        keys.extend(term.mismatch_label_keys().items().map(Field::text));
    }
    for spread in hard_spreads(pod) {
        keys.extend(keys_of(spread.selector()));
        keys.extend(spread.match_label_keys().items().map(Field::text));
    }
    keys
}

/// Whether a term selects namespaces by a label other than their name.
pub(super) fn needs_namespace_labels(pod: PodSpec<'_>) -> bool {
    required_terms(pod)
        .any(|term| keys_of(term.namespace_selector()).any(|key| key != NAMESPACE_NAME))
}
