//! All that can be learnt from one text without the files around it, as when it is pasted.
//!
//! It may hold manifests, values for KubeRay's chart, objects that ask for that chart, a Flux
//! Kustomization with its variables, or the operator itself.

use std::collections::BTreeSet;
use std::rc::Rc;

use crate::analysis::{ChartOptions, InputText, Item, Surroundings};
use crate::index::Index;
use crate::operator::{self, Found};
use crate::report::{
    Assumed, Diagnostic, Fixed, Fixes, Summary, Texts, assumed_chart, diagnostics, fix_one,
    fix_only, fix_sources,
};
use crate::sources::operator::{Evidence, may_show_operator};
use crate::sources::variables::{PostBuild, substitute};
use crate::sources::{Source, kustomization};
use crate::{Analysis, Settings, analyze, diff};

/// What the cluster holds already.
#[derive(Debug)]
pub struct Cluster {
    /// The text that lists it.
    pub source: Rc<Source>,
    /// What [`crate::analysis::summarise_cluster`] made of that.
    pub index: Index,
}

/// What the user says beside the text.
#[derive(Clone, Debug, Default)]
pub struct Given {
    /// The settings. What the texts show of the operator fills their gaps.
    pub settings: Settings,
    /// What the cluster holds.
    pub cluster: Option<Rc<Cluster>>,
    /// The release, if the text is chart values.
    pub chart: ChartOptions,
}

/// How a text gets to be manifests.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    /// It is applied as it is written.
    Manifests,
    /// Flux fills in its variables first.
    Substituted,
    /// KubeRay's chart makes a RayCluster of it.
    Values,
    /// kustomize builds it, from files that are not at hand.
    Kustomization,
}

/// The written text, or one that is made of it.
#[derive(Debug)]
pub struct Part {
    /// The text.
    pub source: Rc<Source>,
    /// What [`analyze`] made of it.
    pub analysis: Analysis,
}

/// A text with all that is made of it. Every finding stands in that text, or in the cluster's.
#[derive(Debug)]
pub struct Standalone {
    /// The text.
    pub written: Rc<Source>,
    /// How it is read.
    pub form: Form,
    /// What was checked.
    pub parts: Vec<Part>,
    /// The settings that it was checked under.
    pub settings: Settings,
    /// Those of them that the text or the cluster showed.
    pub found: Vec<Found>,
    given: Given,
}

impl Standalone {
    /// Checks a text. Bad input gives findings.
    pub fn new(written: Rc<Source>, given: Given) -> Self {
        let cluster = given.cluster.as_ref();
        let mut telling = vec![written.clone()];
        telling.extend(cluster.map(|cluster| cluster.source.clone()));
        telling.retain(|source| may_show_operator(&source.name, &source.text));
        let facts = Evidence::gather(&telling, &|_| None).facts;
        let mut settings = given.settings.clone();
        let taken = operator::complete(&mut settings, &facts);

        let (form, mut sources) = sources_of(&written, &settings, &given.chart);
        sources.extend(operator::contradictions(&facts, &given.settings));
        let mut this = Self {
            written,
            form,
            parts: Vec::new(),
            settings,
            found: taken.into_iter().filter_map(Found::new).collect(),
            given,
        };
        for source in sources {
            let analysis = analyze(&source, this.surroundings());
            this.parts.push(Part { source, analysis });
        }
        this
    }

    /// The objects of all parts, each with the text that it is in.
    pub fn items(&self) -> impl Iterator<Item = (&Rc<Source>, &Item)> {
        self.parts.iter().flat_map(|part| {
            let items = part.analysis.items.iter();
            items.map(|item| (&part.source, item))
        })
    }

    /// The findings of all parts, in the order of the written text.
    pub fn diagnostics(&self) -> Vec<Diagnostic> {
        let Source { name, text, .. } = &*self.written;
        let mut all = Vec::new();
        for part in &self.parts {
            all.extend(diagnostics(&part.analysis, text, name));
        }
        all.sort_by_key(|diagnostic| (diagnostic.file != *name, diagnostic.region.span));
        all
    }

    /// The counts of all parts, of whose findings `shown` are reported.
    pub fn summary(&self, shown: &[Diagnostic]) -> Summary {
        let mut summary = Summary::new(&Analysis::default(), shown);
        // A text that only asks for releases counts as what is made of it, as in a repository.
        for part in (self.parts.iter()).filter(|part| !part.analysis.items.is_empty()) {
            summary.checked += part.analysis.items.len();
            summary.skipped += part.analysis.skipped;
        }
        summary
    }

    /// What was taken for granted of the operator.
    pub fn assumed(&self) -> BTreeSet<Assumed> {
        let parts = self.parts.iter();
        parts.flat_map(|it| Assumed::all(&it.analysis)).collect()
    }

