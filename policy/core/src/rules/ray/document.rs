//! A YAML document inside a string of the manifest, and findings that point into it.

use crate::finding::{Finding, Fix, Focus, Locate, Patch, Report, Rule, quote, suggest};
use crate::render::Workload;
use crate::tree::{Field, Node, Place};
use crate::yaml;

pub(super) struct Document<'a> {
    /// The string.
    pub source: Field<'a>,
    /// Its tree, whose places count from the start of the string.
    pub root: &'a Node,
    duplicates: &'a [Place],
}

impl<'a> Document<'a> {
    /// A job's runtime environment or a service's Serve config, if the string is there and is YAML.
    pub fn of(workload: &'a Workload) -> Option<Self> {
        let (source, Ok(document)) = workload.embedded()? else { return None };
        Some(Self { source, root: &document.root, duplicates: &document.duplicates })
    }

    /// Adds a finding at a field of the document.
    pub fn add<'r>(
        &self,
        report: &'r mut Report,
        rule: &'static Rule,
        at: impl Locate,
        message: impl Into<String>,
    ) -> &'r mut Finding {
        report.add(rule, self.source, message).focus(yaml::within(at))
    }

    /// Reports each key that a map has twice.
    pub fn repeated_keys(&self, report: &mut Report, rule: &'static Rule) {
        for place in self.duplicates {
            let key = quote(place.last_key().unwrap_or_default());
            report
                .add(rule, self.source, format!("{key} is set twice, and Ray gets only the last value"))
                .focus(yaml::key_within(place))
                .help("keep one, with everything that you need from both");
        }
    }

    /// Replaces the value of a field, unless an alias shares it.
    pub fn replace(&self, field: Field<'_>, text: String) -> Option<Patch> {
        let written = field.place().written().filter(|written| !written.shared)?;
        Some(Patch::Within(self.source.place(), written.value.range(), text))
    }

    /// The text of a field's value as it is written.
    pub fn spelling(&self, field: Field<'_>) -> Option<&'a str> {
        self.source.text().get(field.place().written()?.value.range())
    }

    /// Reports a key that Ray ignores, and offers to rename it if a known one is near.
    pub fn unknown_key(&self, report: &mut Report, rule: &'static Rule, key: UnknownKey<'_>) {
        let UnknownKey { map, name, known, renamed } = key;
        let message = format!("Ray does not know the key {} here, and ignores it", quote(name));
        let focus = yaml::key_within(map.get(name));
        let finding = report.add(rule, self.source, message).focus(focus.clone());
        let Some(near) = renamed.or_else(|| suggest(name, known.split(' '))) else {
            finding.help("remove it, or move it to the level where it belongs");
            return;
        };
        finding.help(format!("did you mean `{near}`?"));
        let is_shared = map.get(name).place().written().is_none_or(|written| written.shared);
        if let (Focus::Within(range), true) = (focus, map.get(near).is_absent() && !is_shared) {
            let is_same = name.replace(['-', '_'], "").eq_ignore_ascii_case(&near.replace('_', ""));
            let make = if is_same { Fix::safe } else { Fix::guess };
            finding.fix(make(format!("Rename to `{near}`"), [Patch::Within(self.source.place(), range, near.into())]));
        }
    }
}

/// A key of a map that is not among the `known` ones.
pub(super) struct UnknownKey<'a> {
    pub map: Field<'a>,
    pub name: &'a str,
    /// Words joined by spaces.
    pub known: &'static str,
    /// The key that replaced it.
    pub renamed: Option<&'static str>,
}

/// The keys of `map` that are not `known`. One that starts with `_`, `.` or `x-` is taken to hold anchors.
pub(super) fn unknown_keys<'a>(map: Field<'a>, known: &'static str) -> impl Iterator<Item = UnknownKey<'a>> {
    let is_unknown = move |name: &&str| {
        !known.split(' ').any(|key| key == *name) && !name.starts_with(['_', '.']) && !name.starts_with("x-")
    };
    map.entries().map(|(name, _)| name).filter(is_unknown).map(move |name| {
        let renamed = crate::ray::keys::RENAMED.iter().find(|(old, _)| *old == name).map(|(_, new)| *new);
        UnknownKey { map, name, known, renamed }
    })
}
