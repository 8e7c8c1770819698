//! The few kinds of check that most fields need, and the wording that their findings share.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use foldhash::HashMap;
use rayward_base::finding::{Finding, Fix, Locate, Patch, Report, Rule, list, quote, suggest};
use rayward_base::kube::syntax::Verdict;
use rayward_base::settings::Versions;
use rayward_base::tree::{Field, Place, Text, Value};
use rayward_kuberay::render::Workload;

use super::changes::{Change, FeatureGate};
use super::refusals::{self, Refusal};

/// Collects the faults of one workload's objects.
///
/// KubeRay copies one field of the manifest into many objects, so only the first fault at each
/// place is reported. One pass serves every Kubernetes version: a check that only some of them make
/// runs inside [`Self::since`] or [`Self::before`].
pub(super) struct Faults<'a> {
    pub workload: &'a Workload,
    report: &'a mut Report,
    refusals: Vec<Refusal>,
    /// The index in `refusals` of the fault at each place.
    reported: HashMap<Place, usize>,
    /// Takes the findings at places that have one already, and is never read.
    repeats: Report,
    /// The kind of the object that is being checked.
    kind: Text,
    /// Why that object may never be created.
    doubt: Option<&'static str>,
    /// Those of the cluster's possible versions that make the present check.
    versions: Versions,
    /// The gate with which they would not make it.
    lifted_by: Option<FeatureGate>,
}

impl<'a> Faults<'a> {
    pub fn new(workload: &'a Workload, report: &'a mut Report) -> Self {
        Self {
            workload,
            report,
            refusals: Vec::new(),
            reported: HashMap::default(),
            repeats: Report::default(),
            kind: Text::default(),
            doubt: None,
            versions: Versions::possible(workload.target.settings.kubernetes),
            lifted_by: None,
        }
    }

    /// Turns to an object of this kind. Given a `doubt` that it is ever created, its faults are
    /// warnings.
    pub fn begin(&mut self, kind: &str, doubt: Option<&'static str>) {
        self.kind = kind.into();
        self.doubt = doubt;
    }

    /// Runs `check` with one more reason for doubt.
    pub fn doubting(&mut self, reason: Option<&'static str>, check: impl FnOnce(&mut Self)) {
        let before = self.doubt;
        self.doubt = before.or(reason);
        check(self);
        self.doubt = before;
    }

    /// Runs `check` for the versions that have `change`.
    pub fn since(&mut self, change: Change, check: impl FnOnce(&mut Self)) {
        self.only_in(change.versions, check);
    }

    /// Runs `check` for the versions that lack `change`.
    pub fn before(&mut self, change: Change, check: impl FnOnce(&mut Self)) {
        let outer = std::mem::replace(&mut self.lifted_by, change.gate);
        self.only_in(change.versions.complement(), check);
        self.lifted_by = outer;
    }

    fn only_in(&mut self, versions: Versions, check: impl FnOnce(&mut Self)) {
        let outer = self.versions;
        self.versions = outer.intersection(versions);
        if self.versions != Versions::NONE {
            check(self);
        }
        self.versions = outer;
    }

    fn add(&mut self, rule: &'static Rule, place: Place, fault: &str) -> &mut Finding {
        if let Some(&index) = self.reported.get(&place) {
            // Other versions may refuse the same field for another reason.
            let first = &mut self.refusals[index];
            let versions = first.versions.union(self.versions);
            if first.doubt.is_some() == self.doubt.is_some() && versions != first.versions {
                first.versions = versions;
                first.lifted_by = None;
            }
            return self.repeats.add(rule, place, fault);
        }
        self.reported.insert(place.clone(), self.refusals.len());
        self.refusals.push(Refusal {
            finding: self.report.findings_mut().len(),
            kind: self.kind.clone(),
            versions: self.versions,
            doubt: self.doubt,
            lifted_by: self.lifted_by,
        });
        self.report.add(rule, place, fault)
    }

