//! What the Kubernetes cluster holds: the objects of all side inputs, sorted by kind.
//!
//! To use a further kind, give it a field in [`Inventory`] and an arm in [`Inventory::add`], and
//! list it in `kinds_mut`.

use std::collections::HashMap;
use std::collections::hash_map::Entry;

use rayward_base::finding::{Rule, count, quote};
use rayward_base::tree::{Field, Node};
use rayward_kuberay::model::{Object, View};

use crate::input::{Form, Located, SideText};
use crate::pools::POOL_LIST;
use crate::rules::{INVALID_NODES, INVALID_PODS};
use crate::{Inputs, Step};

/// The ConfigMaps that YuniKorn reads. The first overrides the second.
const YUNIKORN_CONFIG_MAPS: [&str; 2] = ["yunikorn-configs", "yunikorn-defaults"];
/// The key of the queues in them.
pub(super) const QUEUES_KEY: &str = "queues.yaml";
/// The key of Kueue's `Configuration` in its ConfigMap.
pub(super) const KUEUE_CONFIG_KEY: &str = "controller_manager_config.yaml";
const KUEUE: &str = "kueue.x-k8s.io";

/// An input that must hold objects of one kind and nothing else.
struct OneKind {
    kind: &'static str,
    rule: &'static Rule,
    /// The command that prints such a text.
    command: &'static str,
}

static NODES: OneKind = OneKind {
    kind: "Node",
    rule: &INVALID_NODES,
    command: "kubectl get nodes -o yaml",
};
static PODS: OneKind = OneKind {
    kind: "Pod",
    rule: &INVALID_PODS,
    command: "kubectl get pods -A -o yaml",
};

/// The side inputs, parsed.
pub(super) struct SideTexts<'a> {
    nodes: Option<SideText<'a>>,
    pods: Option<SideText<'a>>,
    queues: Option<SideText<'a>>,
    cluster: Vec<SideText<'a>>,
    pub demands: Option<SideText<'a>>,
    /// Objects among the manifests, which replace those of their name in `cluster`.
    pub applied: SideText<'a>,
}

impl<'a> SideTexts<'a> {
    pub fn parse(inputs: &Inputs<'a>, applied: Vec<Node>) -> Self {
        let parse = |input| SideText::parse_with(input, inputs.cache);
        Self {
            applied: SideText::of_objects(applied.into_iter()),
            nodes: inputs.nodes.map(parse),
            pods: inputs.pods.map(parse),
            queues: inputs.queues.map(parse),
            cluster: inputs.cluster.iter().copied().map(parse).collect(),
            demands: inputs.demands.map(parse),
        }
    }

    pub fn iter(&self) -> impl Iterator<Item = &SideText<'a>> {
        self.nodes
            .iter()
            .chain(&self.pods)
            .chain(&self.queues)
            .chain(&self.cluster)
            .chain(&self.demands)
    }
}

/// The objects that a plan uses, not yet read beyond their kind and name.
#[derive(Default)]
pub(super) struct Inventory<'a> {
    pub nodes: Objects<'a>,
    pub pods: Objects<'a>,
    /// YuniKorn's configuration: a `queues.yaml`, or the ConfigMap that holds it.
    pub queues: Objects<'a>,
    pub namespaces: Objects<'a>,
    pub limit_ranges: Objects<'a>,
    pub resource_quotas: Objects<'a>,
    pub priority_classes: Objects<'a>,
    pub kueue: KueueObjects<'a>,
    /// Karpenter's NodePools.
    pub node_pools: Objects<'a>,
    /// Documents with a list of `pools`, which describe those of other autoscalers.
    pub pool_lists: Objects<'a>,
    /// Whether the cluster may well hold more objects than these.
    pub is_partial: bool,
}

/// The objects of Kueue's API groups.
#[derive(Default)]
pub(super) struct KueueObjects<'a> {
    pub cluster_queues: Objects<'a>,
    pub local_queues: Objects<'a>,
    pub flavors: Objects<'a>,
    pub cohorts: Objects<'a>,
    pub priority_classes: Objects<'a>,
    pub workloads: Objects<'a>,
    /// A `Configuration`, or the ConfigMap that holds one.
    pub configuration: Objects<'a>,
}

/// The objects of one kind.
#[derive(Default)]
pub(super) struct Objects<'a> {
    pub items: Vec<Located<'a>>,
    /// Whether the inputs tell of this kind at all. An empty list does.
    pub is_given: bool,
    /// Whether some may be missing, since a text that could hold them was refused.
    pub is_incomplete: bool,
}

