//! The way of a Ray resource to a ClusterQueue, and all that can end it before quota is looked at.

use rayward_base::finding::quote;
use rayward_base::tree::Field;
use rayward_kuberay::model::{LabelSelector, Object, View};
use rayward_kuberay::render::{Workload, keys};

use super::objects::{Queue, Setup, named};
use super::pod_sets::Request;
use super::{Ending, Objection, labels};
use crate::{Step, Stop};

/// The LocalQueue that takes the workloads of its namespace that name none.
const DEFAULT_QUEUE: &str = "default";
const NAMESPACE_NAME: &str = "kubernetes.io/metadata.name";
/// The namespaces that Kueue leaves alone unless it is told otherwise.
const SYSTEM_NAMESPACES: [&str; 2] = ["kube-system", "kueue-system"];
/// The PriorityClasses that every cluster has.
const BUILT_IN_CLASSES: [(&str, i64); 2] = [
    ("system-cluster-critical", 2_000_000_000),
    ("system-node-critical", 2_000_001_000),
];
const LATER_RELEASE: &str = "a later release of Kueue than 0.17 may take it";
const MAY_EXIST: &str = "if the cluster has that object, add it to the input";

/// Why a workload never starts.
#[derive(Clone)]
pub(super) struct Rejection {
    pub stop: Stop,
    /// Why it might start after all.
    pub doubt: Option<&'static str>,
}

/// Where a resource ends up.
pub(super) enum Route {
    /// Kueue leaves it as it is.
    Unmanaged,
    /// It never gets in line. It may have a ClusterQueue, given by its position, all the same.
    Rejected(Option<usize>, Vec<Rejection>),
    /// It goes to the ClusterQueue at this position.
    To(usize),
}

/// One resource on its way.
#[derive(Clone, Copy)]
pub(super) struct Applicant<'a> {
    pub setup: &'a Setup<'a>,
    pub workload: &'a Workload,
    pub namespace: &'a str,
}

impl Rejection {
    pub fn new(stop: Stop) -> Self {
        Self { stop, doubt: None }
    }

    /// For want of an object that may only be missing from the input.
    fn missing(object: &str, at: Field<'_>) -> Self {
        Self {
            stop: stop(format!("there is no {object}")).at(at),
            doubt: Some(MAY_EXIST),
        }
    }
}

impl From<&Objection> for Rejection {
    fn from(objection: &Objection) -> Self {
        Self {
            stop: Stop {
                at: Some(objection.at.clone()),
                ..stop(objection.message.clone())
            },
            doubt: objection.depends_on_release.then_some(LATER_RELEASE),
        }
    }
}

fn stop(reason: impl Into<String>) -> Stop {
    Stop::new(Step::Kueue, reason)
}

impl<'a> Applicant<'a> {
    fn label(self, key: &'static str) -> Field<'a> {
        self.workload.own_metadata().labels().get(key)
    }

    /// The name of its LocalQueue.
    fn local_queue(self) -> Option<&'a str> {
        let default = self.setup.local_queue(DEFAULT_QUEUE, self.namespace);
        labels::queue_of(self.workload).or(default.map(|_| DEFAULT_QUEUE))
    }

    pub fn route(self) -> Route {
        let config = &self.setup.config;
        if !config.integrates(self.workload.kind) || super::follows_owner(self.workload) {
            return Route::Unmanaged;
        }
        let local = self.local_queue();
        let holds_all = config.holds_workloads_without_queue();
        let is_managed = local.is_some() || (holds_all && self.is_in_managed_namespace());

        let mut objections = Objection::to_any(self.workload);
        if is_managed {
            objections.extend(Objection::to_queued(self.workload));
        }
        if self.setup.is_partial {
            objections.retain(|objection| !objection.depends_on_release);
        }
        // A resource that the cluster holds has passed the webhook.
        if !super::is_stored(self.workload) {
            let refused = objections.iter().filter(|it| it.ending != Ending::Held);
            let mut refusals: Vec<_> = refused.map(Rejection::from).collect();
            if is_managed {
                refusals.extend(self.closed_gate());
            }
            if !refusals.is_empty() {
                return Route::Rejected(None, refusals);
            }
        }
        if !is_managed {
            return Route::Unmanaged;
        }

        let (queue, mut rejections) = match self.find_queue(local) {
            Ok(queue) => (Some(queue), self.closed_doors()),
            Err(rejection) => (None, vec![*rejection]),
        };
        let held = objections.iter().filter(|it| it.ending == Ending::Held);
        rejections.extend(held.map(Rejection::from));
        match queue {
            Some(queue) if rejections.is_empty() => Route::To(queue),
            _ => Route::Rejected(queue, rejections),
        }
    }

