//! The resources and labels that a running node offers to tasks and actors.

use std::collections::BTreeMap;

use rayward_kuberay::render::is_gpu;

use crate::serve::ACCELERATOR_TYPE;
use crate::{Passed, RayNode, tpu};

/// The starts of the names of resources that Ray adds for devices other than GPUs.
const OTHER_DEVICES: [&str; 4] = ["TPU", "neuron_cores", "HPU", "NPU"];

/// What is known of one label of a running node.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Label {
    /// It has this value.
    Is(String),
    /// The node does not have it.
    Missing,
    /// The manifest does not settle it.
    Unknown,
}

impl<'a> RayNode<'a> {
    /// How much of a Ray resource the node offers, if the manifest settles that.
    pub fn offered(self, resource: &str) -> Option<f64> {
        if !self.is_offer_known() {
            return None;
        }
        let amount = match resource {
            "CPU" => self.number("num-cpus"),
            // Without the flag, Ray offers the GPUs that it finds.
            "GPU" if self.may_hold(|device| device != tpu::RESOURCE) => self.number("num-gpus"),
            "GPU" => self.number_or("num-gpus", 0),
            "memory" => self.number("memory"),
            _ => return self.offered_custom(resource),
        };
        amount.map(|amount| amount as f64)
    }

    fn offered_custom(self, resource: &str) -> Option<f64> {
        // Ray gives each node such a resource, which is named after its address.
        if resource.starts_with("node:") {
            return None;
        }
        if let Some(amount) = self.custom_resources()?.get(resource) {
            return Some(*amount);
        }
        if let Some(name) = resource.strip_prefix(ACCELERATOR_TYPE) {
            return self.offered_accelerator(name);
        }
        let is_device = OTHER_DEVICES
            .iter()
            .any(|start| resource.starts_with(start));
        if is_device && self.may_hold(|device| !is_gpu(device)) {
            return None;
        }
        Some(0.0)
    }

    /// Ray gives a node 1 of the type of accelerator that it finds there.
    fn offered_accelerator(self, name: &str) -> Option<f64> {
        if !self.may_hold_device() {
            return Some(0.0);
        }
        if self.detected_accelerator().as_deref() == Some(name) {
            return Some(1.0);
        }
        let selected = self.selected_accelerators();
        let mut possible: Vec<_> = selected.iter().map(|(name, _)| name.as_str()).collect();
        if possible.is_empty() {
            // A group that declares a type says what its nodes have.
            let declared = self.custom_resources()?.keys();
            possible.extend(declared.filter_map(|key| key.strip_prefix(ACCELERATOR_TYPE)));
        }
        // Where `A100-80G` is declared, Ray finds an `A100`.
        let may_be_found = |known: &&str| *known == name || known.starts_with(&format!("{name}-"));
        (!possible.is_empty() && !possible.iter().any(may_be_found)).then_some(0.0)
    }

