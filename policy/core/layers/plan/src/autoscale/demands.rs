//! Reads the list of demands.

use std::collections::{BTreeMap, HashSet};

use rayward_base::finding::quote;
use rayward_base::kube::ray_label;
use rayward_base::tree::{Field, Style};
use rayward_kuberay::model::{View, views};
use rayward_ray::serve::SMALLEST_AMOUNT;

use super::selector::{Condition, Selector};
use crate::input::{Form, SideText};
use crate::rules::{INVALID_DEMANDS, SELECTOR_VALUE_NEVER_MATCHES};
use crate::table::{Table, ids};

ids! {
    /// A demand, in the order of the file.
    DemandId,
}

views! {
    /// The file.
    File { demands: "demands" }

    /// One of its items.
    Entry {
        name: "name",
        count: "count",
        resources: "resources",
        selector: "labelSelector",
        fallback: "fallback",
    }
}

/// A number of equal requests.
#[derive(Clone, Debug)]
pub(super) struct Demand {
    pub name: String,
    pub count: i64,
    pub resources: BTreeMap<String, f64>,
    /// The label selector, which may be empty, and then each fallback.
    selectors: Vec<Selector>,
}

impl Demand {
    /// The selectors that reach the autoscaler. A lone empty one does not.
    pub fn selectors(&self) -> &[Selector] {
        match self.selectors.as_slice() {
            [only] if only.conditions.is_empty() => &[],
            all => all,
        }
    }

    pub fn has_fallback(&self) -> bool {
        self.selectors.len() > 1
    }

    pub fn without_fallback(&self) -> Self {
        Self {
            selectors: self.selectors[..1].to_vec(),
            ..self.clone()
        }
    }
}

/// The demands, unless the text has an error.
pub(super) fn read(text: &SideText<'_>) -> Option<Table<DemandId, Demand>> {
    let mut demands = Table::default();
    let mut names = HashSet::new();
    let is_sound = text.read(&INVALID_DEMANDS, |root, form| {
        let listed = File::over(root).demands();
        if listed.is_absent() {
            let help = "write `demands:`, and under it items such as `- {name: train, count: 8, \
                        resources: {GPU: 1}}`";
            form.refuse(root, "there is no list of `demands` here")
                .help(help);
            return;
        }
        form.allow_only(root, &["demands"]);
        for entry in form.items(listed).into_iter().map(Entry::over) {
            let demand = read_demand(entry, demands.len(), form);
            if !names.insert(demand.name.clone()) {
                form.refuse(
                    entry.name(),
                    format!("an earlier demand is also named {}", quote(&demand.name)),
                );
            }
            demands.push(demand);
        }
    });
    is_sound.then_some(demands)
}

fn read_demand(entry: Entry<'_>, position: usize, form: &mut Form<'_>) -> Demand {
    form.allow_only(
        *entry,
        &["name", "count", "resources", "labelSelector", "fallback"],
    );
    let resources = read_resources(entry.resources(), form);
    let mut selectors = vec![read_selector(entry.selector(), form)];
    for fallback in form.items(entry.fallback()) {
        selectors.push(read_selector(fallback, form));
    }
    let name = form.text(entry.name());
    Demand {
        name: name.unwrap_or_else(|| format!("demand-{}", position + 1)),
        count: form.count(entry.count()).unwrap_or(1),
        resources,
        selectors,
    }
}

fn read_resources(map: Field<'_>, form: &mut Form<'_>) -> BTreeMap<String, f64> {
    let is_valid =
        |amount: &f64| amount.is_finite() && (*amount == 0.0 || *amount >= SMALLEST_AMOUNT);
    let what = "0 or a plain number from 0.0001 up, with memory in bytes";
    let mut resources = BTreeMap::new();
    for (name, field) in form.entries(map) {
        let amount = form.expect(field, what, |node| node.field().number().filter(is_valid));
        if let Some(amount) = amount {
            resources.insert(name.to_owned(), amount);
        }
    }
    resources
}

fn read_selector(map: Field<'_>, form: &mut Form<'_>) -> Selector {
    let mut conditions = Vec::new();
    for (key, value) in form.entries(map) {
        conditions.extend(read_condition(key, value, form));
    }
    Selector { conditions }
}

fn read_condition(key: &str, value: Field<'_>, form: &mut Form<'_>) -> Option<Condition> {
    if !ray_label::is_key(key) {
        form.refuse(
            value,
            format!("Ray refuses {} as the key of a label", quote(key)),
        )
        .on_key();
        return None;
    }
    // `market: !spot` is a YAML tag on an empty value, whereas `market: ""` is meant as it stands.
    let spelling = value.place().written();
    let is_unquoted = spelling.is_some_and(|spelling| spelling.style == Style::Plain);
    let is_bare_tag = value.str() == Some("") && is_unquoted;
    if value.is_absent() || is_bare_tag {
        form.refuse(
            value,
            format!("the selector has no value for {}", quote(key)),
        )
        .help("put a value that starts with `!` in quotes, or YAML takes it for a tag");
    }
    let written = form.text(value)?;
    let Some(condition) = Condition::parse(key, &written) else {
        form.refuse(
            value,
            format!("Ray refuses the selector {}", quote(&written)),
        )
        .help("write `value`, `!value`, `in(a,b)` or `!in(a,b)`");
        return None;
    };
    if let Some(impossible) = condition.impossible_value() {
        let message = format!(
            "Ray looks for the value {} as it stands, which no label can have",
            quote(impossible)
        );
        form.report
            .add(&SELECTOR_VALUE_NEVER_MATCHES, value, message)
            .help("write `in(a,b)`, without blanks");
    }
    Some(condition)
}
