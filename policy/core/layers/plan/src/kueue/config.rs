//! Kueue's `Configuration`.

use rayward_base::kube::{Kind, Quantity};
use rayward_base::tree::{Field, Node, node};
use rayward_kuberay::model::{LabelSelector, View};

use crate::Amounts;
use crate::input::Form;
use crate::inventory::KUEUE_CONFIG_KEY;

/// The settings of the Kueue controller. What is not said is as in the release that is shipped.
pub(super) struct Config(Node);

impl Default for Config {
    fn default() -> Self {
        Self(node!({}))
    }
}

impl Config {
    /// Reads a `Configuration`, or the ConfigMap that holds one.
    pub fn read(object: Field<'_>, form: &mut Form<'_>) -> Self {
        let mut config = Self(object.into());
        if let Some(text) = object.get("data").get(KUEUE_CONFIG_KEY).set() {
            form.embedded(text, |root, _| config = Self(root.into()));
        }
        config
    }

    fn get<'a>(&'a self, key: &'a str) -> Field<'a> {
        self.0.field().get(key)
    }

    /// Whether Kueue looks at this kind of resource at all.
    pub fn integrates(&self, kind: Kind) -> bool {
        let name = match kind {
            Kind::Cluster => "ray.io/raycluster",
            Kind::Job | Kind::CronJob => "ray.io/rayjob",
            Kind::Service => "ray.io/rayservice",
        };
        let frameworks = self.get("integrations").get("frameworks");
        frameworks.is_absent() || frameworks.items().any(|it| it.text() == name)
    }

    pub fn holds_workloads_without_queue(&self) -> bool {
        self.get("manageJobsWithoutQueueName").is_true()
    }

    /// The namespaces that Kueue manages, if they are not the usual ones.
    pub fn managed_namespaces(&self) -> Option<LabelSelector<'_>> {
        let selector = self.get("managedJobsNamespaceSelector").set();
        selector.map(LabelSelector::over)
    }

    /// Whether the gate for elastic workloads is on, if that is said.
    pub fn allows_elastic(&self) -> Option<bool> {
        let gates = self.get("featureGates");
        gates.get("ElasticJobsViaWorkloadSlices").bool()
    }

    /// In `v1beta2` the key itself is the switch, and in `v1beta1` its `enable`.
    pub fn shares_fairly(&self) -> bool {
        let sharing = self.get("fairSharing");
        let is_on = sharing.is_set() && sharing.get("enable").bool() != Some(false);
        is_on || self.get("admissionFairSharing").is_set()
    }

    /// Whether a transformation yields a resource that the Pod also requests itself. Kueue then
    /// counts the sum or the request alone, as the order of a Go map has it.
    pub fn counts_at_random(&self, requests: &Amounts) -> bool {
        let is_requested = |resource: &str| requests.get(resource).is_some();
        let mut rules = self.get("resources").get("transformations").items();
        rules.any(|rule| {
            let input = rule.get("input").text();
            let mut outputs = rule.get("outputs").entries();
            is_requested(input) && outputs.any(|(name, _)| name != input && is_requested(name))
        })
    }

    /// What Kueue counts for a Pod with these requests.
    pub fn count(&self, requests: &Amounts) -> Amounts {
        let settings = self.get("resources");
        let is_excluded = |resource: &str| {
            let mut prefixes = settings.get("excludeResourcePrefixes").items();
            prefixes.any(|prefix| resource.starts_with(prefix.text()))
        };
        let kept: Amounts = requests
            .iter()
            .filter(|(name, _)| !is_excluded(name))
            .collect();
        let mut counted = Amounts::default();
        for (resource, mut amount) in kept.iter() {
            let mut rules = settings.get("transformations").items();
            if let Some(rule) = rules.find(|rule| rule.get("input").text() == resource) {
                if let Some(factor) = kept.get(rule.get("multiplyBy").text()) {
                    amount = product(amount, factor);
                }
                let factors = Amounts::listed_in(rule.get("outputs"));
                let outputs = factors
                    .iter()
                    .map(|(name, factor)| (name, product(amount, factor)));
                counted.add(&outputs.collect(), 1);
                if rule.get("strategy").text() == "Replace" {
                    continue;
                }
            }
            counted.add(&Amounts::from_iter([(resource, amount)]), 1);
        }
        counted
            .iter()
            .map(|(name, amount)| (name, rounded(name, amount)))
            .collect()
    }
}

fn product(amount: Quantity, factor: Quantity) -> Quantity {
    if amount.is_whole() {
        return factor * amount.ceil();
    }
    let micros = amount.millis().saturating_mul(factor.millis());
    Quantity::parse(&format!("{micros}u")).unwrap_or_default()
}

/// Kueue counts everything but CPU in whole numbers.
fn rounded(resource: &str, amount: Quantity) -> Quantity {
    if resource == "cpu" || amount.is_whole() {
        amount
    } else {
        Quantity::whole(amount.ceil())
    }
}