    /// The annotation makes a workload elastic only while a feature gate is on.
    fn closed_gate(self) -> Option<Rejection> {
        let spec = self.workload.cluster()?.spec();
        let annotations = self.workload.own_metadata().annotations();
        let is_marked = annotations.get(keys::KUEUE_ELASTIC).text() == "true";
        let gate = self.setup.config.allows_elastic();
        if !spec.autoscales() || !is_marked || gate == Some(true) {
            return None;
        }
        // The Configuration that opens it may only be missing from the input.
        if gate.is_none() && self.setup.is_partial {
            return None;
        }
        let reason = "Kueue refuses a cluster that autoscales while its gate \
                      `ElasticJobsViaWorkloadSlices` is off";
        Some(Rejection {
            stop: stop(reason).at(spec.enable_autoscaling()),
            doubt: gate.is_none().then_some(
                "the input does not set the gate, and it is on by default from Kueue 0.18",
            ),
        })
    }

    fn find_queue(self, local: Option<&str>) -> Result<usize, Box<Rejection>> {
        let label = self.label(keys::KUEUE_QUEUE);
        let Some(name) = local else {
            let reason = "it names no queue, and `manageJobsWithoutQueueName` keeps it suspended";
            return Err(Rejection::new(stop(reason).at(label)).into());
        };
        let Some(local) = self.setup.local_queue(name, self.namespace) else {
            let object = format!("LocalQueue {} in {}", quote(name), quote(self.namespace));
            return Err(Rejection::missing(&object, label).into());
        };
        let name = local.spec().cluster_queue().text();
        let missing = || Rejection::missing(&format!("ClusterQueue {}", quote(name)), label);
        self.setup.position_of(name).ok_or_else(|| missing().into())
    }

    /// What keeps the resource from getting in line although its queues exist.
    fn closed_doors(self) -> Vec<Rejection> {
        let mut rejections = Vec::new();
        if !self.is_in_managed_namespace() {
            let reason = format!(
                "Kueue does not manage the namespace {}",
                quote(self.namespace)
            );
            rejections.push(Rejection {
                stop: stop(reason),
                doubt: Some("it runs without a queue if Kueue's webhook passes over the namespace"),
            });
        }
        let prebuilt = self.label(labels::PREBUILT_WORKLOAD);
        if let Some(name) = prebuilt.str()
            && named(&self.setup.workloads, name).is_none()
            && !self.setup.is_partial
        {
            let object = format!("Workload {}", quote(name));
            rejections.push(Rejection::missing(&object, prebuilt));
        }
        rejections
    }

    fn stopped(self, queue: Field<'_>, kind: &str) -> Option<Rejection> {
        let policy = queue.get("spec").get("stopPolicy");
        if ["", "None"].contains(&policy.text()) {
            return None;
        }
        let name = quote(Object::over(queue).metadata().name().text());
        let stop = stop(format!("the {kind} {name} is stopped by its `stopPolicy`"));
        let label = self.label(keys::KUEUE_QUEUE);
        Some(Rejection::new(stop.at(label).caused_by(queue, policy)))
    }

