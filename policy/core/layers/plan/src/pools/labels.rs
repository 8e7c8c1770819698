//! What a Pod asks of a label and what a pool allows for it, and whether the two can agree.

use std::fmt;

use rayward_base::finding::list;
use rayward_base::tree::Field;
use rayward_kuberay::model::{PodSpec, Requirement};

use crate::placement::{HOSTNAME, ZONE, hard_spreads};

/// The label in which Karpenter names a node's pool.
pub(super) const POOL_LABEL: &str = "karpenter.sh/nodepool";
const ARCH: &str = "kubernetes.io/arch";
const OS: &str = "kubernetes.io/os";
const REGION: &str = "topology.kubernetes.io/region";
const INSTANCE_TYPE: &str = "node.kubernetes.io/instance-type";

/// The labels that a node gets from its machine, whether or not its pool mentions them.
pub(super) const OF_EVERY_MACHINE: [&str; 6] = [
    ZONE,
    REGION,
    INSTANCE_TYPE,
    ARCH,
    OS,
    "node.kubernetes.io/windows-build",
];

/// One condition on the value of a label.
#[derive(Clone, Debug)]
pub(super) enum Condition {
    In(Vec<String>),
    NotIn(Vec<String>),
    Exists,
    Absent,
    AtLeast(i64),
    AtMost(i64),
}

/// A condition of a Pod, with the field that states it.
#[derive(Clone)]
pub(super) struct Wish<'a> {
    pub key: &'a str,
    pub condition: Condition,
    pub field: Field<'a>,
}

impl Condition {
    /// `None` for an unknown operator, or a bound that is no whole number. Only Karpenter has `Gte`
    /// and `Lte`.
    pub fn new(operator: &str, values: Vec<String>) -> Option<Self> {
        let bound = values.first().and_then(|value| value.parse::<i64>().ok());
        Some(match operator {
            "In" => Self::In(values),
            "NotIn" => Self::NotIn(values),
            "Exists" => Self::Exists,
            "DoesNotExist" => Self::Absent,
            "Gt" => Self::AtLeast(bound?.saturating_add(1)),
            "Lt" => Self::AtMost(bound?.saturating_sub(1)),
            "Gte" => Self::AtLeast(bound?),
            "Lte" => Self::AtMost(bound?),
            _ => return None,
        })
    }

    pub fn equals(value: impl Into<String>) -> Self {
        Self::In(vec![value.into()])
    }

    /// Whether it holds for a label with this value, or for a missing one.
    pub fn holds(&self, label: Option<&str>) -> bool {
        let is_among = |values: &[String]| values.iter().any(|value| Some(&**value) == label);
        let number = label.and_then(|value| value.parse::<i64>().ok());
        match self {
            Self::In(values) => is_among(values),
            Self::NotIn(values) => !is_among(values),
            Self::Exists => label.is_some(),
            Self::Absent => label.is_none(),
            Self::AtLeast(bound) => number.is_some_and(|number| number >= *bound),
            Self::AtMost(bound) => number.is_some_and(|number| number <= *bound),
        }
    }

    /// The values that it allows, if it lists them.
    pub fn listed(&self) -> Option<&[String]> {
        match self {
            Self::In(values) => Some(values),
            _ => None,
        }
    }
}

/// What follows "is" in a sentence about the label.
impl fmt::Display for Condition {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::In(values) => f.write_str(&list(values, "or")),
            Self::NotIn(values) => write!(f, "not {}", list(values, "or")),
            Self::Exists => f.write_str("set"),
            Self::Absent => f.write_str("not set"),
            Self::AtLeast(bound) => write!(f, "at least {bound}"),
            Self::AtMost(bound) => write!(f, "at most {bound}"),
        }
    }
}

/// Whether some value, or the lack of the label, meets all of the conditions.
pub(super) fn can_agree(conditions: &[&Condition]) -> bool {
    let all_hold = |label: Option<&str>| conditions.iter().all(|it| it.holds(label));
    if let Some(values) = conditions.iter().find_map(|it| it.listed()) {
        return values.iter().any(|value| all_hold(Some(value)));
    }
    let (mut lowest, mut highest) = (i64::MIN, i64::MAX);
    for condition in conditions {
        match condition {
            Condition::Absent => return all_hold(None),
            Condition::AtLeast(bound) => lowest = lowest.max(*bound),
            Condition::AtMost(bound) => highest = highest.min(*bound),
            Condition::In(_) | Condition::NotIn(_) | Condition::Exists => {}
        }
    }
    lowest <= highest
}

/// The highest number that the conditions allow, if they set a bound.
pub(super) fn highest_number(conditions: &[&Condition]) -> Option<i64> {
    let bounds = conditions.iter().filter_map(|condition| match condition {
        Condition::AtMost(bound) => Some(*bound),
        Condition::In(values) => values.iter().filter_map(|it| it.parse().ok()).max(),
        _ => None,
    });
    bounds.min()
}

/// The current name of a label that has several.
pub(super) fn current_name(key: &str) -> &str {
    match key {
        "beta.kubernetes.io/arch" => ARCH,
        "beta.kubernetes.io/os" => OS,
        "beta.kubernetes.io/instance-type" => INSTANCE_TYPE,
        "failure-domain.beta.kubernetes.io/region" => REGION,
        "failure-domain.beta.kubernetes.io/zone"
        | "topology.ebs.csi.aws.com/zone"
        | "topology.disk.csi.azure.com/zone" => ZONE,
        _ => key,
    }
}

/// The lists of wishes of which a node must meet one: a list for each term of the node affinity.
pub(super) fn alternatives(pod: PodSpec<'_>) -> Vec<Vec<Wish<'_>>> {
    let mut always = Vec::new();
    for (key, value) in pod.node_selector().entries() {
        always.push(Wish {
            key: current_name(key),
            condition: Condition::equals(value.text()),
            field: value,
        });
    }
    for key in hard_spreads(pod).map(|spread| spread.topology_key()) {
        // Every node has a host name.
        if key.text() != HOSTNAME {
            always.push(Wish {
                key: current_name(key.text()),
                condition: Condition::Exists,
                field: key,
            });
        }
    }

    let required = pod.affinity().node().required();
    if !required.is_set() {
        return vec![always];
    }
    let mut alternatives = Vec::new();
    for term in required.terms().iter() {
        let mut wishes: Vec<_> = term.expressions().iter().filter_map(wish).collect();
        // The only field that a term may name is the node's name, which is as new as its host name.
        for by_name in term.fields().iter().filter_map(wish) {
            wishes.push(Wish {
                key: HOSTNAME,
                ..by_name
            });
        }
        // An empty term matches no node.
        if !wishes.is_empty() {
            alternatives.push([always.clone(), wishes].concat());
        }
    }
    alternatives
}

fn wish(requirement: Requirement<'_>) -> Option<Wish<'_>> {
    let values = requirement.values().items();
    let values = values.map(|value| value.text().to_owned()).collect();
    Some(Wish {
        key: current_name(requirement.key().text()),
        condition: Condition::new(requirement.operator().text(), values)?,
        field: requirement.key(),
    })
}