impl<'a> Inventory<'a> {
    /// The inputs for one kind come first, so that they win where `cluster` has the same object.
    pub fn gather(texts: &'a SideTexts<'a>, notes: &mut Vec<String>) -> Self {
        let mut inventory = Self::default();
        if let Some(text) = &texts.nodes {
            inventory.nodes.is_given = true;
            inventory.nodes.is_incomplete = !inventory.add_only(&NODES, text);
        }
        if let Some(text) = &texts.pods {
            inventory.pods.is_given = true;
            inventory.pods.is_incomplete = !inventory.add_only(&PODS, text);
        }
        let held = texts.cluster.iter().flat_map(SideText::roots);
        for root in texts.applied.roots().chain(held) {
            inventory.add_any(root);
        }
        inventory.choose_queues(texts.queues.as_ref());

        if !texts.cluster.iter().all(SideText::is_readable) {
            for objects in inventory.kinds_mut() {
                objects.is_incomplete = true;
            }
            inventory.resource_quotas.is_incomplete = true;
            inventory.queues.is_incomplete |= texts.queues.is_none();
        }
        let repeats: usize = inventory.kinds_mut().map(Objects::drop_repeats).sum();
        if repeats > 0 {
            notes.push(format!(
                "an object that several inputs hold is taken from the first, which leaves out {}",
                count(repeats, "repeat")
            ));
        }
        inventory
    }

    /// The objects of one text.
    pub fn of_text(text: &'a SideText<'a>) -> Self {
        let mut inventory = Self {
            is_partial: true,
            ..Self::default()
        };
        for root in text.roots() {
            inventory.add_any(root);
        }
        inventory
    }

    /// The steps that the inputs tell of, in their order.
    pub fn steps(&self) -> Vec<Step> {
        let kinds = [
            (Step::Kueue, &self.kueue.cluster_queues),
            (Step::LimitRange, &self.limit_ranges),
            (Step::ResourceQuota, &self.resource_quotas),
            (Step::Queue, &self.queues),
            (Step::Nodes, &self.nodes),
            (Step::Nodes, &self.node_pools),
            (Step::Nodes, &self.pool_lists),
        ];
        let given = kinds.iter().filter(|(_, objects)| objects.is_given);
        let mut steps: Vec<_> = given.map(|(step, _)| *step).collect();
        steps.dedup();
        steps
    }

    /// Every kind but YuniKorn's configuration and ResourceQuotas, whose repeats are settled in
    /// other ways.
    fn kinds_mut(&mut self) -> impl Iterator<Item = &mut Objects<'a>> {
        let kinds = [
            &mut self.nodes,
            &mut self.pods,
            &mut self.namespaces,
            &mut self.limit_ranges,
            &mut self.priority_classes,
            &mut self.kueue.local_queues,
            &mut self.kueue.flavors,
            &mut self.kueue.cohorts,
            &mut self.kueue.priority_classes,
            &mut self.kueue.workloads,
            &mut self.kueue.configuration,
            &mut self.node_pools,
            &mut self.pool_lists,
        ];
        kinds.into_iter()
    }

    /// Files an object under its kind. One that no part of a plan uses is passed over.
    fn add(&mut self, kind: &str, object: Located<'a>) {
        if let Some(objects) = self.objects_for(kind, object.field) {
            objects.is_given = true;
            objects.items.push(object);
        }
    }

    /// Where an object belongs, if a plan uses it.
    pub fn objects_for(&mut self, kind: &str, object: Field<'_>) -> Option<&mut Objects<'a>> {
        let version = object.get("apiVersion").text();
        let group = version.split_once('/').map_or("", |(group, _)| group);
        // Other projects have kinds of the same names. An item of a typed list states no group.
        let is_of = |expected: &str| group.is_empty() || group == expected;
        let objects = match kind {
            "Node" => &mut self.nodes,
            "Pod" => &mut self.pods,
            "Namespace" if is_of("") => &mut self.namespaces,
            "LimitRange" if is_of("") => &mut self.limit_ranges,
            "ResourceQuota" if is_of("") => &mut self.resource_quotas,
            "PriorityClass" if is_of("scheduling.k8s.io") => &mut self.priority_classes,
            "ClusterQueue" if is_of(KUEUE) => &mut self.kueue.cluster_queues,
            "LocalQueue" if is_of(KUEUE) => &mut self.kueue.local_queues,
            "ResourceFlavor" if is_of(KUEUE) => &mut self.kueue.flavors,
            "Cohort" if is_of(KUEUE) => &mut self.kueue.cohorts,
            "WorkloadPriorityClass" if is_of(KUEUE) => &mut self.kueue.priority_classes,
            "Workload" if is_of(KUEUE) => &mut self.kueue.workloads,
            "Configuration" if group == "config.kueue.x-k8s.io" => &mut self.kueue.configuration,
            "ConfigMap" if holds_kueue_config(object) => &mut self.kueue.configuration,
            "ConfigMap" if yunikorn_rank(object).is_some() => &mut self.queues,
            "NodePool" if is_of("karpenter.sh") => &mut self.node_pools,
            POOL_LIST => &mut self.pool_lists,
            // These two are no Kubernetes objects, but they can mean nothing else.
            "" if object.get("partitions").is_set() => &mut self.queues,
            "" if object.get("pools").is_set() => &mut self.pool_lists,
            _ => return None,
        };
        Some(objects)
    }

    /// Adds an object or a list of them.
    fn add_any(&mut self, root: Located<'a>) {
        each_object(root.field, "", &mut |kind, object| {
            self.add(kind, root.at(object));
        });
    }

    /// Adds the objects of a text for one kind. False if anything else is in it.
    fn add_only(&mut self, expected: &OneKind, text: &'a SideText<'a>) -> bool {
        let mut is_sound = text.is_readable();
        for root in text.roots() {
            let objects = root.read(expected.rule, |root, form| expected.objects_in(root, form));
            is_sound &= objects.is_some();
            for object in objects.into_iter().flatten() {
                self.add(expected.kind, root.at(object));
            }
        }
        is_sound
    }

    /// Keeps the one configuration that counts: the input for queues, or else the ConfigMap that
    /// YuniKorn prefers.
    fn choose_queues(&mut self, text: Option<&'a SideText<'a>>) {
        if let Some(text) = text {
            self.queues = Objects {
                items: text.roots().collect(),
                is_given: true,
                is_incomplete: !text.is_readable(),
            };
            return;
        }
        let items = &mut self.queues.items;
        items.sort_by_key(|object| yunikorn_rank(object.field));
        items.truncate(1);
    }
}

