//! A Ray Pod's name, labels and annotations.

use std::collections::BTreeMap;

use rayward_base::kube::{Kind, syntax};
use rayward_base::settings::{Gate, Release};
use rayward_base::tree::{Node, node};

use super::PodBuilder;
use crate::render::object::{annotate, group_label_value, kuberay_labels, label};
use crate::render::{keys, names};

impl PodBuilder<'_> {
    pub(super) fn add_metadata(&mut self) {
        self.add_name();
        self.context.owner.adopt(&mut self.pod);
        self.add_labels();
        let overwrite = self.context.owner.annotation(keys::OVERWRITE_COMMAND);
        if overwrite.says_true() {
            let why = overwrite.causes("KubeRay copies this annotation to every Pod");
            annotate(
                &mut self.pod,
                &node!({(keys::OVERWRITE_COMMAND): "true"}).because(&why),
            );
        }
        if self.context.since(Release::V1_7) {
            let operator = self.context.target.operator();
            self.add_operator_defaults("labels", &operator.default_pod_labels);
            self.add_operator_defaults("annotations", &operator.default_pod_annotations);
        }
        if self.is_head && self.context.since(Release::V1_6) {
            let stamps = node!({
                (keys::RECREATE_HASH): (names::HASH),
                (keys::KUBERAY_VERSION): (self.context.target.reported_version()),
            });
            let why = self
                .group
                .causes("KubeRay notes this to notice a later change");
            annotate(&mut self.pod, &stamps.because(&why));
        }
    }

    fn add_name(&mut self) {
        let owner = self.context.owner;
        let metadata = self.pod.entry("metadata");
        if self.is_head && self.context.target.fixes_head_pod_name() {
            metadata.set("name", owner.derive(names::pod(owner.name(), "head")));
        } else if self.is_head {
            metadata.set(
                "generateName",
                owner.derive(names::pod(owner.name(), "head") + "-"),
            );
        } else {
            let prefix =
                names::pod(&[owner.name(), "-", self.group.name()].concat(), "worker") + "-";
            // A finding about the name should point at the part that spoils it.
            let cause = if syntax::dns_1035_label(owner.name()).is_ok() {
                self.group.group_name()
            } else {
                owner.metadata.name()
            };
            let why = cause.causes("KubeRay names a worker after its cluster and group");
            metadata.set("generateName", node!(prefix).because(&why));
            metadata.remove("name");
        }
    }

    /// Each layer overrides those before it: KubeRay's labels, the template's, the group's, and
    /// last the three that nobody may change.
    fn add_labels(&mut self) {
        let owner = self.context.owner;
        let group = self.group;
        let why = group.causes("KubeRay finds its Pods by this label");
        let fixed = node!({
            (keys::CLUSTER): (owner.metadata.name()),
            (keys::GROUP): (group_label_value(group)),
            (keys::NODE_TYPE): (self.node_type()),
        })
        .because(&why);
        let own = node!({
            (keys::IS_RAY_NODE): "yes",
            (keys::IDENTIFIER): (owner.derive(names::identifier(owner.name(), self.node_type()))),
        })
        .because(&why);
        // Setting them now as well puts them before KubeRay's other labels.
        let labels = self.pod.entry("metadata").entry("labels");
        labels.overlay(fixed.entries());
        for layer in [
            own,
            kuberay_labels(&why),
            node!(group.template().metadata().labels()),
            node!(group.labels()),
            fixed,
        ] {
            labels.overlay(layer.entries());
        }
        if !self.is_head && self.context.target.is_on(Gate::MultiHostIndexing) {
            self.add_index_labels();
        }
        if self.context.made_for() == Kind::Service {
            let why = group.causes(
                "A RayService's Serve Service selects Pods by this label; the head's turns true \
                 once its proxy is healthy",
            );
            label(
                &mut self.pod,
                &node!({(keys::SERVE): ((!self.is_head).to_string())}).because(&why),
            );
        }
    }

    fn add_index_labels(&mut self) {
        let why = self
            .group
            .replicas()
            .causes("KubeRay numbers the replicas of a group, and the hosts of a replica");
        label(
            &mut self.pod,
            &node!({(keys::REPLICA_INDEX): "0"}).because(&why),
        );
        if self.group.hosts() > 1 {
            let group_name = self.group.group_name();
            let name = node!(format!("{}-{}", self.group.name(), names::SUFFIX))
                .because(&group_name.causes("The hosts of one replica share this name"));
            label(
                &mut self.pod,
                &node!({(keys::REPLICA_NAME): name, (keys::HOST_INDEX): "0"}).because(&why),
            );
        }
    }

    fn add_operator_defaults(&mut self, map: &str, defaults: &BTreeMap<String, String>) {
        let why = self
            .group
            .template()
            .causes("The operator is configured to add this to every Ray Pod");
        for (key, value) in defaults {
            self.pod
                .entry("metadata")
                .entry(map)
                .set_default(key, Node::from(value).because(&why));
        }
    }
}
