//! A session together with the core's analysis of it.

use std::cell::OnceCell;
use std::rc::Rc;

use rayward_core::analysis::{ChartOptions, InputText, Item, summarise_cluster};
use rayward_core::finding::Severity;
use rayward_core::launcher;
use rayward_core::plan::{At, Input, Inputs, ParseCache, Plan, plan};
use rayward_core::report::{Diagnostic, FixTrial, Fixes};
use rayward_core::sources::{Source, kustomization};
use rayward_core::standalone::{Cluster, Form, Given, Standalone};
use rayward_core::tree::Field;
use rayward_core::yaml::NOT_A_MANIFEST;

use super::Resource;
use super::admission::SeenAlone;
use super::effects::{Effects, effects};
use super::trace::line_span;
use crate::session::{Doc, Session};

/// All but the manifest's findings is only worked out when something shows it.
#[derive(Debug)]
pub struct Checked {
    pub session: Rc<Session>,
    pub manifest: Standalone,
    /// Those in the manifest come first.
    pub diagnostics: Vec<Diagnostic>,
    /// What the Cluster document holds, or why it cannot be read.
    cluster: Option<Result<Rc<Cluster>, String>>,
    running: Rc<OnceCell<Standalone>>,
    pub(super) running_alone: Rc<OnceCell<SeenAlone>>,
    pub(super) parse_cache: Rc<ParseCache>,
    effects: OnceCell<Effects>,
    /// At the minimum, the desired and the maximum size.
    plans: [OnceCell<Plan>; 3],
    fix_trial: OnceCell<FixTrial>,
}

/// The object and the group or node type that the tabs are about, each by its index.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Choice {
    pub item: usize,
    pub group: usize,
}

/// Components redraw for each new analysis, rather than compare two.
impl PartialEq for Checked {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self, other)
    }
}

impl Checked {
    /// What an edit has left alone is taken from the `earlier` check.
    pub fn new(session: Rc<Session>, earlier: Option<&Self>) -> Self {
        let parse_cache = earlier.map(|earlier| earlier.parse_cache.clone());
        let has_same = |earlier: &&Self, doc| earlier.session.shared(doc) == session.shared(doc);
        let earlier = earlier.filter(|earlier| has_same(earlier, Doc::Cluster));
        let cluster = match earlier {
            Some(earlier) => earlier.cluster.clone(),
            None => read_cluster(&session),
        };
        let earlier = earlier.filter(|earlier| {
            has_same(earlier, Doc::Running)
                && earlier.session.without_documents() == session.without_documents()
        });
        let running = earlier.map(|earlier| earlier.running.clone());
        let manifest = check(&session, Doc::Manifest, cluster.as_ref());
        // The manifest may show the operator, whose settings then hold for both.
        let earlier = earlier.filter(|earlier| earlier.manifest.settings == manifest.settings);
        let running_alone = earlier.map(|earlier| earlier.running_alone.clone());
        Self {
            session,
            diagnostics: manifest.diagnostics(),
            manifest,
            cluster,
            running: running.unwrap_or_default(),
            running_alone: running_alone.unwrap_or_default(),
            parse_cache: parse_cache.unwrap_or_default(),
            effects: OnceCell::new(),
            plans: Default::default(),
            fix_trial: OnceCell::new(),
        }
    }

    pub fn text(&self) -> &str {
        self.session.text(Doc::Manifest)
    }

    /// The check of what runs.
    pub fn running(&self) -> &Standalone {
        self.running
            .get_or_init(|| check(&self.session, Doc::Running, self.cluster.as_ref()))
    }

    /// What applying the manifest does to what runs. `now` is in seconds since 1970.
    pub fn effects(&self, now: i64) -> &Effects {
        self.effects.get_or_init(|| effects(self, now))
    }

    /// The check of the manifest or of what runs. The other documents have none.
    pub fn of(&self, doc: Doc) -> Option<&Standalone> {
        match doc {
            Doc::Manifest => Some(&self.manifest),
            Doc::Running => Some(self.running()),
            _ => None,
        }
    }

