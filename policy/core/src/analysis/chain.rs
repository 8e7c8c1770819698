//! The stages after the reader, for one object.

use crate::finding::{Finding, Report};
use crate::kube::Kind;
use crate::model::{CronJob, Object, View};
use crate::render::Workload;
use crate::settings::{Scheduler, Target};
use crate::tree::{Field, Node};
use crate::{Settings, rules, schema};

/// What KubeRay makes of an object, and what goes wrong on the way.
#[derive(Default)]
pub(super) struct Outcome {
    pub workload: Option<Workload>,
    pub findings: Vec<Finding>,
}

pub(super) fn run(kind: Kind, object: &Node, settings: &Settings) -> Outcome {
    let mut report = Report::default();
    for poisoned in object.descendants().filter(|node| node.field().is_poisoned()) {
        report.poison(poisoned.origin.place.clone());
    }
    let target = Target::new(settings, scheduling_labels(kind, object));
    let workload =
        schema::admit(kind, object, &target, &mut report).map(|stored| Workload::render(kind, stored, target));
    if let Some(workload) = &workload {
        rules::check(workload, &mut report);
    }
    Outcome { workload, findings: report.finish() }
}

/// The labels that tell of a scheduler. A RayCronJob may have them on the template of its jobs.
fn scheduling_labels(kind: Kind, object: &Node) -> Field<'_> {
    let of_jobs = CronJob::of(object).spec().template().metadata().labels();
    match kind {
        Kind::CronJob if Scheduler::infer(of_jobs).is_some() => of_jobs,
        _ => Object::of(object).metadata().labels(),
    }
}