impl<'a> Objects<'a> {
    /// What `reader` makes of each, unless one is refused or some may be missing. All are read
    /// either way, so that every fault is reported at once.
    pub fn read<T>(
        &self,
        rule: &'static Rule,
        mut reader: impl FnMut(Field<'a>, &mut Form<'_>) -> T,
    ) -> Option<Vec<T>> {
        let values: Vec<Option<T>> = self
            .items
            .iter()
            .map(|object| object.read(rule, &mut reader))
            .collect();
        if self.is_incomplete {
            return None;
        }
        values.into_iter().collect()
    }

    /// Drops the objects that an earlier text holds too, and counts them. Dumps overlap, as those
    /// of `kubectl get all` and `kubectl get pods` do. A repeat within one text is left to the
    /// reader.
    fn drop_repeats(&mut self) -> usize {
        let before = self.items.len();
        let mut firsts: HashMap<_, Located<'a>> = HashMap::new();
        self.items.retain(|object| {
            let metadata = Object::over(object.field).metadata();
            let Some(name) = metadata.name().str() else {
                return true;
            };
            match firsts.entry((metadata.namespace().text(), name)) {
                Entry::Occupied(first) => first.get().shares_text_with(*object),
                Entry::Vacant(place) => {
                    place.insert(*object);
                    true
                }
            }
        });
        before - self.items.len()
    }
}

impl OneKind {
    /// The objects of a document, which is one of them or a list. Another kind is refused.
    fn objects_in<'a>(&self, root: Field<'a>, form: &mut Form<'_>) -> Vec<Field<'a>> {
        let is_list = is_list(root);
        let objects = if is_list {
            form.items(root.get("items"))
        } else {
            vec![root]
        };
        let is_other = |object: &Object<'_>| match object.kind().str() {
            Some(kind) => kind != self.kind,
            // Only the items of a list, such as a `NodeList`, may leave out their kind.
            None => !is_list || object.metadata().is_absent(),
        };
        if let Some(other) = objects.iter().copied().map(Object::over).find(is_other) {
            let mut message = format!("this is not a {} or a list of them", self.kind);
            if let Some(kind) = other.kind().str() {
                message += &format!(", but a {}", quote(kind));
            }
            form.refuse(other.kind(), message)
                .help(format!("save the output of `{}`", self.command));
        }
        objects
    }
}

/// Visits an object, or those of a list, each with its kind. The API server leaves out the kind of
/// the items of a `NodeList`, so `implied_kind` is that of an object which states none.
pub(super) fn each_object<'a>(
    object: Field<'a>,
    implied_kind: &str,
    visit: &mut dyn FnMut(&str, Field<'a>),
) {
    let kind = Object::over(object).kind().str().unwrap_or(implied_kind);
    if !is_list(object) {
        return visit(kind, object);
    }
    let item_kind = kind.strip_suffix("List").unwrap_or_default();
    for item in object.get("items").items() {
        each_object(item, item_kind, visit);
    }
}

fn is_list(object: Field<'_>) -> bool {
    object.get("items").is_set() || Object::over(object).kind().text().ends_with("List")
}

/// Other controllers keep their configuration under the same key.
fn holds_kueue_config(config_map: Field<'_>) -> bool {
    let text = config_map.get("data").get(KUEUE_CONFIG_KEY).text();
    text.contains("config.kueue.x-k8s.io/")
}

/// Whether an object that acts on a whole namespace acts on this one. One that names none gets the
/// namespace of whoever applies it, which is taken to be the workload's.
pub(super) fn governs(object: Field<'_>, namespace: &str) -> bool {
    let own = Object::over(object).metadata().namespace().text();
    own.is_empty() || own == namespace
}

/// Where a ConfigMap with queues stands among those that YuniKorn reads, if it is one of them.
fn yunikorn_rank(config_map: Field<'_>) -> Option<usize> {
    config_map.get("data").get(QUEUES_KEY).str()?;
    let name = Object::over(config_map).metadata().name().text();
    YUNIKORN_CONFIG_MAPS.iter().position(|known| *known == name)
}
