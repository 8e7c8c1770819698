//! All that KubeRay makes of a RayCluster, in its order.

use foldhash::HashMap;
use rayward_base::kube::Kind;
use rayward_base::settings::Gate;
use rayward_base::tree::Node;

use super::context::ClusterContext;
use super::workload::is_managed_elsewhere;
use super::{
    Creation, MANAGED_ELSEWHERE, Workload, certificates, gang, ingress, keys, network_policy, pod,
    rbac, services,
};
use crate::model::{Cluster, View};

impl Workload {
    /// Adds the objects and Pods of a cluster, then lets `parent` add what it builds on top.
    pub(super) fn add_cluster(
        &mut self,
        mut cluster: Node,
        parent: impl FnOnce(&mut Self, &ClusterContext<'_>, Creation),
    ) {
        let target = self.target.clone();
        self.cluster = Some(cluster.clone());
        let mut context = ClusterContext::new(Cluster::of(&cluster), &target);
        if gang::sizes_cluster(&context) {
            gang::leak_limits(cluster.entry("spec"), target.release);
            context = ClusterContext::new(Cluster::of(&cluster), &target);
        }
        let creation = self.postpone(
            is_managed_elsewhere(context.spec.managed_by()),
            MANAGED_ELSEWHERE,
        );
        self.create(rbac::objects(&context), creation);
        self.create(ingress::object(&context), creation);
        self.create(pod::auth::secret(&context), creation);
        self.create([services::head(&context)], creation);
        self.create(services::headless(&context), creation);
        let serve_switch = context.owner.annotation(keys::ENABLE_SERVE_SERVICE);
        if serve_switch.text() == "true" {
            let custom = services::no_custom_service(serve_switch);
            let serve = services::serve(&context, context.owner, Kind::Cluster, custom);
            self.create(serve, creation);
        }
        self.create(pod::gcs::claim(&context), creation);
        self.create(network_policy::objects(&context), creation);
        self.create(certificates::objects(&context), creation);

        // A suspended cluster keeps the objects above, and has only its Pods taken away.
        let suspended = context.spec.suspend().is_true() || context.spec.idle_suspend().is_true();
        let running = creation.later_if(suspended, "once the cluster is resumed");
        self.create(gang::pod_group_of_cluster(&context), running);
        self.add_pods(&context, running);
        parent(self, &context, running);
    }

    fn add_pods(&mut self, context: &ClusterContext<'_>, creation: Creation) {
        let scheduling = gang::Scheduling::of_cluster(context);
        let indexes_replicas = context.target.is_on(Gate::MultiHostIndexing);
        // KubeRay counts a group's Pods by their label, so groups of one name share them, even with
        // the head.
        let mut existing_by_name: HashMap<&str, Existing> = HashMap::default();
        for group in context.spec.groups() {
            let mut pods = pod::build(context, group);
            let name = pods.pod().metadata().labels().get(keys::GROUP).into();
            scheduling.mark_pod(&mut pods.pod, name);

            let existing = existing_by_name.entry(group.name()).or_default();
            let hosts = group.hosts().max(1);
            let wanted = group.desired_pods_under(context.target);
            if indexes_replicas && hosts > 1 {
                // Here KubeRay counts only replicas of several hosts. It makes none if the product
                // has wrapped to part of one.
                let replicas = if wanted % hosts == 0 {
                    wanted / hosts
                } else {
                    0
                };
                let new_replicas = (replicas - existing.multi_host_replicas).max(0);
                pods.count = new_replicas * hosts;
                pods.first_replica = existing.multi_host_replicas;
                existing.multi_host_replicas += new_replicas;
            } else {
                pods.count = (wanted - existing.pods).max(0);
                pods.first_replica = existing.next_index;
            }
            pods.creation = creation.later_if(pods.count == 0, "once this group has Pods");

            existing.pods += pods.count;
            if indexes_replicas && !group.is_head() {
                let after_last = pods.first_replica + pods.count / hosts;
                existing.next_index = existing.next_index.max(after_last);
            }
            self.groups.push(pods);
        }
    }
}

/// What the earlier groups of one name have created.
#[derive(Default)]
struct Existing {
    pods: i64,
    multi_host_replicas: i64,
    /// The first replica index that no Pod has.
    next_index: i64,
}