    /// The closing lines about what was found of the operator, and assumed of the chart.
    pub fn remarks(&self) -> Vec<String> {
        let mut remarks = Vec::from_iter(self.found.iter().map(Found::remark));
        if self.form == Form::Values && self.given.chart.version.is_none() {
            remarks.push(assumed_chart(&self.written.name));
        }
        remarks
    }

    /// The parts as one side of a [`diff::diff`].
    pub fn side(&self) -> Vec<diff::Checked<'_>> {
        let checked = self.parts.iter().map(|part| diff::Checked {
            source: &part.source,
            analysis: &part.analysis,
        });
        checked.collect()
    }

    /// Whether anything was made of the text.
    pub fn has_made_parts(&self) -> bool {
        self.parts.iter().any(|part| part.source.trace().is_some())
    }

    /// Whether its objects have others beside them, in the text or among those of the cluster that
    /// the rules asked about.
    pub fn has_neighbours(&self) -> bool {
        let cluster = self.surroundings().cluster;
        self.parts.iter().any(|Part { source, analysis }| {
            let is_answered = |index| analysis.questions.are_answered_in(index, &source.name);
            analysis.index.objects().len() > 1 || cluster.is_some_and(is_answered)
        })
    }

    /// The text as `--fix` would leave it.
    pub fn fixed(&self, which: Fixes) -> Fixed {
        let mut fixed = Fixed::unchanged(&self.written.text);
        if self.form == Form::Manifests {
            fixed = fix_only(self.input(), self.surroundings(), which, &|_, _| true);
        }
        if !self.has_made_parts() {
            return fixed;
        }
        self.fix_made_parts(fixed, which, &|finding| !finding.rendered_by.is_empty())
    }

    /// The text with the fix of one of its findings, unless that would bring a new error.
    pub fn with_fix(&self, diagnostic: &Diagnostic) -> Option<String> {
        if diagnostic.rendered_by.is_empty() {
            return Some(fix_one(self.input(), self.surroundings(), diagnostic)?.text);
        }
        let is_chosen = |finding: &Diagnostic| {
            finding.rule == diagnostic.rule
                && finding.path == diagnostic.path
                && finding.region.span.start == diagnostic.region.span.start
        };
        let unchanged = Fixed::unchanged(&self.written.text);
        let fixed = self.fix_made_parts(unchanged, Fixes::All, &is_chosen);
        (fixed.applied > 0).then_some(fixed.text)
    }

    fn fix_made_parts(
        &self,
        so_far: Fixed,
        which: Fixes,
        wanted: &dyn Fn(&Diagnostic) -> bool,
    ) -> Fixed {
        let name = &self.written.name;
        let check = |texts: &Texts| {
            let written = Source::written(name, &texts.get(name)?.text);
            Some(Self::new(written, self.given.clone()).diagnostics())
        };
        let texts = Texts::from([(name.clone(), so_far.clone())]);
        let mut texts = fix_sources(texts, which, wanted, &check);
        texts.remove(name).unwrap_or(so_far)
    }

    fn input(&self) -> InputText<'_> {
        InputText {
            name: &self.written.name,
            text: &self.written.text,
            is_found: false,
        }
    }

    fn surroundings(&self) -> Surroundings<'_> {
        Surroundings {
            cluster: self.given.cluster.as_ref().map(|cluster| &cluster.index),
            ..Surroundings::from(&self.settings)
        }
    }
}

/// The texts to check in place of a written one, which is itself among them if it is applied.
fn sources_of(
    written: &Rc<Source>,
    settings: &Settings,
    chart: &ChartOptions,
) -> (Form, Vec<Rc<Source>>) {
    if is_kustomization(written) {
        return (Form::Kustomization, vec![kustomization::alone(written)]);
    }
    let mut form = Form::Manifests;
    let mut applied = written.clone();
    if chart.takes_for_values(written) {
        form = Form::Values;
    } else if written.text.contains("postBuild")
        && let Some(mut post_build) = PostBuild::within(written)
    {
        post_build.give(&settings.vars);
        form = Form::Substituted;
        applied = substitute(written, post_build, written.name.clone());
    }
    let releases = chart.releases_in(&applied);
    let mut sources = Vec::new();
    if form != Form::Values {
        sources.push(applied);
    }
    for release in releases {
        sources.push(
            release
                .or_in_namespace(settings.namespace.as_deref())
                .play(),
        );
    }
    (form, sources)
}

/// A kustomization need not say what it is. Then only its name tells.
fn is_kustomization(written: &Source) -> bool {
    const GROUP: &str = "kustomize.config.k8s.io/";
    if kustomization::FILE_NAMES.contains(&written.name.as_str()) {
        return true;
    }
    written.text.contains(GROUP)
        && (written.trees().iter()).all(|tree| {
            tree.root
                .field()
                .get("apiVersion")
                .text()
                .starts_with(GROUP)
        })
}
