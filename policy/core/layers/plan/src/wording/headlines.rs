//! The line that opens each part of a plan.

use rayward_base::finding::count;

use crate::{
    ClusterFirstPods, ClusterPlacement, ClusterQuota, Gang, GroupPlacement, Plan, ServiceGroups,
    ServiceReplicas, Step, Verdict,
};

/// What a part of a plan is about, and how it ends.
#[derive(Clone, Debug)]
pub struct Headline {
    /// What it is about.
    pub title: String,
    /// How it ends.
    pub outcome: String,
    /// Whether there is nothing to worry about.
    pub is_good: bool,
}

impl Headline {
    /// That of the queues, whether Kueue's or YuniKorn's.
    pub fn of_gangs(gangs: &[Gang]) -> Self {
        let starts = |gang: &&Gang| gang.verdict == Verdict::Starts;
        let starting = gangs.iter().filter(starts).count();
        let mut outcome = format!("{starting} of {} can start", gangs.len());
        let answers = gangs.iter().flat_map(|gang| &gang.kueue);
        let gated = sum(answers.flat_map(|it| &it.pod_sets).map(|set| set.gated));
        if gated > 0 {
            outcome += &format!(", with no quota for {}", count(gated, "added pod"));
        }
        Self {
            title: "Queues".to_owned(),
            outcome,
            is_good: starting == gangs.len() && gated == 0,
        }
    }

    /// That of the LimitRanges and ResourceQuotas of a cluster.
    pub fn of_quotas(cluster: &ClusterQuota, plan: &Plan) -> Self {
        let created = sum(cluster.groups.iter().map(|group| group.created));
        let refused = sum(cluster.groups.iter().map(|group| group.refused));
        let mut outcome = format!("{created} created, {refused} refused");
        if !cluster.is_certain() {
            outcome += " (depends)";
        }
        if !cluster.refused_objects.is_empty() {
            let objects = count(cluster.refused_objects.len(), "other object");
            outcome += &format!("; {objects} refused");
        }
        let own = Self {
            title: format!("Quotas of {}", cluster.name),
            outcome,
            is_good: cluster.fits() && cluster.is_certain(),
        };
        own.and(&plan.beyond_step(&cluster.name, Step::LimitRange))
    }

    /// That of the nodes and pools of a cluster.
    pub fn of_placement(cluster: &ClusterPlacement, plan: &Plan) -> Self {
        let running = sum(cluster.groups.iter().map(|group| group.running));
        let pending = sum(cluster.groups.iter().map(GroupPlacement::without_node));
        let added = match cluster.on_new_nodes() {
            0 => String::new(),
            pods => format!("{pods} on new nodes, "),
        };
        let is_certain = cluster.is_certain();
        let doubt = if is_certain { "" } else { " (depends)" };
        let own = Self {
            title: format!("Placement of {}", cluster.name),
            outcome: format!("{running} running, {added}{pending} pending{doubt}"),
            is_good: pending == 0 && is_certain,
        };
        own.and(&plan.beyond_step(&cluster.name, Step::Nodes))
    }

    /// That of the groups at zero of a cluster.
    pub fn of_first_pods(cluster: &ClusterFirstPods) -> Self {
        let starting = cluster.groups.iter().filter(|group| group.starts).count();
        let all = cluster.groups.len();
        Self {
            title: format!("Groups at zero in {}", cluster.name),
            outcome: format!("{starting} of {all} could get a first pod"),
            is_good: starting == all,
        }
    }

    /// That of the deployments of a service.
    pub fn of_service(service: &ServiceReplicas, groups: &ServiceGroups) -> Self {
        let unfit = service.deployments.iter().filter(|each| !each.fits).count();
        let mut outcome = if unfit == 0 {
            "every minimum fits".to_owned()
        } else {
            let all = count(service.deployments.len(), "deployment");
            format!("{unfit} of {all} cannot start in full")
        };
        let grown = groups.groups.iter().filter(|group| group.added > 0);
        let growth: Vec<_> = grown
            .map(|group| format!("{} +{}", group.name, group.added))
            .collect();
        if !growth.is_empty() {
            outcome += &format!("; the autoscaler adds {}", growth.join(", "));
        }
        Self {
            title: format!("Serve on {}", service.name),
            outcome,
            is_good: unfit == 0,
        }
    }

    /// That of the whole plan.
    pub fn of_fleet(plan: &Plan) -> Self {
        let total = &plan.fleet.total;
        let outcome = match total.in_trouble {
            // Without a side input nothing can stop a pod, which is no reason to say that all is
            // well.
            0 if !plan.has_verdict() => count(total.sizes.desired.pods, "pod"),
            0 if plan.fits() => "all pods get to run".to_owned(),
            0 => "not everything fits, as shown below".to_owned(),
            troubled => format!("{troubled} in trouble"),
        };
        Self {
            title: count(total.workloads, "workload"),
            outcome,
            is_good: total.in_trouble == 0 && plan.fits(),
        }
    }

    /// Adds what goes wrong elsewhere.
    pub fn and(mut self, troubles: &[String]) -> Self {
        for trouble in troubles {
            self.outcome += &format!("; {trouble}");
            self.is_good = false;
        }
        self
    }
}

fn sum(pods: impl Iterator<Item = i64>) -> i64 {
    pods.fold(0, i64::saturating_add)
}
