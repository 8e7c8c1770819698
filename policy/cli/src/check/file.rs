//! Checks one file.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use anyhow::Result;
use rayward_core::Analysis;
use rayward_core::analysis::{ChartOptions, InputText, Surroundings, analyze_with_releases};
use rayward_core::index::Index;
use rayward_core::report::{Assumed, Diagnostic, diagnostics};
use rayward_core::sources::{self, releases};
use rayward_core::tree::Node;
use rayward_core::yaml::Encoding;

use super::text::Digest;
use super::{Skipped, large};
use crate::host::Host;
use crate::input::{Input, Opened, Skip, Source, is_stdin};
use crate::repository::written::{Share, Sort};

/// How files are treated.
#[derive(Clone, Copy)]
pub struct Options<'a> {
    /// Whether a named file may be skipped like one that was found.
    pub skip_unrelated: bool,
    /// Whether fixes are to be made, which takes the whole text of a file.
    pub will_repair: bool,
    /// The start of standard input, if that has been read already.
    pub stdin: Option<&'a [u8]>,
    /// What a stream is played with.
    pub chart: &'a ChartOptions,
}

impl Options<'_> {
    /// Whether a file is treated as one that was only met in a directory.
    pub(super) fn is_found(self, input: &Input) -> bool {
        !input.named || self.skip_unrelated
    }
}

/// What a written document calls itself.
#[derive(Clone, Default)]
pub(crate) struct ObjectName {
    /// `Kind/name`.
    pub object: Option<String>,
    pub namespace: Option<String>,
}

impl ObjectName {
    /// By the number of their document.
    pub fn of_documents(source: &sources::Source) -> BTreeMap<usize, Self> {
        let trees = source.trees().iter();
        trees
            .map(|tree| (tree.document, Self::of(&tree.root)))
            .collect()
    }

    fn of(root: &Node) -> Self {
        let metadata = root.field().get("metadata");
        let kind_and_name = root
            .field()
            .get("kind")
            .str()
            .zip(metadata.get("name").str());
        Self {
            object: kind_and_name.map(|(kind, name)| format!("{kind}/{name}")),
            namespace: metadata.get("namespace").str().map(str::to_owned),
        }
    }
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
    /// The releases that were played with the newest chart, since nothing names a version.
    pub(crate) without_version: BTreeSet<String>,
    /// The objects of its documents, if something was made of them.
    pub(super) written_objects: BTreeMap<usize, ObjectName>,
    /// Whether `text` is not all of it, since it was read in batches.
    pub(super) is_text_partial: bool,
    /// What is left of `text`, if that was dropped.
    pub(super) dropped: Option<Digest>,
    /// Whether it is there only for a warning, and does not count as checked.
    pub(super) is_unread: bool,
    /// What the releases in it were played with, if it stands alone and has any.
    pub(super) chart: Option<ChartOptions>,
    /// Where the text came from.
    pub(super) input: Input,
    /// How it was saved, if it came as bytes.
    pub(super) encoding: Option<Encoding>,
    /// Whether it was treated as a file that was only found in a directory.
    pub(super) is_found: bool,
    /// The objects that are applied with it. They are kept only if it has a fix to vet.
    pub(super) unit: Option<Arc<Index>>,
}

/// What became of one file.
pub(super) struct Outcome {
    /// Most files of a repository are skipped, and need no room for findings.
    pub verdict: Result<Box<Checked>, Skipped>,
    /// What its user should hear, apart from findings.
    pub note: Option<String>,
    pub share: Share,
}

impl Outcome {
    pub fn checked(checked: Checked) -> Self {
        Self {
            verdict: Ok(Box::new(checked)),
            note: None,
            share: Share::default(),
        }
    }

    pub fn skipped(input: &Input, reason: Skip) -> Self {
        Self {
            verdict: Err(Skipped {
                file: input.name(),
                reason,
                has_signs_of_ray: reason != Skip::Unrelated,
            }),
            note: None,
            share: Share::default(),
        }
    }
}

impl Checked {
    /// The findings of the text that `analysis` was made from.
    pub fn new(name: &str, text: &str, analysis: &Analysis) -> Self {
        let mut findings = diagnostics(analysis, text, name);
        findings.shrink_to_fit();
        Self {
            name: name.to_owned(),
            text: if findings.is_empty() {
                String::new()
            } else {
                text.to_owned()
            },
            findings,
            objects: analysis.items.len(),
            others: analysis.skipped,
            assumed: Assumed::all(analysis),
            ..Self::default()
        }
    }

    /// Checks a text that stands alone, together with the releases of KubeRay's chart in it.
    pub fn with_releases(
        text: InputText<'_>,
        surroundings: Surroundings<'_>,
        chart: &ChartOptions,
    ) -> Self {
        let analysis = analyze_with_releases(text, surroundings, chart);
        let mut checked = Self::new(text.name, text.text, &analysis);
        if analysis.items.iter().all(|item| item.traces.is_empty())
            && analysis.chart_objects.is_empty()
        {
            return checked;
        }
        let source = sources::Source::written(text.name, text.text);
        checked.chart = Some(chart.clone());
        checked.written_objects = ObjectName::of_documents(&source);
        if chart.version.is_none() && releases::are_values(&source) {
            checked.without_version.insert(text.name.to_owned());
        }
        checked
    }

