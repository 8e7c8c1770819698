//! The LimitRanges and ResourceQuotas of one namespace, with what has been charged so far.

use std::collections::HashMap;

use rayward_base::finding::quote;
use rayward_base::tree::Field;
use rayward_kuberay::model::{Object, Pod, PodSpec, View};
use rayward_kuberay::render::keys;

use super::limit_range::LimitRange;
use super::resource_quota::{self, Quota};
use super::usage;
use crate::inventory::{Objects, governs};
use crate::{PodSet, Stop};

pub(super) struct Ledger<'a> {
    namespace: &'a str,
    pub ranges: Vec<&'a LimitRange<'a>>,
    quotas: Vec<Quota<'a>>,
    default_class: Option<&'a str>,
    /// The Pods of Ray that are there already, until a planned cluster claims them as its own.
    live_pods: HashMap<Owner<'a>, Vec<Pod<'a>>>,
}

/// What a live Pod belongs to, by name.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Owner<'a> {
    Cluster(&'a str),
    /// A RayJob's submitter Job.
    Job(&'a str),
}

/// How many Pods of a set the API server takes.
pub(super) struct Admitted {
    pub pods: i64,
    /// What refuses the others.
    pub refusal: Option<Stop>,
    /// Whether there is room for part of a further replica.
    pub has_partial_replica: bool,
}

impl<'a> Ledger<'a> {
    pub fn new(
        namespace: &'a str,
        ranges: Vec<&'a LimitRange<'a>>,
        quotas: &[Quota<'a>],
        pods: &Objects<'a>,
        default_class: Option<&'a str>,
    ) -> Self {
        let quotas = quotas.iter().filter(|it| governs(it.object, namespace));
        let mut quotas = resource_quota::merge_namesakes(quotas.cloned());
        let mut live_pods = Vec::new();
        if !quotas.is_empty() {
            let pods = pods.items.iter().map(|pod| Pod::over(pod.field));
            let is_here =
                |pod: &Pod<'_>| pod.metadata().namespace().str().unwrap_or("default") == namespace;
            live_pods.extend(pods.filter(is_here));
        }
        // A quota from a manifest has no account yet, and its controller would add up the Pods.
        for quota in quotas.iter_mut().filter(|quota| !quota.has_status) {
            for pod in &live_pods {
                if quota.counts_pod(pod.spec(), None) {
                    quota.charge(&usage::of_live_pod(**pod), 1);
                }
            }
        }
        let mut by_owner: HashMap<_, Vec<_>> = HashMap::new();
        for pod in live_pods {
            let labels = pod.metadata().labels();
            let cluster = labels.get(keys::CLUSTER).str().map(Owner::Cluster);
            if let Some(owner) = cluster.or(labels.get("job-name").str().map(Owner::Job)) {
                by_owner.entry(owner).or_default().push(pod);
            }
        }
        Self {
            namespace,
            ranges,
            quotas,
            default_class,
            live_pods: by_owner,
        }
    }

    /// What a reader should know about these quotas.
    pub fn assumptions(&self, pods: &Objects<'_>) -> Vec<String> {
        let mut notes = Vec::new();
        let is_in_use = |quota: &Quota<'_>| quota.used.iter().any(|(_, used)| !used.is_zero());
        if !pods.is_given && self.quotas.iter().any(is_in_use) {
            notes.push(format!(
                "no Pods are given, so a workload that runs in {} already counts twice against \
                 its quotas",
                quote(self.namespace)
            ));
        }
        for quota in &self.quotas {
            for key in quota.idle_keys() {
                let resource = key.strip_prefix("limits.").unwrap_or(key);
                notes.push(format!(
                    "{} in the ResourceQuota {} limits nothing; {} would",
                    quote(key),
                    quote(quota.name()),
                    quote(&format!("requests.{resource}"))
                ));
            }
        }
        notes
    }

    /// Gives back the room of the live Pods that a planned cluster takes the place of. True if
    /// there are any.
    pub fn release_pods(&mut self, owner: Owner<'a>) -> bool {
        let Some(pods) = self.live_pods.remove(&owner) else {
            return false;
        };
        for pod in pods {
            let usage = usage::of_live_pod(*pod);
            for quota in &mut self.quotas {
                if quota.counts_pod(pod.spec(), None) {
                    quota.charge(&usage, -1);
                }
            }
        }
        true
    }

    /// The same for another object of a cluster that runs.
    pub fn release_object(&mut self, object: Object<'_>) {
        let usage = usage::of_object(object);
        for quota in &mut self.quotas {
            if quota.has_status && quota.counts_objects() {
                quota.charge(&usage, -1);
            }
        }
    }

    /// The same for Pods that are known to run, though no input lists them.
    pub fn release_unlisted(&mut self, set: &PodSet) {
        let pod = set.pod().spec();
        for position in self.counting(pod) {
            let quota = &mut self.quotas[position];
            if quota.has_status {
                quota.charge(&usage::of_pod(pod), -set.count());
            }
        }
    }

    /// Charges for an object that is no Pod, or says why it is refused.
    pub fn create_object(&mut self, object: Object<'_>) -> Result<(), Box<Stop>> {
        let kind = object.kind().text();
        if kind == "PersistentVolumeClaim"
            && let Some(stop) = self.refusal_of_claim(*object)
        {
            return Err(Box::new(stop));
        }
        let usage = usage::of_object(object);
        for quota in self.quotas.iter().filter(|quota| quota.counts_objects()) {
            if let Some((0, key)) = quota.room(&usage) {
                let subject = format!("the {kind} {}", quote(object.metadata().name().text()));
                let stop = quota.shortage(key, &subject, usage.of(key));
                return Err(Box::new(stop.at(*object)));
            }
        }
        for quota in &mut self.quotas {
            if quota.counts_objects() {
                quota.charge(&usage, 1);
            }
        }
        Ok(())
    }

    fn refusal_of_claim(&self, claim: Field<'_>) -> Option<Stop> {
        let mut ranges = self.ranges.iter();
        ranges.find_map(|range| range.refuses_claim(claim))
    }

    /// Charges for as many Pods of a set as there is room for, in whole replicas of `hosts` Pods.
    pub fn create_pods(&mut self, set: &PodSet, hosts: i64) -> Admitted {
        let pod = set.pod().spec();
        let counting = self.counting(pod);
        let mut ranges = self.ranges.iter();
        let refusal = ranges.find_map(|range| range.refuses_pod(pod)).or_else(|| {
            let mut quotas = counting.iter().map(|position| &self.quotas[*position]);
            quotas.find_map(|quota| quota.refuses_open_container(pod))
        });
        if refusal.is_some() {
            return Admitted {
                pods: 0,
                refusal,
                has_partial_replica: false,
            };
        }

        let each = usage::of_pod(pod);
        let rooms = counting.iter().filter_map(|position| {
            let (room, key) = self.quotas[*position].room(&each)?;
            Some((room, *position, key.to_owned()))
        });
        let tightest = rooms.min().filter(|(room, ..)| *room < set.count());
        let (pods, has_partial_replica) = match tightest {
            Some((room, ..)) => (room - room % hosts, room % hosts > 0),
            None => (set.count(), false),
        };
        for position in counting {
            let quota = &mut self.quotas[position];
            quota.charge(&each, pods);
            quota.is_unsettled |= has_partial_replica;
        }
        let refusal = tightest.map(|(_, position, key)| {
            let subject = if hosts > 1 { "a replica" } else { "a Pod" };
            self.quotas[position].shortage(&key, subject, each.of(&key) * hosts)
        });
        Admitted {
            pods,
            refusal,
            has_partial_replica,
        }
    }

    /// Notes that the charge for such a Pod cannot be told.
    pub fn unsettle(&mut self, pod: PodSpec<'_>) {
        for position in self.counting(pod) {
            self.quotas[position].is_unsettled = true;
        }
    }

    /// Whether the room that is left for such a Pod cannot be told.
    pub fn is_unsettled_for(&self, pod: PodSpec<'_>) -> bool {
        let mut counting = self.counting(pod).into_iter();
        counting.any(|position| self.quotas[position].is_unsettled)
    }

    /// The positions of the quotas that count a new Pod.
    fn counting(&self, pod: PodSpec<'_>) -> Vec<usize> {
        let counts = |position: &usize| self.quotas[*position].counts_pod(pod, self.default_class);
        (0..self.quotas.len()).filter(counts).collect()
    }
}
