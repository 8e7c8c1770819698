//! A ResourceQuota: what it counts, and how much more it takes.

use rayward_base::finding::quote;
use rayward_base::kube::Quantity;
use rayward_base::tree::Field;
use rayward_kuberay::model::{Container, Object, PodSpec, PodTerm, Requirement, Resources, View};

use super::limit_range::describe;
use super::usage;
use crate::inventory::Objects;
use crate::rules::INVALID_QUOTAS;
use crate::{Amounts, Step, Stop};

#[derive(Clone)]
pub(super) struct Quota<'a> {
    pub object: Field<'a>,
    hard: Amounts,
    pub used: Amounts,
    /// Whether `used` began as the quota's own account, which also counts objects other than Pods.
    pub has_status: bool,
    /// Whether it holds Pods whose number or size varies, so that what is left does too.
    pub is_unsettled: bool,
}

/// The quotas, unless one has an error.
pub(super) fn read<'a>(objects: &Objects<'a>) -> Option<Vec<Quota<'a>>> {
    objects.read(&INVALID_QUOTAS, |object, form| {
        let used = object.get("status").get("used");
        Quota {
            object,
            hard: form.amounts(object.get("spec").get("hard")),
            used: form.amounts(used),
            has_status: used.is_set(),
            is_unsettled: false,
        }
    })
}

/// The quotas of one namespace, each name once. The first gives the bounds, and the first with a
/// `status` what is used. So a manifest can edit the quota of a dump.
pub(super) fn merge_namesakes<'a>(all: impl Iterator<Item = Quota<'a>>) -> Vec<Quota<'a>> {
    let mut quotas: Vec<Quota<'a>> = Vec::new();
    for quota in all {
        let is_namesake = |first: &&mut Quota<'a>| first.name() == quota.name();
        match quotas.iter_mut().find(is_namesake) {
            Some(first) if first.has_status => {}
            Some(first) => {
                first.used = quota.used;
                first.has_status = quota.has_status;
            }
            None => quotas.push(quota),
        }
    }
    quotas
}

