//! What the edit changes in the hourly cost, by the user's price list.

use std::collections::BTreeMap;

use serde::Serialize;

use super::Checked;
use crate::Settings;
use crate::finding::list;
use crate::plan::{self, Cost, Fleet, Input, Inputs, money};

/// The cost of all compared resources, and of each whose cost changes.
#[derive(Debug, Serialize)]
pub struct Costs {
    #[serde(skip_serializing_if = "Option::is_none")]
    currency: Option<String>,
    #[serde(flatten)]
    total: OldAndNew,
    resources: Vec<ResourceCost>,
}

#[derive(Debug, Serialize)]
struct ResourceCost {
    object: String,
    namespace: String,
    #[serde(flatten)]
    cost: OldAndNew,
}

#[derive(Debug, Default, Serialize)]
struct OldAndNew {
    old: Cost,
    new: Cost,
}

impl Costs {
    /// The columns of [`Self::rows`].
    pub const HEADINGS: [&str; 4] = ["Resource", "At minimum", "As desired", "At maximum"];

    /// Prices both sides. The error is the first fault of the list, with its line.
    pub fn new(
        prices: Input<'_>,
        old: &[Checked<'_>],
        new: &[Checked<'_>],
    ) -> Result<Self, String> {
        let old = priced(old, prices)?;
        let new = priced(new, prices)?;
        let mut by_resource = BTreeMap::<_, OldAndNew>::new();
        for (fleet, is_new) in [(&old, false), (&new, true)] {
            for member in &fleet.workloads {
                let key = (member.namespace.clone(), member.object.clone());
                let both = by_resource.entry(key).or_default();
                let side = if is_new { &mut both.new } else { &mut both.old };
                side.add(&member.cost.clone().unwrap_or_default());
            }
        }
        by_resource.retain(|_, both| both.old != both.new);
        let resources = by_resource
            .into_iter()
            .map(|((namespace, object), cost)| ResourceCost {
                object,
                namespace,
                cost,
            });
        Ok(Self {
            currency: new.currency,
            total: OldAndNew {
                old: old.total.cost.unwrap_or_default(),
                new: new.total.cost.unwrap_or_default(),
            },
            resources: resources.collect(),
        })
    }

    /// What the figures are.
    pub fn title(&self) -> String {
        match &self.currency {
            Some(currency) => format!("Cost in {currency} per hour"),
            None => "Cost per hour".to_owned(),
        }
    }

    /// The sum, and then each resource, under [`Self::HEADINGS`].
    pub fn rows(&self) -> Vec<Vec<String>> {
        let mut rows = vec![self.total.row("all compared".to_owned())];
        for resource in &self.resources {
            let name = format!("{} in {}", resource.object, resource.namespace);
            rows.push(resource.cost.row(name));
        }
        rows
    }

    /// The sentence about what the figures leave out, if they do.
    pub fn gap(&self) -> Option<String> {
        let unpriced = &self.total.old.unpriced | &self.total.new.unpriced;
        let resources = list(&unpriced, "or");
        let sentence = format!("There is no price for {resources}, so that is left out.");
        (!unpriced.is_empty()).then_some(sentence)
    }
}

impl OldAndNew {
    fn row(&self, name: String) -> Vec<String> {
        let Self { old, new } = self;
        vec![
            name,
            change(Some(old.min), Some(new.min)),
            change(Some(old.desired), Some(new.desired)),
            change(old.max, new.max),
        ]
    }
}

/// `1.00 to 1.50 (+0.50)`, or one amount if it stays.
fn change(old: Option<f64>, new: Option<f64>) -> String {
    if old == new {
        return money(new);
    }
    let mut text = format!("{} to {}", money(old), money(new));
    if let Some((old, new)) = old.zip(new) {
        let sign = if new > old { "+" } else { "" };
        text += &format!(" ({sign}{})", money(Some(new - old)));
    }
    text
}

fn priced(texts: &[Checked<'_>], prices: Input<'_>) -> Result<Fleet, String> {
    let inputs = Inputs {
        prices: Some(prices),
        ..Inputs::default()
    };
    let analyses = texts.iter().map(|text| text.analysis);
    let plan = plan::plan(analyses, &inputs, &Settings::default());
    match plan.findings.iter().find(|it| it.file == prices.name) {
        Some(fault) => Err(format!(
            "{}:{}: {}",
            fault.file, fault.region.line, fault.message
        )),
        None => Ok(plan.fleet),
    }
}
