//! What a resource holds already, and so must not be counted against it.

use rayward_base::tree::Field;
use rayward_kuberay::model::HEAD_GROUP;

use super::flavors::Share;
use super::pod_sets::Request;
use super::route::Applicant;
use crate::Amounts;
use crate::amounts::PODS;
use crate::inventory::governs;

/// The quota of a Workload that Kueue made for a resource earlier.
pub(super) struct Held<'a> {
    /// The name of its ClusterQueue.
    pub queue: &'a str,
    pub shares: Vec<Share>,
    /// Whether that is just what the resource asks for now.
    pub is_unchanged: bool,
}

/// The Workloads of a resource that have not finished. An elastic one has two while it grows.
pub(super) fn workloads_of<'a>(applicant: Applicant<'a>) -> impl Iterator<Item = Field<'a>> {
    let resource = applicant.workload;
    let is_resource = move |owner: Field<'_>| {
        owner.get("kind").text() == resource.kind.name()
            && owner.get("name").str() == resource.metadata().name().str()
    };
    let is_finish = |condition: Field<'_>| {
        condition.get("type").text() == "Finished" && condition.get("status").text() == "True"
    };
    let workloads = applicant.setup.workloads.iter().copied();
    workloads.filter(move |workload| {
        let mut owners = workload.get("metadata").get("ownerReferences").items();
        let mut conditions = workload.get("status").get("conditions").items();
        governs(*workload, applicant.namespace)
            && owners.any(is_resource)
            && !conditions.any(is_finish)
    })
}

impl<'a> Held<'a> {
    /// `None` if the Workload has no quota.
    pub fn by(workload: Field<'a>, requests: &[Request]) -> Option<Self> {
        let admission = workload.get("status").get("admission").set()?;
        let pod_sets = admission.get("podSetAssignments").items();
        let mut held = Self {
            queue: admission.get("clusterQueue").text(),
            shares: Vec::new(),
            is_unchanged: pod_sets.len() == requests.len(),
        };
        for (set, pod_set) in pod_sets.enumerate() {
            let used = Amounts::listed_in(pod_set.get("resourceUsage"));
            let request = requests.get(set);
            held.is_unchanged &= request.is_some_and(|it| is_same(it, pod_set, &used));
            for (resource, flavor) in pod_set.get("flavors").entries() {
                held.shares.push(Share {
                    set,
                    flavor: flavor.text().to_owned(),
                    resource: resource.to_owned(),
                    amount: used.of(resource),
                });
            }
        }
        Some(held)
    }
}

fn is_same(request: &Request, pod_set: Field<'_>, used: &Amounts) -> bool {
    let name = match pod_set.get("name").text() {
        "head" => HEAD_GROUP,
        name => name,
    };
    let total = request.total();
    let mut resources = total.iter().chain(used.iter()).map(|(name, _)| name);
    request.name.eq_ignore_ascii_case(name)
        && pod_set
            .get("count")
            .int()
            .is_none_or(|count| count == request.count)
        && resources.all(|name| name == PODS || total.of(name) == used.of(name))
}