impl<'a> Quota<'a> {
    pub fn name(&self) -> &'a str {
        Object::over(self.object).metadata().name().text()
    }

    fn scopes(&self) -> Field<'a> {
        self.object.get("spec").get("scopes")
    }

    fn scope_expressions(&self) -> Field<'a> {
        let selector = self.object.get("spec").get("scopeSelector");
        selector.get("matchExpressions")
    }

    /// Whether it counts objects other than Pods, which no scope matches.
    pub fn counts_objects(&self) -> bool {
        !self.scopes().has_content() && !self.scope_expressions().has_content()
    }

    /// Whether a Pod is in all of its scopes.
    pub fn counts_pod(&self, pod: PodSpec<'_>, default_class: Option<&str>) -> bool {
        let own_class = pod.priority_class_name().str().filter(|it| !it.is_empty());
        let class = own_class.or(default_class);
        let is_in = |scope: Field<'_>| match scope.text() {
            "Terminating" => pod.active_deadline().is_set(),
            "NotTerminating" => !pod.active_deadline().is_set(),
            "BestEffort" => is_best_effort(pod),
            "NotBestEffort" => !is_best_effort(pod),
            "PriorityClass" => class.is_some(),
            "CrossNamespacePodAffinity" => looks_across_namespaces(pod),
            _ => false,
        };
        let holds = |expression: Field<'_>| match expression.get("scopeName").text() {
            "PriorityClass" => Requirement::over(expression).holds(class),
            _ => is_in(expression.get("scopeName")),
        };
        self.scopes().items().all(is_in) && self.scope_expressions().items().all(holds)
    }

    /// A quota on CPU or memory takes no Pod with a container that leaves it open, unless the Pod
    /// has resources of its own.
    pub fn refuses_open_container(&self, pod: PodSpec<'_>) -> Option<Stop> {
        if has_own_resources(pod) {
            return None;
        }
        for (key, _) in self.hard.iter() {
            let (is_limit, resource) = match key.strip_prefix("limits.") {
                Some(resource) => (true, resource),
                None => (false, key.strip_prefix("requests.").unwrap_or(key)),
            };
            if !["cpu", "memory"].contains(&resource) {
                continue;
            }
            let is_open = |container: &Container<'_>| {
                let resources = container.resources();
                resources.limits().get(resource).is_absent()
                    && (is_limit || resources.requests().get(resource).is_absent())
            };
            if let Some(container) = pod.all_containers().find(is_open) {
                let what = if is_limit { "limit" } else { "request" };
                let reason = format!(
                    "counts {}, and {} has no such {what} and gets none from a LimitRange",
                    quote(key),
                    describe(container)
                );
                return Some(self.stop(key, &reason).at(*container.resources()));
            }
        }
        None
    }

    /// For how many more objects of this usage it has room, and the key that runs out first. `None`
    /// if it charges nothing for them.
    pub fn room(&self, each: &Amounts) -> Option<(i64, &str)> {
        let rooms = self.hard.iter().filter_map(|(key, _)| {
            let room = self.left(key).nanos().checked_div(each.of(key).nanos())?;
            Some((i64::try_from(room).unwrap_or(i64::MAX), key))
        });
        rooms.min()
    }

    fn left(&self, key: &str) -> Quantity {
        let left = self.hard.of(key) + self.used.of(key) * -1;
        left.max(Quantity::default())
    }

    /// Charges for `count` objects. A negative count gives room back.
    pub fn charge(&mut self, each: &Amounts, count: i64) {
        let used = self.hard.iter().map(|(key, _)| {
            let used = self.used.of(key) + each.of(key) * count;
            (key, used.max(Quantity::default()))
        });
        self.used = used.collect();
    }

    /// Says that `subject`, which needs `needed`, finds too little of `key` left.
    pub fn shortage(&self, key: &str, subject: &str, needed: Quantity) -> Stop {
        let mut needed_text = usage::readable(key, needed);
        let mut left_text = usage::readable(key, self.left(key));
        // One byte too many is enough to be refused, and rounding would hide it.
        if needed_text == left_text {
            needed_text = needed.to_string();
            left_text = self.left(key).to_string();
        }
        let reason = format!(
            "has {left_text} of its {} {} left, and {subject} needs {needed_text}",
            usage::readable(key, self.hard.of(key)),
            quote(key)
        );
        self.stop(key, &reason)
    }

    fn stop(&self, key: &str, predicate: &str) -> Stop {
        let reason = format!("the ResourceQuota {} {predicate}", quote(self.name()));
        let bound = self.object.get("spec").get("hard").get(key);
        Stop::new(Step::ResourceQuota, reason).caused_by(self.object, bound)
    }

    /// The keys that look like a bound on an extended resource, but that no Pod is charged under.
    pub fn idle_keys(&self) -> impl Iterator<Item = &str> {
        self.hard.iter().map(|(key, _)| key).filter(|key| {
            let is_counted = key.starts_with("requests.") || key.starts_with("count/");
            !is_counted
                && key.contains('/')
                && !key.contains("k8s.io/")
                && !key.contains("openshift.io/")
        })
    }
}

fn has_own_resources(pod: PodSpec<'_>) -> bool {
    pod.resources().requests().has_content() || pod.resources().limits().has_content()
}

/// Whether a Pod asks for neither CPU nor memory. Its own resources, if it has any, decide alone.
fn is_best_effort(pod: PodSpec<'_>) -> bool {
    let asks = |resources: Resources<'_>| {
        let maps = [resources.requests(), resources.limits()];
        let mut amounts = maps
            .into_iter()
            .flat_map(|map| [map.get("cpu"), map.get("memory")]);
        amounts.any(|amount| amount.quantity() > Some(Quantity::default()))
    };
    if has_own_resources(pod) {
        return !asks(pod.resources());
    }
    !pod.all_containers().map(Container::resources).any(asks)
}

fn looks_across_namespaces(pod: PodSpec<'_>) -> bool {
    let names_namespaces =
        |term: PodTerm<'_>| term.namespaces().has_content() || term.namespace_selector().is_set();
    let affinities = [pod.affinity().pod(), pod.affinity().pod_anti()];
    affinities.into_iter().any(|affinity| {
        let preferred = affinity.preferred().iter().map(|it| it.pod_term());
        affinity
            .required()
            .iter()
            .chain(preferred)
            .any(names_namespaces)
    })
}
