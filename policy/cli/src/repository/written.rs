//! The files that are applied as they are written: what each one is, and which go together.
//!
//! Each file is first analysed alone, and leaves the summaries of its objects and the questions that
//! its workloads asked. It is analysed again only if another file of its directory has an answer.

use std::rc::Rc;

use foldhash::HashMap;
use rayward_core::analysis::{ChartOptions, Content, InputText};
use rayward_core::index::{Index, Neighbour, Questions};
use rayward_core::sources::{self, releases};
use rayward_core::{Analysis, analyze};

use crate::host::{self, Host};
use crate::input::{Input, Source, may_concern_ray};

/// What a file turns out to be.
pub enum Sort {
    /// It has something of Ray, or the user has asked for it by name.
    Wanted(Analysis),
    /// It has been parsed, and is not Ray's.
    Other(Analysis),
    /// Its bytes show that it is not Ray's.
    Unparsed,
    /// A template with signs of Ray.
    Template,
    /// It looks like values for KubeRay's chart, but no release of that chart has it.
    Values,
}

/// What a file brings to its directory.
#[derive(Default)]
pub struct Share {
    objects: Objects,
    /// What its workloads wanted to know of the other files.
    questions: Questions,
}

#[derive(Default)]
enum Objects {
    Summarised(Vec<Neighbour>),
    /// It is parsed only if some workload has a question.
    Unparsed,
    /// It is not applied as it stands.
    #[default]
    NotApplied,
}

/// The objects of a directory, and the files to which they make a difference.
pub struct Answers {
    pub index: Index,
    /// The positions of those files.
    pub due: Vec<usize>,
}

impl Share {
    pub fn new(objects: Vec<Neighbour>, questions: &Questions) -> Self {
        Self {
            objects: Objects::Summarised(objects),
            questions: questions.condensed(),
        }
    }

    /// How many summaries it has so far.
    fn count(&self) -> usize {
        match &self.objects {
            Objects::Summarised(objects) => objects.len(),
            Objects::Unparsed | Objects::NotApplied => 0,
        }
    }
}

impl Sort {
    /// Analyses a file among the objects of its `unit`, or alone. One that `is_found` was only met
    /// in a directory.
    pub fn of(input: &Input, source: &Source, is_found: bool, unit: Option<&Index>) -> Self {
        let text = &*source.text;
        let (may_be_values, may_be_ray) = match input.glance {
            Some(glance) => (glance.signs.values, glance.may_concern_ray),
            None => (
                releases::may_be_values(text),
                !is_found || may_concern_ray(text),
            ),
        };
        if may_be_values && releases::are_values(&sources::Source::written("", text)) {
            return Self::Values;
        }
        if is_found && !may_be_ray {
            return Self::Unparsed;
        }
        let text = InputText {
            is_found,
            ..source.as_input()
        };
        let analysis = analyze(text, input.surroundings(unit));
        if !is_found {
            return Self::Wanted(analysis);
        }
        match analysis.content {
            Content::Ray => Self::Wanted(analysis),
            Content::Template => Self::Template,
            Content::Empty | Content::Unrelated => Self::Other(analysis),
        }
    }

    /// Moves the summaries out of its analysis, and adds its questions.
    pub fn take_share(&mut self) -> Share {
        match self {
            Self::Wanted(analysis) | Self::Other(analysis) => {
                let objects = std::mem::take(&mut analysis.index).into_objects();
                Share::new(objects, &analysis.questions)
            }
            Self::Unparsed => Share {
                objects: Objects::Unparsed,
                ..Share::default()
            },
            Self::Template | Self::Values => Share::default(),
        }
    }
}

/// The positions of the files that are applied together: those of one directory, or a stream on its
/// own. `<(helm template a) <(helm template b)` are two releases, although both lie in `/dev/fd`.
pub fn by_directory(files: &[Input]) -> Vec<Vec<usize>> {
    let mut groups: Vec<Vec<usize>> = Vec::new();
    let mut group_of_directory = HashMap::default();
    for (position, input) in files.iter().enumerate() {
        // Beside its target, an alias would look like a second object of the same name.
        if input.is_alias || input.is_stream {
            groups.push(vec![position]);
            continue;
        }
        let group = *group_of_directory
            .entry(host::parent(&input.absolute).as_os_str())
            .or_insert_with(|| {
                groups.push(Vec::new());
                groups.len() - 1
            });
        groups[group].push(position);
    }
    groups
}

impl Answers {
    /// What the files of one directory tell each other, unless none has anybody to ask.
    pub fn among(host: &dyn Host, inputs: &[&Input], shares: Vec<Share>) -> Option<Self> {
        if inputs.len() < 2 || shares.iter().all(|share| share.questions.is_empty()) {
            return None;
        }
        let mut objects = Vec::with_capacity(shares.iter().map(Share::count).sum());
        let mut unparsed = Vec::new();
        let mut questions = Vec::with_capacity(shares.len());
        for (input, share) in inputs.iter().zip(shares) {
            questions.push(share.questions);
            match share.objects {
                Objects::Summarised(summaries) => objects.extend(summaries),
                Objects::Unparsed => unparsed.push(*input),
                Objects::NotApplied => {}
            }
        }
        // Each was readable a moment ago. One that is gone by now is no neighbour.
        let others = host::map(host, &unparsed, |input| {
            Source::read(host, &input.path)
                .map(|source| source.neighbours())
                .unwrap_or_default()
        });
        objects.extend(others.into_iter().flatten());
        let index = Index::of_directory(objects);
        let askers = (0..inputs.len()).filter(|at| !questions[*at].is_empty());
        let due = host::map(host, &Vec::from_iter(askers), |&at| {
            let is_due = questions[at].are_answered_in(&index, &inputs[at].name());
            is_due.then_some(at)
        });
        let due = due.into_iter().flatten().collect();
        Some(Self { index, due })
    }
}

/// A named text that is part of no unit, and what KubeRay's chart makes of it. Only a stream brings
/// the releases that its objects ask for, since those of a file are units of its repository.
pub fn with_releases(
    input: &Input,
    text: String,
    chart: &ChartOptions,
) -> Vec<(Rc<sources::Source>, Analysis)> {
    let source = sources::Source::written(input.name(), text);
    let are_values = chart.takes_for_values(&source);
    let mut all = Vec::new();
    if !are_values {
        all.push((source.clone(), analyze(&source, input.surroundings(None))));
    }
    if input.is_stream || are_values {
        for installation in chart.releases_in(&source) {
            let namespace = input.settings.namespace.as_deref();
            let played = installation.or_in_namespace(namespace).play();
            let mut analysis = analyze(&played, input.surroundings(None));
            analysis.keep_chart_objects();
            all.push((played, analysis));
        }
    }
    all
}
