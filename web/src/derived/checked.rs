//! A session together with the core's analysis of it.

use std::cell::OnceCell;
use std::rc::Rc;

use rayward_core::analysis::{InputText, Item};
use rayward_core::finding::Severity;
use rayward_core::plan::{Input, Inputs, Plan, plan};
use rayward_core::report::{Diagnostic, FixTrial, Fixed, Fixes, diagnostics, fix_only};
use rayward_core::tree::{Field, Node, Span};
use rayward_core::{Analysis, analyze};

use super::trace::line_span;
use crate::session::{Doc, Session};

#[derive(Debug, Default)]
pub struct Checked {
    pub session: Rc<Session>,
    pub analysis: Analysis,
    pub diagnostics: Vec<Diagnostic>,
    /// The analysis of the old object.
    pub old: Analysis,
    plan: OnceCell<Plan>,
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
    pub fn new(session: Rc<Session>) -> Self {
        let text = session.text(Doc::Manifest);
        // A file with nothing in it is a fault, but an empty editor is only a start.
        let analysis = if text.trim().is_empty() {
            Analysis::default()
        } else {
            analyze(input(&session, Doc::Manifest), &session.settings)
        };
        let diagnostics = diagnostics(&analysis, text, Doc::Manifest.file_name());
        let old = match session.get(Doc::OldObject) {
            Some(_) => analyze(input(&session, Doc::OldObject), &session.settings),
            None => Analysis::default(),
        };
        Self {
            session,
            analysis,
            diagnostics,
            old,
            plan: OnceCell::new(),
            fix_trial: OnceCell::new(),
        }
    }

    pub fn text(&self) -> &str {
        self.session.text(Doc::Manifest)
    }

    /// The manifest, as the pipeline was given it.
    pub fn input(&self) -> InputText<'_> {
        input(&self.session, Doc::Manifest)
    }

    pub fn has_fixes(&self) -> bool {
        self.diagnostics
            .iter()
            .any(|diagnostic| diagnostic.fix.is_some())
    }

    /// The manifest as `--fix` would leave it.
    pub fn fixed(&self, which: Fixes) -> Fixed {
        let settings = &self.session.settings;
        fix_only(self.input(), settings.into(), which, &|_, _| true)
    }

    /// How many repairs `--fix` would make. That takes several checks, so it is only worked out
    /// when something shows it.
    pub fn fix_trial(&self) -> FixTrial {
        *self.fix_trial.get_or_init(|| {
            if !self.has_fixes() {
                return FixTrial::Made { safe: 0, all: 0 };
            }
            if self.text().len() > FixTrial::MOST_BYTES {
                return FixTrial::TooLarge;
            }
            FixTrial::Made {
                safe: self.fixed(Fixes::Safe).applied,
                all: self.fixed(Fixes::All).applied,
            }
        })
    }

    /// The plan, which is only made when something shows it.
    pub fn plan(&self) -> &Plan {
        self.plan.get_or_init(|| {
            let side_input = |doc: Doc| {
                let text = self.session.get(doc)?;
                Some(Input {
                    name: doc.file_name(),
                    text,
                })
            };
            let inputs = Inputs {
                nodes: side_input(Doc::Nodes),
                pods: side_input(Doc::Pods),
                queues: side_input(Doc::Queues),
                demands: side_input(Doc::Demands),
                at: Default::default(),
                cluster: &[],
            };
            plan([&self.analysis], &inputs, &self.session.settings)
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
        self.analysis
            .items
            .iter()
            .any(|item| !is_rendered(item) && has_error(item))
    }

    /// The objects that were rendered, with their indices.
    pub fn rendered(&self) -> impl Iterator<Item = (usize, &Item)> {
        self.analysis
            .items
            .iter()
            .enumerate()
            .filter(|(_, item)| is_rendered(item))
    }

    /// The chosen object, or the first one if that is gone, and the choice held within what there
    /// is.
    pub fn chosen(&self, choice: Choice) -> Option<(Choice, &Item)> {
        let (index, item) = self
            .rendered()
            .find(|(index, _)| *index == choice.item)
            .or(self.rendered().next())?;
        let last_group = groups(item).count().saturating_sub(1);
        let group = choice.group.min(last_group);
        Some((Choice { item: index, group }, item))
    }

    /// Whether the chosen object is a file for `ray up`.
    pub fn is_about_machines(&self, choice: Choice) -> bool {
        self.chosen(choice)
            .is_some_and(|(_, item)| item.vm_cluster.is_some())
    }

    /// The object and group whose text a line is in.
    pub fn choice_at(&self, line: usize) -> Option<Choice> {
        let line = line_span(self.text(), line)?;
        let (index, item) = self
            .rendered()
            .find(|(_, item)| touches(&item.object, line))?;
        let group =
            groups(item).position(|group| group.node().is_some_and(|node| touches(node, line)));
        Some(Choice {
            item: index,
            group: group.unwrap_or_default(),
        })
    }
}

/// A document under the name that its findings are shown with. Under another name, a related place
/// in a second object would count as being in another file.
fn input(session: &Session, doc: Doc) -> InputText<'_> {
    InputText {
        name: doc.file_name(),
        text: session.text(doc),
        ..InputText::default()
    }
}

/// Whether any of a node's text is on a line.
fn touches(node: &Node, line: Span) -> bool {
    let Some(written) = node.origin.place.written() else {
        return false;
    };
    written.value.start < line.end && line.start <= written.value.end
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
