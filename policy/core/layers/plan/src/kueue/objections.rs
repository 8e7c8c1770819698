//! What Kueue has against a Ray resource whatever its queues hold.

use rayward_base::finding::{Fix, Locate, Patch, quote};
use rayward_base::kube::{Kind, syntax};
use rayward_base::tree::{Field, Place, node};
use rayward_kuberay::model::{ClusterSpec, Group, JobSpec, Pod, Submission};
use rayward_kuberay::render::{Workload, keys};

use super::labels;

/// Why Kueue never lets a resource run.
#[derive(Clone, Debug)]
pub struct Objection {
    /// The field to edit.
    pub at: Place,
    /// What Kueue does, and why.
    pub message: String,
    /// What to do about it.
    pub help: String,
    /// Another field that has a part in it, and which part.
    pub related: Option<(Place, &'static str)>,
    /// The repair, if it is clear.
    pub fix: Option<Fix>,
    /// How it ends.
    pub ending: Ending,
    /// Whether a later release than 0.17 may take the resource.
    pub depends_on_release: bool,
}

/// What an objection leads to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    /// The webhook refuses the resource.
    Refused,
    /// The webhook changes it in a way that the API server refuses.
    Spoilt,
    /// It is created, and stays suspended.
    Held,
}

/// How many pod sets a Workload may have, up to the release of Kueue that raised the limit.
struct PodSetLimit {
    most: usize,
    raised_in: Option<&'static str>,
}

/// The newest comes first.
const POD_SET_LIMITS: [PodSetLimit; 3] = [
    PodSetLimit {
        most: 18,
        raised_in: None,
    },
    PodSetLimit {
        most: 10,
        raised_in: Some("0.19"),
    },
    PodSetLimit {
        most: 8,
        raised_in: Some("0.18"),
    },
];
/// The worker groups that the webhook of 0.17 lets pass. It does not count a submitter.
const MOST_GROUPS: usize = 7;

impl Objection {
    /// Those that hold for any resource, even one without a queue.
    pub fn to_any(workload: &Workload) -> Vec<Self> {
        let mut objections = Objections::new(workload);
        objections.check_labels();
        if let Some((spec, _)) = workload.cluster_spec() {
            for group in spec.groups() {
                objections.check_topology(group.template());
            }
        }
        objections.found
    }

    /// Those that are added for a resource that Kueue manages.
    pub fn to_queued(workload: &Workload) -> Vec<Self> {
        let mut objections = Objections::new(workload);
        if let Some(job) = workload.job() {
            objections.check_job(job.spec());
        }
        if let Some(cluster) = workload.cluster() {
            let spec = cluster.spec();
            objections.check_group_count(spec);
            for group in spec.workers().iter() {
                objections.check_group_name(group);
            }
            objections.check_autoscaling(spec);
            objections.check_start_params(spec);
        }
        objections.found
    }
}

struct Objections<'a> {
    workload: &'a Workload,
    /// The releases of Kueue that look at this kind of resource, as the subject of a sentence.
    kueue: &'static str,
    found: Vec<Objection>,
}

impl<'a> Objections<'a> {
    fn new(workload: &'a Workload) -> Self {
        let kueue = match workload.kind {
            Kind::Service => "Kueue from 0.17",
            Kind::Cluster | Kind::Job | Kind::CronJob => "Kueue",
        };
        Self {
            workload,
            kueue,
            found: Vec::new(),
        }
    }

    /// Adds a refusal.
    fn add(
        &mut self,
        at: impl Locate,
        message: impl Into<String>,
        help: impl Into<String>,
    ) -> &mut Objection {
        let position = self.found.len();
        self.found.push(Objection {
            at: at.locate(),
            message: message.into(),
            help: help.into(),
            related: None,
            fix: None,
            ending: Ending::Refused,
            depends_on_release: false,
        });
        &mut self.found[position]
    }

    fn check_labels(&mut self) {
        let (kueue, written) = (self.kueue, self.workload.own_metadata().labels());
        // What is no label value at all has a finding of its own.
        let value = |label: Field<'a>| label.str().filter(|it| syntax::label_value(it).is_ok());
        for (key, noun, kind) in [
            (keys::KUEUE_QUEUE, "queue", "LocalQueue"),
            (labels::PREBUILT_WORKLOAD, "Workload", "Workload"),
        ] {
            let label = written.get(key);
            if value(label).is_some_and(|name| syntax::dns_subdomain(name).is_err()) {
                self.add(
                    label,
                    format!("{kueue} refuses this, since no {noun} can have the name"),
                    format!("name a {kind}, in lower-case letters, digits, `-` and `.`"),
                );
            }
        }
        let limit = written.get(labels::MAX_EXEC_TIME);
        let is_positive = |text: &str| text.parse::<i64>().is_ok_and(|seconds| seconds > 0);
        if value(limit).is_some_and(|seconds| !is_positive(seconds)) {
            self.add(
                limit,
                format!("{kueue} refuses a time limit that is no whole number above 0"),
                "give the seconds without a unit, such as `\"3600\"`",
            );
        }
    }

    fn check_topology(&mut self, template: Pod<'_>) {
        let (kueue, annotations) = (self.kueue, template.metadata().annotations());
        let topologies = labels::TOPOLOGIES.map(|key| annotations.get(key));
        let mut given = topologies.into_iter().filter(|it| it.is_set());
        if let (Some(first), Some(second)) = (given.next(), given.next()) {
            let message = format!("{kueue} refuses a template with two topology annotations");
            self.add(second, message, "keep one of them").related =
                Some((first.place(), "this is the other"));
        }
        let [topology, size] = labels::SLICE;
        for (key, partner) in [(topology, size), (size, topology)] {
            if annotations.get(key).is_set() && annotations.get(partner).is_absent() {
                self.add(
                    annotations.get(key),
                    format!("{kueue} refuses this without {}", quote(partner)),
                    "set both, or neither",
                );
            }
        }
    }

