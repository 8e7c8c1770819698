//! Completion and hovers in values for KubeRay's `ray-cluster` chart.

use rayward_text::shape::Type;

use super::complete::{fit, offers, value_offer, value_type};
use super::cursor::Cursor;
use super::hover::explain_key;
use super::{Completion, CompletionKind, Completions, Hover, describe};
use crate::Settings;
use crate::kube::Kind;
use crate::schema::{ApiVersion, Schema};
use crate::sources::chart::Version;
use crate::sources::chart::keys::{Key, Section};
use crate::tree::Step;

/// Where a document holds values for the chart.
#[derive(Clone, Copy, Debug)]
pub struct ChartValues<'a> {
    /// The chart's version.
    pub version: Version,
    /// The path to the values: none in a values file, `spec.values` in a HelmRelease.
    pub path: &'a [Step],
}

/// What a path in the values leads to.
enum Target {
    /// A map of the chart's own keys.
    Section(Section),
    /// `disabled` or `enabled`.
    Switch,
    /// What the chart hands on to this path of the RayCluster.
    Field(Vec<Step>),
}

impl ChartValues<'_> {
    /// What may be written at a byte offset of a text. Outside the values that is nothing.
    pub fn complete(&self, text: &str, offset: usize, settings: &Settings) -> Completions {
        let Some(mut cursor) = Cursor::at(text, offset, settings) else {
            return Completions::default();
        };
        let cluster = cluster_schema(settings);
        let items = match self.target(&cursor.path) {
            Some(Target::Section(section)) if cursor.on_key => section
                .keys_in(self.version)
                .filter(|key| !cursor.siblings.contains(&key.name))
                .map(|key| key_offer(key, section, cluster, &cursor))
                .collect(),
            Some(Target::Switch) => [true, false].map(|flag| value_offer(&flag.into())).into(),
            Some(Target::Field(path)) => {
                move_into_cluster(&mut cursor, path, cluster);
                let mut items = offers(text, &cursor);
                // A snippet is filled in from the RayCluster around it, and there is none.
                items.retain(|item| item.kind != CompletionKind::Snippet);
                items
            }
            _ => Vec::new(),
        };
        fit(items, text, &cursor)
    }

    /// Explains the key at a byte offset.
    pub fn hover(&self, text: &str, offset: usize, settings: &Settings) -> Option<Hover> {
        let mut cursor = Cursor::at(text, offset, settings).filter(|cursor| cursor.on_key)?;
        let name = &text[cursor.word.range()];
        let cluster = cluster_schema(settings);
        let explanation = match self.target(&cursor.path)? {
            Target::Section(section) => {
                let key = section.keys_in(self.version).find(|key| key.name == name)?;
                explain(key, section, cluster)
            }
            Target::Switch => return None,
            Target::Field(path) => {
                move_into_cluster(&mut cursor, path, cluster);
                explain_key(&cursor, name)?
            }
        };
        Some(Hover {
            span: cursor.word,
            text: explanation,
        })
    }

    fn target(&self, path: &[Step]) -> Option<Target> {
        let mut section = Section::Root;
        let mut steps = path.strip_prefix(self.path)?;
        while let [first, rest @ ..] = steps {
            let Step::Key(name) = first else {
                return None;
            };
            if let Some(below) = section.below(name) {
                section = below;
                steps = rest;
                continue;
            }
            let key = section.keys_in(self.version).find(|key| name == key.name)?;
            if matches!(key.name, "disabled" | "enabled") {
                return Some(Target::Switch);
            }
            return Some(Target::Field([&key.path(section)?, rest].concat()));
        }
        Some(Target::Section(section))
    }
}

fn cluster_schema(settings: &Settings) -> Option<Schema> {
    let release = settings.release();
    Schema::of(Kind::Cluster, ApiVersion::V1, release)
}

/// Makes the cursor stand at a path of a RayCluster, so that the schema answers for it.
fn move_into_cluster(cursor: &mut Cursor, path: Vec<Step>, cluster: Option<Schema>) {
    cursor.path = path;
    cursor.resource = cluster.map(|schema| (schema, 0));
    cursor.undecided = false;
}

fn key_offer(key: &Key, section: Section, cluster: Option<Schema>, cursor: &Cursor) -> Completion {
    let field = key.path(section).and_then(|path| cluster?.at(&path));
    let form = field.map(|schema| schema.form());
    let is_section = section.below(key.name).is_some();
    let value_type = match &form {
        _ if is_section => Type::Map,
        Some(form) => value_type(form),
        None => Type::Any,
    };
    Completion {
        label: key.name.into(),
        insert: cursor.key_to_insert(key.name, value_type),
        detail: form
            .map(|form| form.describe().replace('`', ""))
            .unwrap_or_default(),
        doc: explain(key, section, cluster),
        kind: CompletionKind::Field,
    }
}

/// What the chart does with a key, and then what its field means.
fn explain(key: &Key, section: Section, cluster: Option<Schema>) -> String {
    let of_field = key.path(section).and_then(|path| {
        let (Step::Key(name), above) = path.split_last()? else {
            return None;
        };
        let parent = cluster?.at(above)?;
        Some(describe::field(parent, parent.field(name)?))
    });
    match of_field {
        Some(of_field) if key.about.is_empty() => of_field,
        Some(of_field) => format!("{}\n\n{of_field}", key.about),
        None => key.about.to_owned(),
    }
}
