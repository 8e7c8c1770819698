//! A YAML document inside a string of the manifest, and findings that point into it.

use std::cell::OnceCell;

use rayward_base::finding::{Finding, Fix, Focus, Locate, Patch, Report, Rule, Severity, quote};
use rayward_base::tree::{Field, Lines, Node, Place, Span};
use rayward_kuberay::render::Workload;
use rayward_text::edit::Editor;
use rayward_text::yaml;
use rayward_text::yaml::template::{FILL_IT_IN, UNRENDERED_PLACEHOLDER};

pub(super) struct Document<'a> {
    /// The string.
    pub source: Field<'a>,
    /// Its tree, whose places count from the start of the string.
    pub root: &'a Node,
    duplicates: &'a [Place],
    comments: OnceCell<Vec<Span>>,
}

impl<'a> Document<'a> {
    /// A job's runtime environment or a service's Serve config, if the string is there and is YAML.
    pub fn of(workload: &'a Workload) -> Option<Self> {
        let (source, Ok(document)) = workload.embedded()? else {
            return None;
        };
        Some(Self {
            source,
            root: &document.root,
            duplicates: &document.duplicates,
            comments: OnceCell::new(),
        })
    }

    /// Adds a finding at a field of the document.
    pub fn add<'r>(
        &self,
        report: &'r mut Report,
        rule: &'static Rule,
        at: impl Locate,
        message: impl Into<String>,
    ) -> &'r mut Finding {
        report
            .add(rule, self.source, message)
            .focus(yaml::within(at))
    }

    /// Reports each key that a map has twice.
    pub fn repeated_keys(&self, report: &mut Report, rule: &'static Rule) {
        for place in self.duplicates {
            let key = place
                .last_key()
                .filter(|key| is_name(key))
                .map_or("this key".to_owned(), quote);
            report
                .add(
                    rule,
                    self.source,
                    format!("{key} is set twice, and Ray gets only the last value"),
                )
                .focus(yaml::key_within(place))
                .help("keep one, with everything that you need from both");
        }
    }

    /// Replaces the value of a field, unless an alias shares it.
    pub fn replace(&self, field: Field<'_>, text: String) -> Option<Patch> {
        let written = field.place().written().filter(|written| !written.shared)?;
        Some(Patch::Within(
            self.source.place(),
            written.value.range(),
            text,
        ))
    }

    /// Reports a value that Ray cannot use because of a placeholder in it.
    pub fn unfilled_placeholder<'r>(
        &self,
        report: &'r mut Report,
        at: Field<'_>,
    ) -> &'r mut Finding {
        let message = "this placeholder was never filled in, and Ray cannot use it as it stands";
        self.add(report, &UNRENDERED_PLACEHOLDER, at, message)
            .at_most(Severity::Warning)
            .help(FILL_IT_IN)
    }

    /// Puts quotes around a number or a boolean. They go in one by one, so that no edit holds the
    /// value.
    pub fn quote(&self, value: Field<'_>) -> Option<Fix> {
        if value.number().is_none() && value.bool().is_none() {
            return None;
        }
        // An alias elsewhere may need the value as it is.
        let written = value.place().written().filter(|written| !written.shared)?;
        let quote_at = |at| Patch::Within(self.source.place(), at..at, "\"".into());
        let quotes = [quote_at(written.value.start), quote_at(written.value.end)];
        Some(Fix::safe("Quote the value", quotes))
    }

    /// Gives a key of `map` a new name, unless an alias shares it or Ray would refuse the map.
    pub fn rename(&self, map: Field<'_>, name: &str, new_name: &str) -> Option<Fix> {
        let field = map.get(name);
        let is_shared = field.place().written().is_none_or(|written| written.shared);
        if is_shared || !has_room_for(map, new_name) {
            return None;
        }
        let Focus::Within(range) = yaml::key_within(field) else {
            return None;
        };
        // Even a sure spelling is a guess: it puts a setting to use that the application has
        // always run without.
        let rename = Patch::Within(self.source.place(), range, new_name.into());
        Some(Fix::guess(format!("Rename to `{new_name}`"), [rename]))
    }

    /// Moves an entry to another place, unless Ray would refuse the map there.
    pub fn move_entry(&self, entry: Field<'_>, to: Place) -> Option<Fix> {
        /// Each move reads the whole string, and a string may have as many faults as lines.
        const LONGEST_STRING: usize = 64 * 1024;

        let text = self.source.text();
        let (home, is_there) = self.root.nearest(to.parent()?);
        if text.len() > LONGEST_STRING || (is_there && !has_room_for(home.field(), to.last_key()?))
        {
            return None;
        }
        let comments = self.comments.get_or_init(|| {
            let first = yaml::read(text).into_iter().next();
            first.map(|document| document.comments).unwrap_or_default()
        });
        let from = entry.place();
        let inside = Fix::guess("Move it there", [Patch::Move { from, to }]);
        let splices = Editor::new(&Lines::new(text))
            .edits(self.root, comments, &inside)?
            .splices;
        let patches = splices
            .into_iter()
            .map(|splice| Patch::Within(self.source.place(), splice.span.range(), splice.text));
        Some(Fix::guess(inside.title, patches))
    }
}

/// Whether a map has neither this key nor one that excludes it.
fn has_room_for(map: Field<'_>, key: &str) -> bool {
    let is_taken = map.entries().any(|(name, _)| name == key);
    let groups = EXCLUSIVE.iter().filter(|rivals| rivals.contains(&key));
    let mut rivals = groups.flat_map(|rivals| rivals.iter());
    !is_taken && !rivals.any(|rival| map.get(rival).is_set())
}

/// Keys of which Ray takes only one in a map.
const EXCLUSIVE: [&[&str]; 4] = [
    &["autoscaling_config", "num_replicas"],
    &["bundle_per_worker", "bundles"],
    &["conda", "pip", "uv"],
    &["max_replicas_per_node", "placement_group_bundles"],
];

/// Whether a key is only a name, and so can be quoted. YAML also makes a key of all of
/// `TOKEN=secret`.
pub(super) fn is_name(key: &str) -> bool {
    key.chars()
        .all(|c| c.is_ascii_alphanumeric() || "_-".contains(c))
}
