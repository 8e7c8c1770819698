//! The third step: every stage after the reader, for one object.

use rayward_index::Neighbours;
use rayward_rules::Context;

use super::read::{Entry, Sort};
use super::{Input, placeholders, release};
use crate::finding::{Finding, Report};
use crate::kube::Kind;
use crate::launcher::{self, VmCluster};
use crate::model::{CronJob, Object, View};
use crate::ray::{Ray, RayCache};
use crate::render::Workload;
use crate::settings::{Release, Scheduler, Target};
use crate::tree::{Field, Node};
use crate::{Settings, schema};

/// What becomes of an object, and what goes wrong on the way.
#[derive(Default)]
pub(super) struct Outcome {
    pub workload: Option<Workload>,
    pub ray_cache: RayCache,
    pub vm_cluster: Option<VmCluster>,
    pub findings: Vec<Finding>,
}

/// The outcome of an entry, whose `object` may have had its variables filled in. Its findings start
/// with those of the reader.
pub(super) fn check(
    entry: &Entry,
    object: &Node,
    input: Input<'_>,
    settings: &Settings,
    neighbours: Neighbours<'_>,
    rules: rayward_rules::Check,
) -> Outcome {
    let of_reader = entry.findings.clone();
    match (entry.sort, input.text()) {
        (Sort::Resource(kind), _) => {
            let stages = Stages {
                kind,
                settings,
                neighbours,
                rules,
            };
            let mut outcome = match input.text() {
                Some(_) => placeholders::run(stages, object),
                None => release::run(stages, object),
            };
            outcome.findings.splice(..0, of_reader);
            outcome
        }
        (Sort::VmCluster, Some(text)) => {
            // Python reads YAML otherwise than kubectl, so the launcher revises the reader's
            // findings.
            let (cluster, findings) = launcher::run(text.text, object, of_reader);
            Outcome {
                vm_cluster: Some(cluster),
                findings,
                ..Outcome::default()
            }
        }
        _ => Outcome {
            findings: of_reader,
            ..Outcome::default()
        },
    }
}

/// The API server, KubeRay and the rules, ready to run on a resource of one kind.
#[derive(Clone, Copy)]
pub(super) struct Stages<'a> {
    pub kind: Kind,
    pub settings: &'a Settings,
    pub neighbours: Neighbours<'a>,
    pub rules: rayward_rules::Check,
}

/// What the API server makes of an object.
#[derive(Clone)]
pub(super) struct Admitted {
    pub stored: Option<Node>,
    target: Target,
    report: Report,
}

impl Stages<'_> {
    /// Runs them under one KubeRay release.
    pub fn run(self, object: &Node, release: Release) -> Outcome {
        self.go_on(self.admit(object, release))
    }

    /// What the API server makes of it, unless a field or the kind is of another release.
    pub fn admit_if_fitting(self, object: &Node, release: Release) -> Option<Admitted> {
        let mut admitted = self.admit(object, release);
        let mut findings = admitted.report.findings_mut().iter();
        let is_misfit = findings.any(|finding| schema::is_of_other_release(finding.rule));
        (!is_misfit).then_some(admitted)
    }

    fn admit(self, object: &Node, release: Release) -> Admitted {
        let mut report = Report::default();
        object.visit(&mut |node| {
            if node.field().is_poisoned() {
                report.poison(node.origin.place.clone());
            }
        });
        let target = Target::new(self.settings, release, scheduling_labels(self.kind, object));
        let stored = schema::admit(self.kind, object, &target, &mut report);
        Admitted {
            stored,
            target,
            report,
        }
    }

    /// The stages after the API server, which take most of the time.
    pub fn go_on(self, admitted: Admitted) -> Outcome {
        let Admitted {
            stored,
            target,
            mut report,
        } = admitted;
        let Some(stored) = stored else {
            return Outcome {
                findings: report.finish(),
                ..Outcome::default()
            };
        };
        let workload = Workload::render(self.kind, stored, target);
        let ray_cache = RayCache::default();
        let context = Context {
            workload: &workload,
            ray: Ray::new(&workload, &ray_cache),
            settings: self.settings,
            neighbours: self.neighbours,
        };
        (self.rules)(&context, &mut report);
        Outcome {
            workload: Some(workload),
            ray_cache,
            findings: report.finish(),
            vm_cluster: None,
        }
    }
}

/// The labels that tell of a scheduler. A RayCronJob may have them on the template of its jobs.
fn scheduling_labels(kind: Kind, object: &Node) -> Field<'_> {
    let of_jobs = CronJob::of(object).spec().template().metadata().labels();
    if kind == Kind::CronJob && Scheduler::infer(of_jobs).is_some() {
        return of_jobs;
    }
    Object::of(object).metadata().labels()
}
