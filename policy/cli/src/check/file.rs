//! Checks one file.

use std::collections::BTreeSet;

use anyhow::Result;
use rayward_core::analysis::Content;
use rayward_core::report::{Assumed, Diagnostic, diagnostics};
use rayward_core::{Analysis, analyze};

use crate::host::Host;
use crate::input::{Input, Skip, Source, helm_advice};

/// How files are treated.
#[derive(Clone, Copy)]
pub struct Options {
    /// Whether a named file may be skipped like one that was found.
    pub skip_unrelated: bool,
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
}

/// What became of one file.
pub(super) struct Outcome {
    pub verdict: Result<Checked, Skip>,
    /// What its user should hear, apart from findings.
    pub note: Option<String>,
}

impl Checked {
    /// The findings of the text that `analysis` was made from.
    pub fn new(name: String, text: String, analysis: &Analysis) -> Self {
        let findings = diagnostics(analysis, &text, &name);
        let text = if findings.is_empty() { String::new() } else { text };
        let (objects, others) = (analysis.items.len(), analysis.skipped);
        Self { name, text, findings, objects, others, assumed: Assumed::all(analysis) }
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
    let analysis = analyze(&source.text, &input.settings);
    if let Some(advice) = helm_advice(&source, &analysis) {
        return Ok(Outcome { verdict: Err(Skip::Unrelated), note: Some(advice) });
    }
    match analysis.content {
        Content::Template if !insists => return Ok(Outcome { verdict: Err(Skip::Template), note: None }),
        Content::Empty | Content::Unrelated if !insists => {
            return Ok(Outcome { verdict: Err(Skip::Unrelated), note: None });
        }
        _ => {}
    }
    let note = analysis.items.is_empty().then(|| format!("{} holds no Ray resource", source.name));
    Ok(Outcome { verdict: Ok(Checked::new(source.name, source.text, &analysis)), note })
}