    /// Why the check had to do without the Cluster document.
    pub fn cluster_fault(&self) -> Option<&str> {
        self.cluster.as_ref()?.as_ref().err().map(String::as_str)
    }

    /// Whether the manifest has neither a Ray resource nor a fault.
    pub fn is_empty(&self) -> bool {
        self.manifest.items().next().is_none()
    }

    /// Whether the manifest has no object, so that it may be values which were not known for such.
    pub fn may_be_values(&self) -> bool {
        let written = &self.manifest.written;
        let has_keys = (written.trees().iter()).any(|tree| !tree.root.entries().is_empty());
        let lacks_kind = (self.diagnostics.iter()).any(|it| it.rule == NOT_A_MANIFEST.name);
        lacks_kind && has_keys && !has_objects(written)
    }

    /// Whether the check or the plan has a finding of a rule.
    pub fn reports(&self, rule: &str) -> bool {
        let mut findings = self.diagnostics.iter().chain(&self.plan().findings);
        findings.any(|finding| finding.rule == rule)
    }

    pub fn has_fixes(&self) -> bool {
        self.diagnostics
            .iter()
            .any(|diagnostic| diagnostic.fix.is_some())
    }

    /// How many repairs `--fix` would make. That takes several checks.
    pub fn fix_trial(&self) -> FixTrial {
        if let Some(known) = self.known_fix_trial() {
            return known;
        }
        *self.fix_trial.get_or_init(|| FixTrial::Made {
            safe: self.manifest.fixed(Fixes::Safe).applied,
            all: self.manifest.fixed(Fixes::All).applied,
        })
    }

    /// The same, if it needs no further check.
    pub fn known_fix_trial(&self) -> Option<FixTrial> {
        if !self.has_fixes() {
            return Some(FixTrial::Made { safe: 0, all: 0 });
        }
        // The CLI does not try the fixes of made texts either.
        if self.text().len() > FixTrial::MOST_BYTES || self.manifest.has_made_parts() {
            return Some(FixTrial::TooLarge);
        }
        self.fix_trial.get().copied()
    }

    /// A document as an input of the plan, unless it is empty.
    pub fn side_input(&self, doc: Doc) -> Option<Input<'_>> {
        Some(Input {
            name: doc.file_name(),
            text: self.session.get(doc)?,
        })
    }

    pub fn plan(&self) -> &Plan {
        self.plan_at(At::Desired)
    }

    pub fn plan_at(&self, at: At) -> &Plan {
        self.plans[at as usize].get_or_init(|| {
            let cluster = self.side_input(Doc::Cluster);
            let inputs = Inputs {
                queues: self.side_input(Doc::Queues),
                demands: self.side_input(Doc::Demands),
                cluster: cluster.as_slice(),
                at,
                cache: Some(&self.parse_cache),
                ..Inputs::default()
            };
            let analyses = self.manifest.parts.iter().map(|part| &part.analysis);
            plan(analyses, &inputs, &self.manifest.settings)
        })
    }

    /// The findings in one of the plan's documents.
    pub fn plan_findings(&self, doc: Doc) -> impl Iterator<Item = &Diagnostic> {
        self.plan()
            .findings
            .iter()
            .filter(move |diagnostic| diagnostic.file == doc.file_name())
    }

    pub fn count(&self, severity: Severity) -> usize {
        self.diagnostics
            .iter()
            .filter(|diagnostic| diagnostic.severity == severity)
            .count()
    }

    /// Whether an error keeps an object from being drawn, as happens all the time while typing.
    pub fn is_broken(&self) -> bool {
        let has_error = |item: &Item| {
            item.findings
                .iter()
                .any(|finding| finding.severity == Severity::Error)
        };
        let mut items = self.manifest.items();
        items.any(|(_, item)| !is_rendered(item) && has_error(item)) && !self.may_be_values()
    }

    /// The objects that were rendered, with their indices.
    pub fn rendered(&self) -> impl Iterator<Item = (usize, Resource<'_>)> {
        let items = self.manifest.items();
        items
            .map(|(source, item)| Resource { source, item })
            .enumerate()
            .filter(|(_, resource)| is_rendered(resource.item))
    }

    /// The chosen object, or the first one if that is gone, and the choice held within what there
    /// is.
    pub fn chosen(&self, choice: Choice) -> Option<(Choice, Resource<'_>)> {
        let (index, resource) = self
            .rendered()
            .find(|(index, _)| *index == choice.item)
            .or(self.rendered().next())?;
        let last_group = groups(resource.item).count().saturating_sub(1);
        let group = choice.group.min(last_group);
        Some((Choice { item: index, group }, resource))
    }

    /// Whether the chosen object is a file for `ray up`.
    pub fn is_about_machines(&self, choice: Choice) -> bool {
        self.chosen(choice)
            .is_some_and(|(_, resource)| resource.item.vm_cluster.is_some())
    }

    /// The object and group whose text a line is in.
    pub fn choice_at(&self, line: usize) -> Option<Choice> {
        let line = line_span(self.text(), line)?;
        let (index, resource) = self.rendered().find(|(_, resource)| resource.is_on(line))?;
        let group = groups(resource.item)
            .position(|group| group.node().is_some_and(|node| resource.has_on(node, line)));
        Some(Choice {
            item: index,
            group: group.unwrap_or_default(),
        })
    }
}

