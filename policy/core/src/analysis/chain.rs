//! The stages after the reader, for one object.

use crate::finding::{Finding, Report};
use crate::kube::Kind;
use crate::model::{CronJob, Object, View};
use crate::render::Workload;
use crate::settings::{Scheduler, Target};
use crate::tree::{Field, Node};
use crate::{Settings, rules, schema};

/// What KubeRay makes of an object, and what goes wrong on the way.
pub(super) fn run(kind: Kind, object: &Node, settings: &Settings) -> (Option<Workload>, Vec<Finding>) {
    let mut report = Report::default();
    silence_poisoned(object, &mut report);
    let target = Target::new(settings, scheduling_labels(kind, object));
    let workload =
        schema::admit(kind, object, &target, &mut report).map(|stored| Workload::render(kind, stored, target));
    if let Some(workload) = &workload {
        rules::check(workload, &mut report);
    }
    (workload, report.finish())
}

/// The labels that tell of a scheduler. A RayCronJob may have them on the template of its jobs.
fn scheduling_labels(kind: Kind, object: &Node) -> Field<'_> {
    let of_jobs = CronJob::of(object).spec().template().metadata().labels();
    match kind {
        Kind::CronJob if Scheduler::infer(of_jobs).is_some() => of_jobs,
        _ => Object::of(object).metadata().labels(),
    }
}

fn silence_poisoned(node: &Node, report: &mut Report) {
    if node.field().is_poisoned() {
        report.poison(node.origin.place.clone());
    }
    node.children().for_each(|child| silence_poisoned(child, report));
}