    /// Completes the findings, and returns their places.
    pub fn finish(self) -> Vec<Place> {
        refusals::grade(&self.refusals, self.versions, self.report.findings_mut());
        self.reported.into_keys().collect()
    }

    /// The checks, reporting under `rule`.
    pub fn under(&mut self, rule: &'static Rule) -> Check<'_, 'a> {
        Check { rule, faults: self }
    }
}

/// Checks that report under one rule.
///
/// None reports a poisoned field, which an earlier stage has reported. An absent field passes too,
/// unless the check says that it must be there.
pub(super) struct Check<'f, 'a> {
    rule: &'static Rule,
    pub faults: &'f mut Faults<'a>,
}

impl Check<'_, '_> {
    /// Reports a fault. [`Faults::finish`] adds to its message what Kubernetes will refuse.
    #[cold]
    pub fn refuse(&mut self, at: impl Locate, fault: impl AsRef<str>) -> &mut Finding {
        self.faults.add(self.rule, at.locate(), fault.as_ref())
    }

    /// Runs `check` for the versions that have `change`.
    pub fn since(&mut self, change: Change, check: impl FnOnce(&mut Check)) {
        let rule = self.rule;
        self.faults
            .since(change, |faults| check(&mut faults.under(rule)));
    }

    /// Runs `check` for the versions that lack `change`.
    pub fn before(&mut self, change: Change, check: impl FnOnce(&mut Check)) {
        let rule = self.rule;
        self.faults
            .before(change, |faults| check(&mut faults.under(rule)));
    }

    /// Reports a value that only the versions with `change` allow.
    pub fn refuse_before(&mut self, change: Change, field: Field, help: &str) {
        self.before(change, |check| {
            let fault = format!("{} is not allowed", describe_setting(field));
            check.refuse(field, fault).help(help);
        });
    }

    /// The text or list may not be empty. Returns whether it has something to check further.
    pub fn filled(&mut self, field: Field) -> bool {
        if !is_empty(field) {
            return field.is_set();
        }
        self.refuse_empty(field);
        false
    }

    #[cold]
    fn refuse_empty(&mut self, field: Field) {
        let state = if field.is_set() {
            "empty"
        } else {
            "missing or empty"
        };
        self.refuse(field, format!("{} is {state}", field_name(field)))
            .help("give it a value");
    }

    /// The text must pass `syntax`.
    pub fn syntax(&mut self, field: Field, syntax: impl Fn(&str) -> Verdict) {
        let Some(text) = field.str() else { return };
        let Err(fault) = syntax(text) else { return };
        if text.is_empty() {
            // "Is empty" says more than whatever the syntax finds wrong with an empty text.
            self.filled(field);
        } else {
            let value = describe_value(field, &quote(text));
            self.refuse(field, format!("{value}, which {fault}"));
        }
    }

    /// The text must be there, and pass `syntax`.
    pub fn required(&mut self, field: Field, syntax: impl Fn(&str) -> Verdict) {
        if self.filled(field) {
            self.syntax(field, syntax);
        }
    }

    /// Each text in the list must pass `syntax`.
    pub fn each(&mut self, items: Field, syntax: impl Fn(&str) -> Verdict) {
        for item in items.items() {
            self.syntax(item, &syntax);
        }
    }

    /// The text must be one of `allowed`. Returns whether it is.
    #[inline]
    pub fn one_of(&mut self, field: Field, allowed: &[&str]) -> bool {
        let Some(text) = field.str() else {
            return false;
        };
        if allowed.contains(&text) {
            return true;
        }
        self.refuse_choice(field, text, allowed);
        false
    }

    #[cold]
    fn refuse_choice(&mut self, field: Field, text: &str, allowed: &[&str]) {
        let choices = allowed.iter().copied().filter(|choice| !choice.is_empty());
        let fix = match suggest(text, choices.clone()) {
            Some(near) if field.is_written() => {
                let patch = Patch::Set(field.place(), near.into());
                Some(Fix {
                    // If only the case is wrong, there is no doubt about what was meant.
                    safe: near.eq_ignore_ascii_case(text),
                    ..Fix::guess(format!("Write `{near}`"), [patch])
                })
            }
            _ => None,
        };
        self.refuse(
            field,
            format!(
                "{}, which is not allowed here",
                describe_value(field, &quote(text))
            ),
        )
        .help(format!("write {}", list(choices, "or")))
        .fix(fix);
    }

