//! The RayJob that KubeRay makes at each tick of a RayCronJob.

use rayward_base::kube::Kind;
use rayward_base::settings::Release;
use rayward_base::tree::{Node, Origin, node};

use super::object::{Owner, annotate, label};
use super::{Workload, names};
use crate::model::{CronJob, View};

impl Workload {
    pub(super) fn add_cron_job(&mut self, node: &Node) {
        let cron = CronJob::of(node);
        let spec = cron.spec();
        let owner = Owner {
            kind: Kind::CronJob,
            metadata: cron.metadata(),
        };
        self.postpone(spec.suspend().is_true(), "once the cron job is resumed");
        let why = spec
            .schedule()
            .causes("KubeRay makes a RayJob at each tick of the schedule");
        // From 1.7 the suffix is the tick in minutes since 1970, which has eight digits.
        let suffix = if self.target.release >= Release::V1_7 {
            "00000000"
        } else {
            names::SUFFIX
        };
        let mut job = owner.object("ray.io/v1", Kind::Job.name(), owner.suffixed(suffix), &why);
        if self.target.release >= Release::V1_8 {
            let inherited = spec.template().metadata();
            // A label or annotation that is missing on the job would be written in the template.
            job.entry("metadata").origin = Origin {
                place: inherited.place(),
                reason: None,
            };
            label(&mut job, &node!(inherited.labels()));
            annotate(&mut job, &node!(inherited.annotations()));
        }
        label(
            &mut job,
            &node!({"ray.io/cronjob-name": (owner.metadata.name())}),
        );
        annotate(
            &mut job,
            &node!({"ray.io/cronjob-scheduled-timestamp": "<time>"}).because(&why),
        );
        job.set("spec", *spec.job());
        let job = self.create_child(Kind::Job, job, *spec.job());
        self.add_job(job);
    }
}