    fn check_job(&mut self, spec: JobSpec<'_>) {
        match (spec.selects_cluster(), spec.cluster().is_absent()) {
            (true, false) => {
                let message = "Kueue refuses a job that selects a cluster and describes one";
                let objection = self.add(spec.cluster_selector(), message, "remove one of them");
                objection.related = Some((spec.cluster().place(), "the cluster is described here"));
            }
            (true, true) => {
                let objection = self.add(
                    spec.cluster_selector(),
                    "Kueue 0.17 suspends a job that selects a cluster, and never resumes it",
                    "queue the cluster, and keep the job out of Kueue",
                );
                objection.ending = Ending::Held;
                objection.depends_on_release = true;
            }
            (false, true) => {
                let message = "Kueue refuses a job without a cluster";
                self.add(spec.cluster(), message, "add `rayClusterSpec`");
            }
            (false, false) if !spec.shutdown().is_true() => {
                let patch = Patch::Set(spec.shutdown().place(), true.into());
                let objection = self.add(
                    spec.shutdown(),
                    "Kueue refuses a job that keeps its cluster",
                    "set `shutdownAfterJobFinishes: true`",
                );
                if spec.deletion().is_absent() {
                    objection.fix = Some(Fix::guess("Shut the cluster down", [patch]));
                }
            }
            (false, false) => {}
        }
    }

    /// Whether a job's submitter is a Pod, and so a pod set, of its own.
    fn has_submitter_pod(&self) -> bool {
        let submission = self.workload.job().and_then(|job| job.spec().submission());
        submission == Some(Submission::Job)
    }

    fn check_group_count(&mut self, spec: ClusterSpec<'_>) {
        let groups = spec.workers().iter().len();
        // The head is a pod set too.
        let (others, beside) = if self.has_submitter_pod() {
            (2, " beside a job's submitter")
        } else {
            (1, "")
        };
        let Some(limit) = POD_SET_LIMITS.iter().find(|it| groups + others > it.most) else {
            return;
        };
        let most = format!("{} worker groups{beside}", limit.most - others);
        let objection = match limit.raised_in {
            Some(release) => self.add(
                spec.workers(),
                format!("Kueue before {release} takes at most {most}"),
                format!("merge groups, or use Kueue {release} or later"),
            ),
            None => self.add(
                spec.workers(),
                format!("no Kueue up to 0.19 takes more than {most}"),
                "merge groups",
            ),
        };
        if groups <= MOST_GROUPS {
            objection.ending = Ending::Held;
        }
        objection.depends_on_release = limit.raised_in.is_some();
    }

    /// A pod set has its group's name in lower case. The webhook looks only for `head` as it
    /// stands: with any other faulty name the resource is accepted, and stays suspended.
    fn check_group_name(&mut self, group: Group<'_>) {
        let name = group.name();
        let fault = if name == "head" {
            "keeps the name `head` for the head, and refuses a worker group that has it"
        } else if name.eq_ignore_ascii_case("head") {
            "takes this name for the head's, and never admits the cluster"
        } else if name.eq_ignore_ascii_case("submitter") && self.has_submitter_pod() {
            "takes this name for the submitter's, and never admits the job"
        } else if name.contains('.') {
            "never admits a cluster with a dot in a group's name"
        } else {
            return;
        };
        let message = format!("{} {fault}", self.kueue);
        let objection = self.add(group.group_name(), message, "rename the group");
        if name != "head" {
            objection.ending = Ending::Held;
        }
    }

    fn check_autoscaling(&mut self, spec: ClusterSpec<'_>) {
        let annotations = self.workload.own_metadata().annotations();
        let elastic = annotations.get(keys::KUEUE_ELASTIC);
        if !spec.autoscales() || elastic.text() == "true" {
            return;
        }
        let since = match self.workload.kind {
            Kind::Cluster => "0.14",
            Kind::Job | Kind::CronJob => "0.15.2",
            Kind::Service => "0.17",
        };
        let message = format!(
            "{} refuses a cluster that autoscales unless it is elastic",
            self.kueue
        );
        let help = format!(
            "switch autoscaling off, or add the annotation `{}: \"true\"`, which needs Kueue \
             {since} and, before 0.18, its gate `ElasticJobsViaWorkloadSlices`",
            keys::KUEUE_ELASTIC
        );
        self.add(spec.enable_autoscaling(), message, help).related =
            Some((elastic.place(), "this would mark it elastic"));
    }

    /// Whenever the webhook changes a resource, it also writes `null` for a missing
    /// `rayStartParams`, which the CRD refuses.
    fn check_start_params(&mut self, spec: ClusterSpec<'_>) {
        let workload = self.workload;
        let needs_no_change =
            labels::queue_of(workload).is_some() && super::suspend_switch(workload).is_true();
        // KubeRay itself creates a RayCronJob's jobs, and a stored resource has passed already.
        if needs_no_change || workload.kind == Kind::CronJob || super::is_stored(workload) {
            return;
        }
        let params = spec.groups().map(Group::params);
        let missing: Vec<_> = params.filter(|params| params.is_absent()).collect();
        let Some(first) = missing.first() else { return };
        let patches = missing
            .iter()
            .map(|params| Patch::Set(params.place(), node!({})));
        let objection = self.add(
            *first,
            "Kueue 0.17 turns a missing `rayStartParams` into `null`, which the API server refuses",
            "add `rayStartParams: {}` to the head and each group",
        );
        objection.fix = Some(Fix::guess("Add an empty `rayStartParams`", patches));
        objection.ending = Ending::Spoilt;
        objection.depends_on_release = true;
    }
}