    /// The number must be in `range`.
    pub fn within(&mut self, field: Field, range: RangeInclusive<i64>) {
        if let Some(number) = field.int().filter(|number| !range.contains(number)) {
            self.refuse_number(field, number, range);
        }
    }

    #[cold]
    fn refuse_number(&mut self, field: Field, number: i64, range: RangeInclusive<i64>) {
        let bounds = match (*range.start(), *range.end()) {
            (least, most) if least == most => least.to_string(),
            (least, i64::MAX) => format!("{least} or more"),
            (least, most) => format!("from {least} to {most}"),
        };
        self.refuse(
            field,
            format!(
                "{}, but must be {bounds}",
                describe_value(field, &number.to_string())
            ),
        );
    }

    /// The number may not be below `least`.
    pub fn at_least(&mut self, field: Field, least: i64) {
        self.within(field, least..=i64::MAX);
    }

    /// No two of `choices` may be set.
    pub fn at_most_one<'n>(&mut self, choices: impl IntoIterator<Item = Field<'n>>) {
        let mut set = choices.into_iter().filter(|choice| choice.is_set());
        if let (Some(first), Some(second)) = (set.next(), set.next()) {
            self.refuse(
                second,
                format!(
                    "{} and {} are both set, but exclude each other",
                    field_name(first),
                    field_name(second)
                ),
            )
            .on_key()
            .related(first, "the other is set here")
            .help("keep one of them");
        }
    }

    /// `parent` must have just one of `choices`.
    pub fn exactly_one(&mut self, parent: Field, choices: &[Field]) {
        if parent.is_set() && choices.iter().all(|choice| choice.is_absent()) {
            let keys = choices
                .iter()
                .map(|choice| choice.place().last_key().unwrap_or_default().to_owned());
            self.refuse(
                parent,
                format!("{} has none of {}", field_name(parent), list(keys, "or")),
            )
            .help("add one of them");
        }
        self.at_most_one(choices.iter().copied());
    }

    /// Reports that `field` is not allowed `when` something holds of `other`.
    pub fn conflict(&mut self, field: Field, other: Field, when: &str) {
        if field.is_set() && !other.is_poisoned() {
            self.refuse(
                field,
                format!("{} is not allowed {when}", describe_setting(field)),
            )
            .related(other, "it depends on this")
            .help("remove it, or change the field that it depends on");
        }
    }

    /// `needed` must be there, because of `cause`.
    pub fn needs(&mut self, cause: Field, needed: Field, what: &str) {
        if is_empty(needed) {
            self.refuse(cause, format!("{} needs {what}", describe_setting(cause)))
                .related(needed, "it belongs here")
                .help(format!("add {what}"));
        }
    }

    /// No two fields may have the same key. Of two that do, the user's is at fault rather than
    /// KubeRay's.
    pub fn distinct<'n, K: Ord>(
        &mut self,
        noun: &str,
        fields: impl IntoIterator<Item = (K, Field<'n>)>,
    ) {
        // A tree is quicker than hashing for the few that there mostly are.
        let mut seen = BTreeMap::new();
        for (key, field) in fields {
            if !field.is_set() || is_empty(field) {
                continue;
            }
            let Some(earlier) = seen.insert(key, field) else {
                continue;
            };
            let (field, other) = if field.is_written() {
                (field, earlier)
            } else {
                (earlier, field)
            };
            let value = field
                .str()
                .map_or_else(|| field.int().unwrap_or_default().to_string(), quote);
            let finding = match other.reason() {
                Some(reason) => {
                    let fault = format!("the {noun} {value} clashes with one that KubeRay adds");
                    self.refuse(field, fault).related(other, reason)
                }
                None => {
                    let fault = format!("the {noun} {value} is used twice");
                    self.refuse(field, fault).related(other, "it is also here")
                }
            };
            finding.help(format!("choose another {noun}, or remove this entry"));
        }
    }

    /// No two fields may have the same text.
    pub fn unique<'n>(&mut self, noun: &str, fields: impl IntoIterator<Item = Field<'n>>) {
        self.distinct(noun, fields.into_iter().map(|field| (field.text(), field)));
    }
}