    /// Why its queues admit nothing at all.
    pub fn inactive(self, queue: Queue<'a>) -> Option<Rejection> {
        let mut names = queue.flavors().map(|quotas| quotas.name().text());
        if let Some(name) = names.find(|name| self.setup.flavor(name).is_none())
            && !self.setup.is_partial
        {
            let (name, queue) = (quote(name), quote(queue.name()));
            let object = format!("ResourceFlavor {name}, without which {queue} admits nothing");
            return Some(Rejection::missing(&object, self.label(keys::KUEUE_QUEUE)));
        }
        if queue.flavors().next().is_none() {
            let stop = stop(format!("{} has no flavors", quote(queue.name())));
            return Some(Rejection::new(
                stop.caused_by(*queue, *queue.spec().groups()),
            ));
        }
        let name = self.local_queue()?;
        let local = self.setup.local_queue(name, self.namespace)?;
        let stopped = self.stopped(*queue, "ClusterQueue");
        stopped.or_else(|| self.stopped(*local, "LocalQueue"))
    }

    /// Why a ClusterQueue admits nothing from the namespace.
    pub fn not_selected(self, queue: Queue<'a>) -> Option<Rejection> {
        let selector = queue.spec().namespace_selector();
        if self.is_selected_by(selector) {
            return None;
        }
        let (name, namespace) = (quote(queue.name()), quote(self.namespace));
        let reason = if selector.is_set() {
            format!("the `namespaceSelector` of {name} does not select {namespace}")
        } else {
            format!(
                "{name} has no `namespaceSelector`, and so takes no namespace; `{{}}` takes all"
            )
        };
        let is_known = named(&self.setup.namespaces, self.namespace).is_some();
        // Whoever applies a resource without a namespace chooses one.
        let is_chosen = !self.setup.is_partial || self.workload.metadata().namespace().is_written();
        let is_certain = !selector.is_set() || (is_known && is_chosen);
        let label = self.label(keys::KUEUE_QUEUE);
        Some(Rejection {
            stop: stop(reason).at(label).caused_by(*queue, *selector),
            doubt: (!is_certain).then_some("the Namespace with its labels is not in the input"),
        })
    }

    fn is_in_managed_namespace(self) -> bool {
        match self.setup.config.managed_namespaces() {
            Some(selector) => self.is_selected_by(selector),
            None => !SYSTEM_NAMESPACES.contains(&self.namespace),
        }
    }

    fn is_selected_by(self, selector: LabelSelector<'_>) -> bool {
        let object = named(&self.setup.namespaces, self.namespace);
        selector.matches(|key| {
            if key == NAMESPACE_NAME {
                return Some(self.namespace);
            }
            let mut labels = Object::over(object?).metadata().labels().entries();
            labels.find(|(name, _)| *name == key)?.1.str()
        })
    }

    /// That of its own class, or else of the first template that names one.
    pub fn priority(self, requests: &[Request]) -> Result<i64, Box<Rejection>> {
        let setup = self.setup;
        let own = self.label(labels::PRIORITY_CLASS);
        let mut of_pods = requests
            .iter()
            .map(|it| it.pod().spec().priority_class_name());
        let (kind, classes, name) = if !own.text().is_empty() {
            ("WorkloadPriorityClass", &setup.workload_classes, own)
        } else if let Some(name) = of_pods.find(|name| !name.text().is_empty()) {
            ("PriorityClass", &setup.pod_classes, name)
        } else {
            let mut classes = setup.pod_classes.iter();
            let default = classes.find(|class| class.get("globalDefault").is_true());
            return Ok(default.and_then(|it| it.get("value").int()).unwrap_or(0));
        };
        if let Some(class) = named(classes, name.text()) {
            return Ok(class.get("value").int().unwrap_or(0));
        }
        match BUILT_IN_CLASSES.iter().find(|(it, _)| *it == name.text()) {
            Some((_, value)) => Ok(*value),
            None if setup.is_partial => Ok(0),
            None => Err(Rejection::missing(&format!("{kind} {}", quote(name.text())), name).into()),
        }
    }
}
