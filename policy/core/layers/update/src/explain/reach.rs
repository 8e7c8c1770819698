//! What one edit asks for, found by rendering the resource with and without it.

use std::collections::HashMap;

use rayward_base::kube::Kind;
use rayward_base::tree::Node;
use rayward_kuberay::render::RayGroup;

use crate::compare::{changes_autoscaling, makes_same_pods};
use crate::goal::{Goal, is_namesake, kind_of};
use crate::hash;
use crate::likeness::{is_alike, is_same};

/// The differences between two renderings.
#[derive(Default)]
pub struct Reach {
    /// The groups whose Pods differ.
    pub pods: Vec<String>,
    /// The groups that differ in their number of Pods, or that only one of the two has.
    pub sizes: Vec<String>,
    /// The objects that differ or that only one of the two has, but for Ray resources.
    pub objects: Vec<Node>,
    /// Whether a running autoscaler would act otherwise.
    pub autoscaler: bool,
    /// Whether the RayCluster differs, in its spec or its metadata.
    pub cluster: bool,
    /// Whether KubeRay's hash of the cluster's spec differs.
    pub hash: bool,
}

impl Reach {
    pub fn between(without: &Goal, with: &Goal) -> Self {
        let mut reach = Self {
            pods: with_other_pods(without, with),
            sizes: resized(without, with),
            ..Self::default()
        };
        reach.compare_objects(without, with);
        reach.compare_objects(with, without);
        reach.cluster = without.cluster.is_some() != with.cluster.is_some();
        if let (Some(old), Some(new)) = (&without.cluster, &with.cluster) {
            reach.autoscaler = changes_autoscaling(old.spec(), new.spec());
            reach.hash = !is_same(&hash::of_resource(without), &hash::of_resource(with));
            reach.cluster = reach.hash || !is_alike(old.node(), new.node());
        }
        reach
    }

    fn compare_objects(&mut self, one: &Goal, other: &Goal) {
        for object in one.workload.objects.iter().map(|object| &object.node) {
            let mut others = other.workload.objects.iter().map(|object| &object.node);
            let has_twin = others.any(|it| is_namesake(it, object) && is_alike(it, object));
            let is_listed = self.objects.iter().any(|it| is_namesake(it, object));
            if !has_twin && !is_listed && Kind::named(kind_of(object)).is_none() {
                self.objects.push(object.clone());
            }
        }
    }
}

fn with_other_pods(without: &Goal, with: &Goal) -> Vec<String> {
    let mut unmatched = groups_by_name(without);
    let mut names = Vec::new();
    for new in &with.workload.groups {
        let name = new.group().name();
        if unmatched
            .remove(name)
            .is_some_and(|old| !makes_same_pods(old, new))
        {
            names.push(name.to_owned());
        }
    }
    names
}

/// The groups that differ in their number of Pods, or that only one of the two has.
pub fn resized(without: &Goal, with: &Goal) -> Vec<String> {
    let mut unmatched = groups_by_name(without);
    let mut names = Vec::new();
    for new in &with.workload.groups {
        let name = new.group().name();
        if unmatched
            .remove(name)
            .is_none_or(|old| old.count != new.count)
        {
            names.push(name.to_owned());
        }
    }
    names.extend(unmatched.into_keys().map(String::from));
    names.sort();
    names
}

fn groups_by_name(goal: &Goal) -> HashMap<&str, &RayGroup> {
    let groups = goal.workload.groups.iter();
    groups.map(|it| (it.group().name(), it)).collect()
}