    /// A file that has no findings but those of the units that it is part of.
    pub(super) fn part(input: Input) -> Self {
        Self {
            name: input.name(),
            input,
            ..Self::default()
        }
    }

    /// A file that is not checked, but has a finding.
    pub(super) fn unread(input: Input) -> Self {
        Self {
            is_unread: true,
            ..Self::part(Input {
                is_part: true,
                ..input
            })
        }
    }

    /// The object that a baseline and a fingerprint know a finding by. For a finding of an overlay
    /// or a release, that is the written one, which stays the same as overlays come and go.
    pub(crate) fn owner_of(&self, finding: &Diagnostic) -> ObjectName {
        if finding.rendered_by.is_empty() {
            return ObjectName {
                object: finding.object.clone(),
                namespace: finding.namespace.clone(),
            };
        }
        let written = self.written_objects.get(&finding.document);
        written.cloned().unwrap_or_default()
    }

    /// Whether a finding stays the same whatever the other files of the repository hold, as opposed
    /// to one of an overlay or a release.
    pub(super) fn is_own(&self, finding: &Diagnostic) -> bool {
        !self.input.is_part && (self.chart.is_some() || finding.rendered_by.is_empty())
    }

    /// Whether any of its own findings has a fix.
    pub(super) fn has_fixes(&self) -> bool {
        let mut own = self.findings.iter().filter(|it| self.is_own(it));
        own.any(|finding| finding.fix.is_some())
    }

    /// A version of its text, as the core takes it.
    pub(super) fn with_text<'a>(&'a self, text: &'a str) -> InputText<'a> {
        InputText {
            name: &self.name,
            text,
            is_found: self.is_found,
        }
    }
}

/// Checks a file among the objects of its `unit`, or alone.
pub(super) fn check(
    host: &dyn Host,
    input: &Input,
    options: Options<'_>,
    unit: Option<&Index>,
) -> Result<Outcome> {
    let is_found = options.is_found(input);
    if input.is_part {
        return Ok(Outcome::checked(Checked::part(input.clone())));
    }
    if let Some(reason) = input.skip {
        return Ok(pass_over(host, input, reason, is_found));
    }
    if is_found && input.is_unrelated() {
        return Ok(Outcome {
            share: Sort::Unparsed.take_share(),
            ..Outcome::skipped(input, Skip::Unrelated)
        });
    }
    let opened = match options.stdin.filter(|_| is_stdin(&input.path)) {
        Some(bytes) if options.will_repair => Opened::Whole(Source::decode(&input.path, bytes)),
        None if options.will_repair => Opened::Whole(Source::read(host, &input.path)?),
        Some(start) => Opened::of_stdin(host, start),
        None => Opened::new(host, &input.path)?,
    };
    let mut source = match opened {
        Opened::Whole(source) => source,
        Opened::Large(large) => return large::check(host, large, input, options, unit),
    };
    source.name = input.name();
    // The releases of a file are units of its repository. A stream has none.
    if input.is_stream && has_releases(&source.text, options.chart) {
        let surroundings = input.surroundings(None);
        return Ok(Outcome::checked(Checked {
            input: input.clone(),
            encoding: Some(source.encoding),
            ..Checked::with_releases(source.as_input(), surroundings, options.chart)
        }));
    }
    let mut sort = Sort::of(input, &source, is_found, unit);
    let share = sort.take_share();
    let name = &source.name;
    let outcome = match sort {
        Sort::Wanted(analysis) => Outcome {
            note: (analysis.items.is_empty()).then(|| format!("{name} holds no Ray resource")),
            ..Outcome::checked(Checked {
                input: input.clone(),
                encoding: Some(source.encoding),
                is_found,
                ..Checked::new(name, &source.text, &analysis)
            })
        },
        Sort::Values => {
            let advice = "`--chart VERSION` checks them as values for KubeRay's";
            let note = format!("{name} holds values for another chart; {advice}");
            Outcome {
                note: (!is_found).then_some(note),
                ..Outcome::skipped(input, Skip::Values)
            }
        }
        Sort::Template => Outcome::skipped(input, Skip::Template),
        Sort::Other(_) | Sort::Unparsed => Outcome::skipped(input, Skip::Unrelated),
    };
    Ok(Outcome { share, ..outcome })
}

pub(super) fn has_releases(text: &str, chart: &ChartOptions) -> bool {
    let may_be_played =
        chart.version.is_some() || releases::may_be_values(text) || releases::may_be_in(text);
    may_be_played
        && !chart
            .releases_in(&sources::Source::written("", text))
            .is_empty()
}

/// Looks at a file that is not to be checked, only to learn whether the report must name it.
fn pass_over(host: &dyn Host, input: &Input, reason: Skip, is_found: bool) -> Outcome {
    let file = input.name();
    let why = match reason {
        Skip::Patch => "a kustomization lists it as a patch",
        _ => "rayward.yaml excludes it",
    };
    let note = (!is_found).then(|| format!("skipped {file}: {why}"));
    let has_signs_of_ray = input.starts_with_signs_of_ray(host);
    // A JSON patch shows no sign of what it is for, so every patch counts as one.
    let keeps_reason = has_signs_of_ray || matches!(reason, Skip::Patch | Skip::Cluster);
    let reason = if keeps_reason {
        reason
    } else {
        Skip::Unrelated
    };
    Outcome {
        verdict: Err(Skipped {
            file,
            reason,
            has_signs_of_ray,
        }),
        note,
        share: Share::default(),
    }
}
