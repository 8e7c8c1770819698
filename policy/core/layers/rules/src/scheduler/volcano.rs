//! What Volcano refuses of the PodGroup and the Pods that KubeRay makes for it.

use rayward_base::finding::{Report, quote, rules};
use rayward_base::kube::syntax;
use rayward_base::settings::{Change, Scheduler};
use rayward_base::tree::Field;
use rayward_kuberay::render::keys;

use crate::Context;

rules! {
    /// Volcano refuses the PodGroup or the Pods, so the cluster never starts.
    ///
    /// KubeRay copies the labels into the PodGroup unchecked. A queue's name has no capital letter
    /// or `_`, and the topology mode is `hard` or `soft`. A Pod may have one disruption budget: a
    /// number from 1, or from 1% to 99%.
    REFUSED_BY_VOLCANO = "refused-by-volcano", Scheduler, Warning {
        mirrors: "Volcano validate.validatePodGroup",
        settings: "scheduler: volcano",
        scope: Cluster,
        bad: "metadata: {labels: {volcano.sh/queue-name: ML_Team}}",
        good: "metadata: {labels: {volcano.sh/queue-name: ml-team}}",
    }
}

const BUDGETS: [&str; 2] = [
    "volcano.sh/jdb-min-available",
    "volcano.sh/jdb-max-unavailable",
];

pub(super) fn check(context: &Context, report: &mut Report) {
    let workload = context.workload;
    let Some(cluster) = workload.cluster() else {
        return;
    };
    if workload.target.scheduler != Scheduler::Volcano {
        return;
    }
    let labels = workload.own_metadata().labels();
    check_queue(labels.get(keys::VOLCANO_QUEUE), report);
    if workload.target.has(Change::SchedulesJobs) {
        check_topology_mode(labels.get(keys::VOLCANO_TOPOLOGY_MODE), report);
    }
    for group in cluster.spec().groups() {
        check_budgets(group.template().metadata().annotations(), report);
    }
}

fn check_queue(queue: Field<'_>, report: &mut Report) {
    let name = queue.text();
    if name.is_empty() || syntax::dns_subdomain(name).is_ok() {
        return;
    }
    let message = format!(
        "no queue can be named {}, so Volcano refuses the PodGroup and no Pod is made",
        quote(name)
    );
    report
        .add(&REFUSED_BY_VOLCANO, queue, message)
        .help("use the queue's name, in lower-case letters, digits, `-` and `.`");
}

fn check_topology_mode(mode: Field<'_>, report: &mut Report) {
    if matches!(mode.text(), "" | "hard" | "soft") {
        return;
    }
    let message = format!(
        "Volcano has no topology mode {}, so it refuses the PodGroup and no Pod is made",
        quote(mode.text())
    );
    report
        .add(&REFUSED_BY_VOLCANO, mode, message)
        .help("write `hard` or `soft`");
}

fn check_budgets(annotations: Field<'_>, report: &mut Report) {
    let [minimum, maximum] = BUDGETS.map(|key| annotations.get(key));
    if minimum.is_set() && maximum.is_set() {
        let message = "Volcano refuses a Pod with two disruption budgets";
        report
            .add(&REFUSED_BY_VOLCANO, maximum, message)
            .on_key()
            .related(minimum, "the other is set here")
            .help("keep one of them");
        return;
    }
    for budget in [minimum, maximum] {
        if budget.str().is_some_and(|text| !is_budget(text)) {
            let message = "Volcano refuses a Pod with this disruption budget";
            report
                .add(&REFUSED_BY_VOLCANO, budget, message)
                .help("write a number from 1, or from 1% to 99%");
        }
    }
}

fn is_budget(text: &str) -> bool {
    match text.parse::<i32>() {
        Ok(pods) => pods > 0,
        Err(_) => {
            let percent = text.replace('%', "").parse::<i32>();
            percent.is_ok_and(|percent| (1..100).contains(&percent))
        }
    }
}
