//! The last step, and the one place where findings are merged, graded and silenced.

use std::cell::RefCell;
use std::cmp::Reverse;
use std::rc::Rc;

use rayward_index::{Index, Questions};
use rayward_sources::{Source, Tree};

use super::check::Outcome;
use super::read::{Entry, Sort};
use super::traced::{self, Traced};
use super::{Analysis, Content, Input, Item, Surroundings, argo, owned, pasted, secret_keys};
use crate::finding::{Finding, Report, Severity, count};
use crate::rules::limits::is_guard_rail;
use crate::yaml::TOO_LARGE;
use crate::yaml::limits::{FINDINGS, FINDINGS_IN_TEXT};
use crate::yaml::template::{UNRENDERED_PLACEHOLDER, UNRENDERED_TEMPLATE};
use crate::{Settings, catalog, ignore};

/// Gathers the items of one input.
pub(super) struct Finish<'a> {
    input: Input<'a>,
    settings: &'a Settings,
    analysis: Analysis,
    /// How many findings one object may have.
    most_findings: usize,
    /// How many more findings the input may have.
    findings_left: usize,
}

impl<'a> Finish<'a> {
    pub fn new(
        input: Input<'a>,
        settings: &'a Settings,
        content: Content,
        most_findings: usize,
    ) -> Self {
        let analysis = Analysis {
            content,
            ..Analysis::default()
        };
        Self {
            input,
            settings,
            analysis,
            most_findings,
            findings_left: FINDINGS_IN_TEXT,
        }
    }

    /// Takes one object, with what depends on that object alone.
    pub fn add(&mut self, entry: Entry, outcome: Outcome) {
        let Outcome {
            workload,
            ray_cache,
            vm_cluster,
            mut findings,
        } = outcome;
        if entry.sort == Sort::Other && findings.is_empty() {
            self.analysis.skipped += 1;
            return;
        }
        let Entry {
            document,
            object,
            position,
            ..
        } = entry;

        // Merge.
        pasted::blame(&object, &mut findings);
        findings.iter_mut().for_each(secret_keys::hide);
        findings.retain(|finding| !argo::fills_in(finding));
        let is_error = |finding: &&Finding| {
            finding.severity == Severity::Error && !is_guard_rail(finding.rule)
        };
        let errors = findings.iter().filter(is_error).take(FINDINGS);
        let errors = errors.cloned().collect();
        let mut of_annotation = Report::default();
        let ignored = ignore::annotated(&object, catalog::find, &mut of_annotation);
        findings.splice(..0, of_annotation.finish());

        // Grade.
        let findings = findings
            .into_iter()
            .filter_map(|finding| self.settings.grade(finding));

        // Silence. Admission lets no object silence a guard rail, so a check in CI must not either.
        let (silenced, mut findings): (_, Vec<_>) = findings.partition(|finding| {
            ignored.contains(finding.rule.name) && !is_guard_rail(finding.rule)
        });
        if let Input::Text(_) = self.input {
            let rails: Vec<_> = findings
                .extract_if(.., |finding| is_guard_rail(finding.rule))
                .collect();
            document.ignores.silence(&document.root, &mut findings);
            findings.extend(rails);
        }

        let mut item = Item {
            document: document.index,
            source: document.template.clone(),
            root: document.root.clone(),
            comments: document.comments.clone(),
            object,
            workload,
            ray_cache,
            vm_cluster,
            findings,
            silenced,
            errors,
            traces: Vec::new(),
            position,
        };
        // Admission must see every error, since any of them may be the new one. It has its own
        // limit on size.
        if self.input.text().is_some() {
            self.limit_findings(&mut item);
        }
        self.analysis.items.push(item);
    }

    /// Does what depends on all objects of the input.
    pub fn end(
        mut self,
        surroundings: Surroundings<'_>,
        mut index: Index,
        questions: RefCell<Questions>,
    ) -> Analysis {
        owned::record_faults(&self.analysis.items, &mut index);
        owned::drop_repeats(
            &mut self.analysis.items,
            surroundings.neighbours(self.input, &index, &questions),
        );
        if self
            .analysis
            .findings()
            .any(|finding| finding.is(&UNRENDERED_TEMPLATE))
        {
            self.allow_for_rendering();
        }
        if matches!(self.input, Input::Text(text) if text.is_found) {
            self.allow_for_placeholders();
        }
        if let Input::Made(source) = self.input {
            self.trace(source);
        }
        Analysis {
            index,
            questions: questions.into_inner(),
            ..self.analysis
        }
    }