    /// The custom resources that the node declares, if they are known.
    pub fn custom_resources(self) -> Option<&'a BTreeMap<String, f64>> {
        let parse = || match self.passed("resources") {
            Passed::Nothing => Some(BTreeMap::new()),
            Passed::Value(json) => serde_json::from_str(json).ok(),
            _ => None,
        };
        self.cache.custom_resources.get_or_init(parse).as_ref()
    }

    /// One of the labels that the node has once it runs.
    pub fn label(self, key: &str) -> Label {
        if !self.are_labels_known() {
            return Label::Unknown;
        }
        if let Some(value) = self.spec().labels().get(key).str() {
            return Label::Is(value.to_owned());
        }
        match key {
            "ray.io/node-group" => Label::Is(self.spec().name().to_owned()),
            "ray.io/accelerator-type" if self.may_hold_device() => self
                .detected_accelerator()
                .map_or(Label::Unknown, Label::Is),
            // Ray also takes the type from a resource that is declared without a device.
            "ray.io/accelerator-type"
                if self.custom_resources().is_some_and(BTreeMap::is_empty) =>
            {
                Label::Missing
            }
            // Ray adds more labels of its own under this prefix.
            _ if key.starts_with("ray.io/") => Label::Unknown,
            _ => Label::Missing,
        }
    }

    /// The labels by which the autoscaler chooses the group. `None` if it heeds no labels, or they
    /// are not known.
    pub fn labels_heeded_by_autoscaler(self) -> Option<&'a BTreeMap<String, String>> {
        let spec = self.ray.workload.cluster()?.spec();
        let variable = spec.autoscaler_v2_env();
        let is_v1 = spec.autoscaler().version().text() == "v1"
            || variable.is_some_and(|entry| matches!(entry.value().text(), "0" | "false"));
        // Older autoscalers also read this parameter.
        if is_v1 || self.spec().params().get("labels").is_set() {
            return None;
        }
        Some(&self.node_type()?.labels)
    }

    /// The most Pods that the group can have, if that is known.
    pub fn most_pods(self) -> Option<i64> {
        let cluster = self.ray.workload.cluster()?.spec();
        let group = self.spec();
        if group.replicas().is_poisoned() || group.num_of_hosts().is_poisoned() {
            return None;
        }
        let may_scale = cluster.autoscales() || cluster.enable_autoscaling().is_poisoned();
        if !may_scale || group.is_head() {
            return Some(group.desired_pods());
        }
        // KubeRay's own count is 0 for a suspended group, and may wrap. Take whichever is larger.
        let at_max_replicas = group.max_replicas().int()?.saturating_mul(group.hosts());
        Some(at_max_replicas.max(group.most_pods()))
    }

    /// Whether the group's `labels` are all that the node is given.
    fn are_labels_known(self) -> bool {
        let spec = self.spec();
        self.is_offer_known()
            && !spec.labels().is_poisoned()
            && spec.label_refs().is_absent()
            && spec.params().get("labels").is_absent()
            && !self.param("labels-file").is_set()
            && self.container().variable("RAY_OVERRIDE_LABELS").is_none()
    }

    /// Whether the generated line decides what the node offers, and was made of sound values.
    fn is_offer_known(self) -> bool {
        *self.cache.is_offer_known.get_or_init(|| {
            let container = self.container();
            let mut limits = container.resources().limits().entries();
            self.runs_generated_line()
                && container.variable("RAY_OVERRIDE_RESOURCES").is_none()
                && !self.spec().resources().is_poisoned()
                && !limits.any(|(_, limit)| limit.is_poisoned())
        })
    }

    /// Whether the Ray container may get a GPU, or a share of one.
    pub fn may_be_given_gpu(self) -> bool {
        // KAI hands out shares of a GPU by annotation.
        let annotations = self.group.pod().metadata().annotations();
        let has_share = ["gpu-fraction", "gpu-memory"]
            .iter()
            .any(|key| !annotations.get(key).is_absent());
        has_share || self.may_hold_device()
    }

    /// Whether Ray may find an accelerator in the container, declared or not.
    fn may_hold_device(self) -> bool {
        let look = || self.may_hold(|_| true);
        *self.cache.may_hold_device.get_or_init(look)
    }

    /// The same for one kind of device, which is told by the name of its Kubernetes resource.
    fn may_hold(self, is_of_kind: fn(&str) -> bool) -> bool {
        let container = self.container();
        let resources = container.resources();
        let asks_for_device = resources.limits().entries().any(|(name, amount)| {
            let is_device = name.contains('/') && !name.starts_with("hugepages-");
            let is_some = amount.quantity().is_none_or(|amount| !amount.is_zero());
            is_device && is_some && is_of_kind(name)
        });
        asks_for_device
            || resources.limits().is_poisoned()
            || !resources.claims().is_absent()
            // Either of these shows a container the devices of its host.
            || container.security_context().privileged().is_true()
            || container.variable("NVIDIA_VISIBLE_DEVICES").is_some()
    }
}