/// The things of one kind that a Pod declares, by name.
pub(super) struct Declared<'n, T> {
    by_name: BTreeMap<&'n str, T>,
    /// Whether a poisoned value may hide more of them.
    partial: bool,
}

impl<'n, T: Copy> Declared<'n, T> {
    /// The `things` of `list`, each with its name.
    pub fn new(list: Field<'n>, things: impl Iterator<Item = (Field<'n>, T)> + Clone) -> Self {
        let partial = list.is_poisoned() || things.clone().any(|(name, _)| name.is_poisoned());
        Self {
            by_name: things.map(|(name, thing)| (name.text(), thing)).collect(),
            partial,
        }
    }

    pub fn get(&self, name: Field) -> Option<T> {
        self.by_name.get(name.str()?).copied()
    }

    /// `name` must be that of a `noun` in the Pod's list `key`.
    pub fn require(&self, name: Field, noun: &str, key: &str, check: &mut Check) {
        if !check.filled(name) || self.partial || self.get(name).is_some() {
            return;
        }
        let finding = check.refuse(
            name,
            format!("the Pod has no {noun} named {}", quote(name.text())),
        );
        finding.help(format!("declare it under `{key}` in the Pod's spec"));
        if name.is_written()
            && let Some(near) = self.closest_name(name.text())
        {
            finding.help(format!("did you mean {}?", quote(near)));
            finding.fix(Fix::guess(
                format!("Write {}", quote(near)),
                [Patch::Set(name.place(), near.into())],
            ));
        }
    }

    fn closest_name(&self, name: &str) -> Option<&'n str> {
        // Each undeclared name is compared with every declared one, which must stay cheap.
        const MOST_TO_SUGGEST_FROM: usize = 64;
        if self.by_name.len() > MOST_TO_SUGGEST_FROM {
            return None;
        }
        suggest(name, self.by_name.keys().copied())
    }
}

/// Whether Go would see nothing there: no value, or an empty text, list or map.
pub(super) fn is_empty(field: Field) -> bool {
    match field.node().map(|node| &node.value) {
        None | Some(Value::Null | Value::Bool(_)) => true,
        Some(Value::Str(text)) => text.is_empty(),
        Some(Value::List(_) | Value::Map(_)) => !field.has_content(),
        Some(Value::Int(_) | Value::Float(_) | Value::Poisoned) => false,
    }
}

/// What the user calls a field.
pub(super) fn field_name(field: Field) -> String {
    let place = field.place();
    let key = quote(
        place
            .ancestors()
            .find_map(Place::last_key)
            .unwrap_or_default(),
    );
    if place.last_key().is_some() {
        key
    } else {
        format!("an entry of {key}")
    }
}

/// The start of a sentence about a field's value, which KubeRay may have derived from what the user
/// wrote.
fn describe_value(field: Field, value: &str) -> String {
    match field.reason() {
        None => format!("{} is {value}", field_name(field)),
        Some(_) => format!("from {} KubeRay derives {value}", field_name(field)),
    }
}

/// A field with its value, if that is a word or a boolean.
fn describe_setting(field: Field) -> String {
    let value = field
        .str()
        .map(str::to_owned)
        .or(field.bool().map(|flag| flag.to_string()));
    match (field.place().last_key(), value) {
        (Some(key), Some(value)) if field.reason().is_none() => quote(&format!("{key}: {value}")),
        _ => field_name(field),
    }
}