    /// Adds the faults that were met in making a text, finds the written line of each finding, and
    /// drops those that a comment there ignores.
    fn trace(&mut self, source: &Rc<Source>) {
        let items = &mut self.analysis.items;
        for item in items.iter_mut() {
            let tree = Tree {
                document: item.document,
                root: item.root.clone(),
                comments: item.comments.clone(),
            };
            for finding in std::mem::take(&mut item.findings) {
                let traced = Traced::in_document(&finding, source, &tree);
                keep_unless_ignored(item, finding, traced);
            }
        }
        for (spot, fault) in &source.faults {
            let Some(fault) = self.settings.grade(fault.clone()) else {
                continue;
            };
            if items.is_empty() {
                items.push(Item::default());
                self.analysis.content = Content::Ray;
            }
            let traced = Traced::new(&fault, source, spot.clone());
            keep_unless_ignored(&mut items[0], fault, traced);
        }
        for item in items {
            traced::merge_repeats(item);
            for (finding, traced) in item.findings.iter_mut().zip(&mut item.traces) {
                let reason = source.excuse_for(finding, &traced.trail);
                if reason.is_some() {
                    finding.doubt(reason);
                    if let Some(fix) = &mut traced.fix {
                        fix.safe = false;
                    }
                }
            }
        }
    }

    /// Keeps the gravest findings up to the limits, and says how many more there are.
    fn limit_findings(&mut self, item: &mut Item) {
        let most = self.most_findings.min(self.findings_left);
        if item.findings.len() > most.max(1) {
            item.findings
                .sort_by_key(|finding| Reverse(finding.severity));
            let rest = item.findings.split_off(most);
            item.findings.shrink_to(most + 1);
            let message = format!(
                "this object has {} too many to show",
                count(rest.len(), "finding")
            );
            let mut report = Report::default();
            report
                .add(&TOO_LARGE, &item.object, message)
                .help("mend those that are shown, then check again")
                .at_most(rest[0].severity);
            item.findings.extend(report.finish());
        }
        self.findings_left = self.findings_left.saturating_sub(item.findings.len());
    }

    /// A file that was only found and has `{{ x }}` is some tool's template, which one warning says.
    fn allow_for_placeholders(&mut self) {
        let mut is_said = false;
        for item in &mut self.analysis.items {
            item.findings.retain_mut(|finding| {
                if !finding.is(&UNRENDERED_PLACEHOLDER) {
                    return true;
                }
                finding.at_most(Severity::Warning);
                !std::mem::replace(&mut is_said, true)
            });
        }
    }

    /// For a text of which some document is a template.
    fn allow_for_rendering(&mut self) {
        let needs_rendering = |finding: &Finding| {
            finding.is(&UNRENDERED_TEMPLATE) || finding.is(&UNRENDERED_PLACEHOLDER)
        };
        let items = &mut self.analysis.items;
        // A document of a template can be valid YAML by chance, as one with only
        // `name: "{{ .Release.Name }}"` is. If each Ray resource is like that, there is nothing to
        // check until the text is rendered.
        if self.analysis.content == Content::Ray
            && items
                .iter()
                .all(|item| item.findings.iter().any(needs_rendering))
        {
            self.analysis.content = Content::Template;
        }
        if matches!(self.input, Input::Text(text) if text.is_found) {
            for finding in items.iter_mut().flat_map(|item| &mut item.findings) {
                if needs_rendering(finding) {
                    finding.at_most(Severity::Warning);
                }
            }
        }
    }
}

fn keep_unless_ignored(item: &mut Item, mut finding: Finding, traced: Traced) {
    finding.doubt(traced.trail.doubt);
    if !traced.is_ignored(&finding) {
        item.findings.push(finding);
        item.traces.push(traced);
    }
}
