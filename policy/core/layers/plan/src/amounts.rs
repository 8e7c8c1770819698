//! Amounts of Kubernetes resources, and how they read to a person.

use std::collections::BTreeMap;
use std::fmt;

use rayward_base::kube::Quantity;
use rayward_base::tree::Field;
use rayward_kuberay::model::PodSpec;
use serde::{Serialize, Serializer};

/// The resource of which every pod takes one.
pub(super) const PODS: &str = "pods";

/// Whether a resource is one that Kubernetes itself does not define, such as a GPU.
pub(super) fn is_extended(resource: &str) -> bool {
    resource.contains('/') && !resource.contains("kubernetes.io/")
}

/// Quantities by resource name. In JSON they are Kubernetes' strings, such as `"1500m"`.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Amounts(BTreeMap<String, Quantity>);

impl Amounts {
    /// What a Pod requests.
    pub(super) fn requested_by(pod: PodSpec<'_>) -> Self {
        pod.requests().collect()
    }

    /// The quantities in a map.
    pub(super) fn listed_in(map: Field<'_>) -> Self {
        map.entries()
            .filter_map(|(name, amount)| Some((name, amount.quantity()?)))
            .collect()
    }

    /// The amount of one resource, if it is listed.
    pub fn get(&self, resource: &str) -> Option<Quantity> {
        self.0.get(resource).copied()
    }

    /// The amount of one resource, or zero.
    pub fn of(&self, resource: &str) -> Quantity {
        self.get(resource).unwrap_or_default()
    }

    /// Each resource with its amount, sorted by name.
    pub fn iter(&self) -> impl Iterator<Item = (&str, Quantity)> {
        self.0.iter().map(|(name, amount)| (name.as_str(), *amount))
    }

    /// Whether no resource is listed.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Adds `other`, `times` times. A negative number takes it away.
    pub(super) fn add(&mut self, other: &Self, times: i64) {
        for (name, amount) in other.iter() {
            let sum = self.of(name) + amount * times;
            self.0.insert(name.to_owned(), sum);
        }
    }

    /// These amounts, and those of `other` for the resources that are not listed.
    pub(super) fn or(self, other: &Self) -> Self {
        other.iter().chain(self.iter()).collect()
    }

    /// These amounts, `times` times.
    pub(super) fn times(&self, times: i64) -> Self {
        self.iter()
            .map(|(name, amount)| (name, amount * times))
            .collect()
    }

    /// These amounts, and the one pod that holds them.
    pub(super) fn with_pod(mut self) -> Self {
        self.0.insert(PODS.to_owned(), Quantity::whole(1));
        self
    }

    /// Whether a resource is counted in bytes.
    pub(super) fn is_bytes(resource: &str) -> bool {
        ["memory", "ephemeral-storage"].contains(&resource) || resource.starts_with("hugepages-")
    }

    /// An amount for people: cores with a fraction, and bytes in a large unit to three decimals.
    pub fn readable(resource: &str, amount: Quantity) -> String {
        if !Self::is_bytes(resource) {
            return amount.to_f64().to_string();
        }
        // `512Mi` and `6G` read well as they are, but `8704Mi` is better as `8.5Gi`.
        let exact = amount.to_string();
        if exact.bytes().filter(u8::is_ascii_digit).count() <= 3 {
            return exact;
        }
        for (unit, bits) in [("Pi", 50), ("Ti", 40), ("Gi", 30), ("Mi", 20), ("Ki", 10)] {
            let number = amount.to_f64() / 2_f64.powi(bits);
            if number >= 1.0 {
                return format!("{}{unit}", (number * 1000.0).round() / 1000.0);
            }
        }
        exact
    }
}

impl<S: Into<String>> FromIterator<(S, Quantity)> for Amounts {
    fn from_iter<I: IntoIterator<Item = (S, Quantity)>>(amounts: I) -> Self {
        // To collect a map is to sort, and each caller would get 7 KB of wasm for that.
        let mut map = BTreeMap::new();
        for (name, amount) in amounts {
            map.insert(name.into(), amount);
        }
        Self(map)
    }
}

/// `1.5 cpu, 4Gi memory`, without the count of pods.
impl fmt::Display for Amounts {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let parts: Vec<_> = self
            .iter()
            .filter(|(name, _)| *name != PODS)
            .map(|(name, amount)| {
                format!("{} {}", Self::readable(name, amount), name.escape_debug())
            })
            .collect();
        if parts.is_empty() {
            return f.write_str("no resources");
        }
        f.write_str(&parts.join(", "))
    }
}

impl Serialize for Amounts {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.iter().map(|(name, amount)| (name, amount.to_string())))
    }
}
