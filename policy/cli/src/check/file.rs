//! Checks one file.

use std::collections::BTreeSet;

use anyhow::Result;
use rayward_core::analysis::Content;
use rayward_core::report::{Assumed, Diagnostic, diagnostics};
use rayward_core::{Analysis, analyze};

use super::repair::{self, Repairs};
use crate::host::Host;
use crate::input::{Input, Skip, Source, helm_advice};

/// How files are treated.
#[derive(Clone, Copy)]
pub struct Options {
    /// Whether a named file may be skipped like one that was found.
    pub skip_unrelated: bool,
    pub repairs: Option<Repairs>,
}

/// The findings of one text.
#[derive(Default)]
pub struct Checked {
    pub(crate) name: String,
    /// The text, if it has findings.
    pub(crate) text: String,
    pub(crate) findings: Vec<Diagnostic>,
    /// How many objects were checked.
    pub(crate) objects: usize,
    /// How many objects were of other kinds.
    pub(crate) others: usize,
    pub(crate) assumed: BTreeSet<Assumed>,
    /// How many fixes were written. The findings are those that are left.
    pub(crate) fixed: usize,
    /// The fixes that were only to be shown.
    pub(crate) diff: Option<String>,
}

/// What became of one file.
pub(super) struct Outcome {
    pub verdict: Result<Checked, Skip>,
    /// What its user should hear, apart from findings.
    pub note: Option<String>,
}

impl Checked {
    /// The findings of the text that `analysis` was made from.
    pub fn new(name: &str, text: &str, analysis: &Analysis) -> Self {
        let findings = diagnostics(analysis, text, name);
        Self {
            name: name.to_owned(),
            text: if findings.is_empty() { String::new() } else { text.to_owned() },
            findings,
            objects: analysis.items.len(),
            others: analysis.skipped,
            assumed: Assumed::all(analysis),
            ..Self::default()
        }
    }
}

pub(super) fn check(host: &dyn Host, input: &Input, options: Options) -> Result<Outcome> {
    let insists = input.named && !options.skip_unrelated;
    if let Some(skip) = input.skip {
        let why = if skip == Skip::Patch { "a kustomization lists it as a patch" } else { "rayward.yaml excludes it" };
        return Ok(Outcome {
            verdict: Err(skip),
            note: insists.then(|| format!("skipped {}: {why}", input.path.display())),
        });
    }
    let source = Source::read(host, &input.path)?;
    let mut outcome = judge(&source, &analyze(&source.text, &input.settings), insists);
    if let Some(repairs) = options.repairs {
        repair::apply(host, input, &source, outcome.verdict.as_mut().ok(), repairs)?;
    }
    Ok(outcome)
}

fn judge(source: &Source, analysis: &Analysis, insists: bool) -> Outcome {
    let skip = |skip, note| Outcome { verdict: Err(skip), note };
    match (analysis.content, helm_advice(source, analysis)) {
        (_, advice @ Some(_)) => skip(Skip::Unrelated, advice),
        (Content::Template, _) if !insists => skip(Skip::Template, None),
        (Content::Empty | Content::Unrelated, _) if !insists => skip(Skip::Unrelated, None),
        _ => Outcome {
            verdict: Ok(Checked::new(&source.name, &source.text, analysis)),
            note: analysis.items.is_empty().then(|| format!("{} holds no Ray resource", source.name)),
        },
    }
}
