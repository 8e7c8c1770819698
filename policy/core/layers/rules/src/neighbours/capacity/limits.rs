//! The objects that limit what a workload gets, and its trial against them.

use rayward_base::finding::Elsewhere;
use rayward_base::tree::Node;
use rayward_index::{Neighbour, ObjectKind};
use rayward_plan::{At, Cause, Trial};

use crate::Context;
use crate::neighbours::lookup::{governs, is_rewritten_by_kustomize, is_unfinished, namespace};

/// The neighbours of some kinds that may act on a workload.
pub(super) struct Limits<'a> {
    context: &'a Context<'a>,
    neighbours: Vec<&'a Neighbour>,
    objects: Vec<Node>,
}

impl<'a> Limits<'a> {
    /// `None` if there is no object of the kinds in `needed`, or if a tool has yet to fill in or
    /// patch the objects. Those of the kinds in `also` are asked for only then.
    pub fn gather(
        context: &'a Context<'a>,
        needed: &[ObjectKind],
        also: &[ObjectKind],
    ) -> Option<Self> {
        let workload = context.workload;
        let namespace = namespace(workload).or(Some(workload.target.namespace()));
        let of_kinds = |kinds: &[ObjectKind]| -> Vec<&'a Neighbour> {
            let all = kinds.iter().flat_map(|kind| context.neighbours.all(*kind));
            all.filter(|object| governs(object, namespace)).collect()
        };
        let mut neighbours = of_kinds(needed);
        if neighbours.is_empty() || is_rewritten_by_kustomize(context.neighbours) {
            return None;
        }
        neighbours.extend(of_kinds(also));
        let objects: Vec<Node> = neighbours.iter().map(|it| it.object()).collect();
        let is_open = |object: &Node| is_unfinished(object.field().get("spec"));
        if objects.iter().any(is_open) {
            return None;
        }
        Some(Self {
            context,
            neighbours,
            objects,
        })
    }

    /// Adds objects that act on the workload from another namespace.
    pub fn extend(&mut self, neighbours: &[&'a Neighbour]) {
        self.objects.extend(neighbours.iter().map(|it| it.object()));
        self.neighbours.extend(neighbours);
    }

    /// What becomes of the workload at a size, with the cluster to itself.
    pub fn trial(&self, at: At) -> Option<Trial> {
        Trial::run(self.context.ray, &self.objects, at)
    }

    /// The same with one replica in the group at `position`, which is at zero.
    pub fn trial_with_replica(&self, at: At, position: usize) -> Option<Trial> {
        Trial::with_replica(self.context.ray, &self.objects, at, position)
    }

    /// The same for the cluster that a RayService's upgrade starts beside the first.
    pub fn trial_of_second_cluster(&self, at: At) -> Option<Trial> {
        Trial::of_second_cluster(self.context.ray, &self.objects, at)
    }

    /// Where the cause of a stop is written.
    pub fn locate(&self, cause: &Cause) -> Option<Elsewhere> {
        let object = self.neighbours.iter().find(|object| {
            object.kind == cause.kind.as_str()
                && object.name == cause.name.as_str()
                && object.namespace.as_deref() == cause.namespace.as_deref()
        })?;
        Some(object.locate(cause.place.clone()))
    }
}
