//! The one pipeline that every front end calls: read, index, check, finish.

mod argo;
mod charts;
mod check;
mod cluster;
mod content;
mod finish;
mod identify;
mod input;
mod item;
mod objects;
mod older;
mod owned;
mod pasted;
mod placeholders;
mod read;
mod release;
mod secret_keys;
mod separator;
mod traced;
mod variables;

use std::cell::RefCell;

use rayward_index::{Index, Neighbours, Questions};

pub use self::charts::{ChartOptions, analyze_with_releases};
pub use self::cluster::{ClusterText, read_cluster, summarise_cluster};
pub use self::content::{Content, has_signs_of_ray};
use self::finish::Finish;
pub use self::input::{Input, InputText, Surroundings};
pub use self::item::Item;
pub(crate) use self::objects::find as find_objects;
pub use self::traced::Traced;
use crate::finding::{Finding, Rules};
use crate::launcher::VmCluster;
use crate::render::Workload;
use crate::tree::Node;
use crate::yaml::limits::{FINDINGS, FINDINGS_IN_TEXT};

/// The rules about what an input holds.
pub(crate) const RULES: Rules = Rules::Folder(&[identify::RULES, separator::RULES, release::RULES]);

/// What became of an input.
#[derive(Debug, Default)]
pub struct Analysis {
    /// The objects that were checked, and the documents that could not be read.
    pub items: Vec<Item>,
    /// The RayClusters among them that KubeRay's chart made.
    pub chart_objects: Vec<Node>,
    /// How many objects were of other kinds.
    pub skipped: usize,
    /// How many items [`crate::plan::forget_ended_jobs`] has taken out.
    pub forgotten: usize,
    /// What sort of input it is.
    pub content: Content,
    /// A summary of each of its objects, for the other texts of its unit.
    pub index: Index,
    /// What its workloads wanted to know of those texts.
    pub questions: Questions,
}

/// Checks and renders every Ray resource and VM cluster file of an input. Bad input gives findings.
///
/// A `&str` will do for the input, and `&Settings` for the surroundings.
pub fn analyze<'a>(
    input: impl Into<Input<'a>>,
    surroundings: impl Into<Surroundings<'a>>,
) -> Analysis {
    run(
        input.into(),
        surroundings.into(),
        rayward_rules::check,
        FINDINGS,
    )
}

/// The same with all the findings of an object, so that one round of fixes can take them all.
pub(crate) fn analyze_to_fix(text: InputText<'_>, surroundings: Surroundings<'_>) -> Analysis {
    run(
        text.into(),
        surroundings,
        rayward_rules::check,
        FINDINGS_IN_TEXT,
    )
}

/// The same for one object of an admission request, which has no neighbours.
pub(crate) fn analyze_alone(object: &serde_json::Value, settings: &crate::Settings) -> Analysis {
    run(
        object.into(),
        settings.into(),
        rayward_rules::check_alone,
        FINDINGS,
    )
}

fn run(
    input: Input<'_>,
    surroundings: Surroundings<'_>,
    rules: rayward_rules::Check,
    most_findings: usize,
) -> Analysis {
    let settings = surroundings.settings;
    let has_variables = variables::are_pending(input, settings);
    let mut unknown = variables::Unknown::default();
    let mut reading = read::read_with(input, has_variables);
    let index = reading.index(input);
    let questions = RefCell::default();
    let mut finish = Finish::new(input, settings, reading.content, most_findings);
    for entry in reading.entries {
        let neighbours = Neighbours {
            position: entry.position,
            ..surroundings.neighbours(input, &index, &questions)
        };
        let check =
            |object: &Node| check::check(&entry, object, input, settings, neighbours, rules);
        let outcome = if has_variables {
            variables::run(&entry, input, settings, &mut unknown, check)
        } else {
            check(&entry.object)
        };
        finish.add(entry, outcome);
    }
    let mut analysis = finish.end(surroundings, index, questions);
    unknown.report(&mut analysis, settings);
    analysis
}

/// The summaries of a text's objects, without any check: for what the cluster holds, and for a file
/// without workloads.
pub fn summarise(text: InputText<'_>) -> Index {
    let input = Input::Text(text);
    read::read(input).index(input)
}

impl Analysis {
    /// Every finding.
    pub fn findings(&self) -> impl Iterator<Item = &Finding> {
        self.items.iter().flat_map(|item| &item.findings)
    }

    /// Every VM cluster file.
    pub fn vm_clusters(&self) -> impl Iterator<Item = &VmCluster> {
        self.items
            .iter()
            .filter_map(|item| item.vm_cluster.as_ref())
    }

    /// Every resource that could be rendered.
    pub fn workloads(&self) -> impl Iterator<Item = &Workload> {
        self.items.iter().filter_map(|item| item.workload.as_ref())
    }
}