fn read_cluster(session: &Session) -> Option<Result<Rc<Cluster>, String>> {
    let name = Doc::Cluster.file_name();
    let text = session
        .get(Doc::Cluster)
        .filter(|text| !text.trim().is_empty())?;
    let input = InputText {
        name,
        text,
        is_found: false,
    };
    Some(summarise_cluster(input).map(|index| {
        let source = Source::written(name, text);
        Rc::new(Cluster { source, index })
    }))
}

fn check(session: &Session, doc: Doc, cluster: Option<&Result<Rc<Cluster>, String>>) -> Standalone {
    let details = session.details(doc);
    // Only for a kustomization does the name of its file tell what a text is.
    let name = details
        .file_name
        .as_deref()
        .filter(|name| kustomization::FILE_NAMES.contains(name));
    let written = Source::written(name.unwrap_or(doc.file_name()), session.text(doc));
    let given = Given {
        settings: session.settings.clone(),
        cluster: cluster.and_then(|cluster| cluster.clone().ok()),
        chart: ChartOptions {
            // The version stays chosen when a manifest is pasted over the values.
            version: details.chart_version.filter(|_| !has_objects(&written)),
            release_name: session.release_name.clone(),
        },
    };
    let mut checked = Standalone::new(written, given);
    // A file with nothing in it is a fault, but an empty editor is only a start.
    if session.text(doc).trim().is_empty() {
        checked.parts.clear();
        checked.form = Form::Manifests;
    }
    checked
}

/// Whether a text has a Kubernetes object, or is a file for `ray up`.
fn has_objects(source: &Source) -> bool {
    source.trees().iter().any(|tree| {
        let has = |key| tree.root.get(key).is_some();
        has("kind") || has("apiVersion") || launcher::recognise(&tree.root)
    })
}

fn is_rendered(item: &Item) -> bool {
    item.workload.is_some() || item.vm_cluster.is_some()
}

/// The specs of an object's groups or node types.
fn groups(item: &Item) -> impl Iterator<Item = Field<'_>> {
    let pods = item
        .workload
        .iter()
        .flat_map(|workload| &workload.groups)
        .map(|group| group.spec.field());
    let machines = item
        .vm_cluster
        .iter()
        .flat_map(|cluster| cluster.launches.iter().map(|launch| cluster.spec(launch)));
    pods.chain(machines)
}
