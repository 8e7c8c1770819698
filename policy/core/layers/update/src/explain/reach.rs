//! What one edit asks for, found by rendering the resource with and without it.

use foldhash::HashMap;
use rayward_base::kube::Kind;
use rayward_base::tree::Node;
use rayward_kuberay::render::RayGroup;

use super::edits::{self, Edit};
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

/// What each edit asks for. `resource` is that of `new`, as the edits were found in it.
pub fn of_each(edits: &[Edit], resource: &Node, new: &Goal) -> Vec<Reach> {
    let mut reaches: Vec<_> = edits.iter().map(|edit| of_image(edit, new)).collect();
    let open = (0..edits.len()).filter(|position| reaches[*position].is_none());
    let rounds = rounds(edits, open);
    for round in rounds.into_iter().filter(|round| round.len() > 1) {
        let together: Vec<_> = round.iter().map(|position| &edits[*position]).collect();
        for (position, reach) in round.iter().zip(of_round(&together, resource, new)) {
            reaches[*position] = reach;
        }
    }
    let alone = |edit| {
        let (without, with) = render(&[edit], resource, new);
        Reach::between(&without, with.as_ref().unwrap_or(new))
    };
    let all = edits.iter().zip(reaches);
    all.map(|(edit, reach)| reach.unwrap_or_else(|| alone(edit)))
        .collect()
}

/// The most common edit needs no rendering. KubeRay hashes a worker's image, and copies it into the
/// Pods of its group and nowhere else. The head's also goes to a job's submitter.
fn of_image(edit: &Edit, new: &Goal) -> Option<Reach> {
    let group = edit.worker_group.as_ref()?;
    let mut workers = new.workload.workers().iter();
    (edit.is_of_image() && workers.any(|it| it.group().name() == group)).then(|| Reach {
        pods: vec![group.clone()],
        cluster: true,
        hash: true,
        ..Reach::default()
    })
}

/// Those of the `open` positions whose edits are to the Pods of one group: the first of each group,
/// then the second of each, and so on.
fn rounds(edits: &[Edit], open: impl Iterator<Item = usize>) -> Vec<Vec<usize>> {
    let mut rounds: Vec<Vec<usize>> = Vec::new();
    let mut counts: HashMap<&str, usize> = HashMap::default();
    for position in open {
        if let Some(group) = edits[position].only_group() {
            let earlier = counts.entry(group).or_default();
            if *earlier == rounds.len() {
                rounds.push(Vec::new());
            }
            rounds[*earlier].push(position);
            *earlier += 1;
        }
    }
    rounds
}

/// What one rendering tells of edits that are each in another group, as when all get more memory.
///
/// If nothing but Pods differs, each group that has other Pods has them by its own edit.
fn of_round(edits: &[&Edit], resource: &Node, new: &Goal) -> Vec<Option<Reach>> {
    let (without, with) = render(edits, resource, new);
    let with = with.as_ref().unwrap_or(new);
    let all = Reach::between(&without, with);
    if all.autoscaler || !all.sizes.is_empty() || !all.objects.is_empty() {
        return Vec::new();
    }
    let hashes = [&without, with].map(hash::of_resource);
    let [old_hashes, new_hashes] = hashes.each_ref().map(hash::by_group);
    let of_edit = |edit: &&Edit| {
        let group = edit.only_group()?;
        let name = all.pods.iter().find(|name| *name == group)?;
        Some(Reach {
            pods: vec![name.clone()],
            cluster: true,
            hash: !is_same(old_hashes.get(group)?, new_hashes.get(group)?),
            ..Reach::default()
        })
    };
    edits.iter().map(of_edit).collect()
}

/// The resource without some edits and, unless that is `new`, with them.
///
/// Worker groups that have none of them are left out, or many edits would take quadratic time.
fn render(edits: &[&Edit], resource: &Node, new: &Goal) -> (Goal, Option<Goal>) {
    let undone = edits::without(edits, resource);
    // Two renderings of the edited groups must cost less than one of all.
    if new.workload.workers().len() >= 2 * edits.len()
        && let Some(without) = edits::with_only_groups_of(edits, &undone)
        && let Some(with) = edits::with_only_groups_of(edits, resource)
    {
        return (new.with_resource(without), Some(new.with_resource(with)));
    }
    (new.with_resource(undone), None)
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
    names.sort_unstable();
    names
}

fn groups_by_name(goal: &Goal) -> HashMap<&str, &RayGroup> {
    let groups = goal.workload.groups.iter();
    groups.map(|it| (it.group().name(), it)).collect()
}
