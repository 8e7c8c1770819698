//! The user's price list, and what a cluster's requests cost by it.

use std::collections::{BTreeMap, BTreeSet};

use rayward_base::finding::quote;
use rayward_base::tree::Field;
use rayward_kuberay::model::PodSpec;
use serde::Serialize;

use crate::input::{Form, SideText};
use crate::rules::INVALID_PRICES;
use crate::{Amounts, ClusterSizes, PodSet};

/// Above any real price in any currency, and low enough that no sum overflows.
const HIGHEST_PRICE: f64 = 1e12;
const GIB: f64 = (1 << 30) as f64;
/// What stands for the devices that a Pod claims. They are in no request, so they have no price.
const CLAIMS: &str = "resourceClaims";

/// What an hour costs.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Cost {
    /// At `minReplicas`.
    pub min: f64,
    /// At `replicas`, held within its bounds.
    pub desired: f64,
    /// At `maxReplicas`. `None` if there is no upper bound.
    pub max: Option<f64>,
    /// The resources that are requested but have no price. The real cost is higher by theirs.
    pub unpriced: BTreeSet<String>,
}

#[derive(Default)]
pub(crate) struct Prices {
    pub currency: Option<String>,
    per_hour: BTreeMap<String, f64>,
    overrides: Vec<Override>,
}

/// Other prices for the Pods that can run only on certain nodes.
struct Override {
    labels: Vec<(String, String)>,
    per_hour: BTreeMap<String, f64>,
}

impl Default for Cost {
    fn default() -> Self {
        Self {
            min: 0.0,
            desired: 0.0,
            max: Some(0.0),
            unpriced: BTreeSet::new(),
        }
    }
}

impl Cost {
    /// Adds another cost to this one.
    pub fn add(&mut self, other: &Self) {
        // Rounding keeps the noise of binary fractions out of the output.
        let sum = |one: f64, other: f64| ((one + other) * 1e6).round() / 1e6;
        self.min = sum(self.min, other.min);
        self.desired = sum(self.desired, other.desired);
        self.max = self.max.zip(other.max).map(|(one, other)| sum(one, other));
        self.unpriced.extend(other.unpriced.iter().cloned());
    }
}

/// An amount with two decimals, or more if it would otherwise read as nothing. `None` is no bound.
pub fn money(amount: Option<f64>) -> String {
    match amount {
        None => "no limit".to_owned(),
        Some(small) if small != 0.0 && small.abs() < 0.005 => format!("{small:.6}"),
        Some(amount) => format!("{amount:.2}"),
    }
}

impl Prices {
    /// The list, unless it has an error.
    pub fn read(text: &SideText<'_>) -> Option<Self> {
        let mut prices = None;
        let is_sound = text.read(&INVALID_PRICES, |root, form| {
            if prices.replace(read_list(root, form)).is_some() {
                form.refuse(root, "a price list is a single document");
            }
        });
        prices.filter(|_| is_sound)
    }

    /// The cost of a cluster, whose `groups` are in the order of its sizes.
    pub fn cost(&self, sizes: &ClusterSizes, groups: &[PodSet]) -> Cost {
        let mut total = Cost::default();
        for (group, set) in sizes.groups.iter().zip(groups) {
            let most = group.sizes.max.as_ref().map(|size| size.pods);
            if most == Some(0) {
                continue;
            }
            let (each, unpriced) = self.price_of(&group.each, set.pod().spec());
            total.add(&Cost {
                min: each * group.sizes.min.pods as f64,
                desired: each * group.sizes.desired.pods as f64,
                max: most.map(|pods| each * pods as f64),
                unpriced,
            });
        }
        total
    }

    /// What one Pod costs, and the resources that this leaves out.
    fn price_of(&self, requests: &Amounts, pod: PodSpec<'_>) -> (f64, BTreeSet<String>) {
        let mut lists = vec![&self.per_hour];
        for entry in &self.overrides {
            let mut labels = entry.labels.iter();
            if labels.all(|(key, value)| is_pinned_to(pod, key, value)) {
                lists.push(&entry.per_hour);
            }
        }
        let mut sum = 0.0;
        let mut unpriced = BTreeSet::new();
        for (resource, amount) in requests.iter().filter(|(_, amount)| !amount.is_zero()) {
            let unit = if Amounts::is_bytes(resource) {
                GIB
            } else {
                1.0
            };
            match lists.iter().rev().find_map(|list| list.get(resource)) {
                Some(price) => sum += price * amount.to_f64() / unit,
                None => _ = unpriced.insert(resource.to_owned()),
            }
        }
        if pod.resource_claims().has_content() {
            unpriced.insert(CLAIMS.to_owned());
        }
        (sum, unpriced)
    }
}

/// Whether every node that a Pod may use has this label.
fn is_pinned_to(pod: PodSpec<'_>, key: &str, value: &str) -> bool {
    let mut selected = pod.node_selector().entries();
    if selected.any(|(name, wanted)| name == key && wanted.text() == value) {
        return true;
    }
    let terms = pod.affinity().node().required().terms();
    terms.has_content()
        && terms.iter().all(|term| {
            term.expressions().iter().any(|expression| {
                expression.key().text() == key
                    && expression.operator().text() == "In"
                    && expression.values().items().all(|it| it.text() == value)
            })
        })
}

fn read_list(root: Field<'_>, form: &mut Form<'_>) -> Prices {
    let is_map = form.allow_only(root, &["currency", "perHour", "overrides"]);
    if is_map && !root.get("perHour").has_content() {
        let message = "a price list needs `perHour`, such as `perHour: {cpu: 0.04}`";
        form.refuse(root.get("perHour"), message);
    }
    let mut overrides = Vec::new();
    for entry in form.items(root.get("overrides")) {
        let selector = entry.get("nodeSelector");
        if form.allow_only(entry, &["nodeSelector", "perHour"]) && !selector.has_content() {
            form.refuse(selector, "an override needs a `nodeSelector`");
        }
        let mut labels = Vec::new();
        for (key, value) in form.entries(selector) {
            labels.push((key.to_owned(), form.text(value).unwrap_or_default()));
        }
        let per_hour = read_prices(entry.get("perHour"), form);
        overrides.push(Override { labels, per_hour });
    }
    Prices {
        currency: form.text(root.get("currency")),
        per_hour: read_prices(root.get("perHour"), form),
        overrides,
    }
}

fn read_prices(map: Field<'_>, form: &mut Form<'_>) -> BTreeMap<String, f64> {
    let mut prices = BTreeMap::new();
    for (resource, field) in form.entries(map) {
        match field
            .number()
            .filter(|price| (0.0..=HIGHEST_PRICE).contains(price))
        {
            Some(price) => _ = prices.insert(resource.to_owned(), price),
            None => {
                let name = quote(resource);
                form.refuse(
                    field,
                    format!("the price of {name} must be a number from 0 to 1e12"),
                );
            }
        }
    }
    prices
}
