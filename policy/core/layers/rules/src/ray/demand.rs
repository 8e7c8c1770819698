//! What a job's driver asks for, against what the cluster's Pods offer.

use rayward_base::finding::{Focus, Report, Severity, rules};
use rayward_base::kube::Kind;
use rayward_base::tree::{Field, Node};
use rayward_kuberay::model::JobSpec;
use rayward_kuberay::render::Workload;
use rayward_text::yaml;

use super::entrypoint;
use super::supply::{Supply, needs, shortfall};
use crate::Context;

rules! {
    /// A job's driver, a Serve replica or one of its bundles asks for more than any one Pod offers.
    ///
    /// Ray never splits it across Pods, so it waits for ever, however much the cluster has in all.
    DEMAND_FITS_NO_POD = "demand-fits-no-pod", Ray, Warning {
        mirrors: "Ray ResourceDemandScheduler.schedule",
        scope: Job,
        bad: "spec: {entrypointNumCpus: 8}",
        good: "spec: {entrypointNumCpus: 4}",
    }

    /// No Pod of the cluster offers Ray a CPU.
    ///
    /// A task or Serve replica asks for one unless its code says otherwise, and waits for ever.
    /// `num-cpus: "0"` on the head is meant for a cluster that has workers.
    CLUSTER_WITHOUT_CPUS = "cluster-without-cpus", Ray, Warning {
        mirrors: "Ray ResourceDemandScheduler.schedule",
        scope: Job,
        bad: "spec: {rayClusterSpec: {headGroupSpec: {rayStartParams: {num-cpus: '0'}}, workerGroupSpecs: []}}",
        good: "spec: {rayClusterSpec: {headGroupSpec: {rayStartParams: {num-cpus: '0'}}}}",
    }

    /// `entrypointResources` is not a JSON object of custom resources and their amounts.
    ///
    /// The job's submission fails once the cluster is up.
    INVALID_ENTRYPOINT_RESOURCES = "invalid-entrypoint-resources", Ray, Warning {
        mirrors: "Ray job.cli.submit",
        scope: Job,
        bad: "spec:\n  entrypointResources: 'licence: 1'",
        good: "spec:\n  entrypointResources: '{}'",
    }
}

pub(super) const ASK_LESS: &str = "ask for less, or add a group whose Pods offer it";

pub(super) fn check(context: &Context, report: &mut Report) {
    let workload = context.workload;
    let supplies = Supply::all_of(context.ray);
    // Work that states its CPUs is held to that number, and not to Ray's default of one.
    let mut states_cpus = false;
    if let Some(job) = workload.job() {
        check_driver(workload, job.spec(), &supplies, report);
        states_cpus = job.spec().entrypoint_cpus().is_set();
    }
    if let Some(config) = context.ray.serve_config() {
        let mut deployments = config.deployments();
        states_cpus = deployments.any(|deployment| deployment.actor().cpus().is_set());
    }
    // An empty group has a finding of its own.
    if !states_cpus && supplies.len() == workload.groups.len() {
        check_any_cpus(workload, &supplies, report);
    }
}

fn check_any_cpus(workload: &Workload, supplies: &[Supply<'_>], report: &mut Report) {
    let Some(head) = supplies.first() else { return };
    let is_bare = |supply: &Supply<'_>| supply.amount("CPU") == 0.0 && supply.amount("GPU") == 0.0;
    if !supplies.iter().all(is_bare) {
        return;
    }
    let message = "no Pod offers a CPU, so no task ever starts";
    let finding = report
        .add(&CLUSTER_WITHOUT_CPUS, head.node.param("num-cpus"), message)
        .help("add a worker group, or give the head CPUs");
    // A bare cluster brings no work of its own that would wait.
    if workload.kind == Kind::Cluster {
        finding.at_most(Severity::Info);
    }
}

/// The map in `entrypointResources`, unless Ray refuses it. An absent one is empty.
fn read_entrypoint_resources(source: Field<'_>) -> Option<Node> {
    let Some(text) = source.str() else {
        return Some(Node::default());
    };
    let map = yaml::embedded_json(text).ok()?;
    let is_custom_amount = |(name, amount): (&str, Field<'_>)| {
        amount.number().is_some() && !matches!(name, "CPU" | "GPU")
    };
    let is_valid =
        text.trim_start().starts_with('{') && map.field().entries().all(is_custom_amount);
    is_valid.then_some(map)
}

fn check_driver(
    workload: &Workload,
    spec: JobSpec<'_>,
    supplies: &[Supply<'_>],
    report: &mut Report,
) {
    let source = spec.entrypoint_resources();
    let Some(custom) = read_entrypoint_resources(source) else {
        let message =
            "this is not a JSON object of custom resources and numbers, so the submission fails";
        report
            .add(&INVALID_ENTRYPOINT_RESOURCES, source, message)
            .help(r#"write it as `'{"name": 1}'`"#);
        return;
    };
    let standard = [
        ("CPU", spec.entrypoint_cpus()),
        ("GPU", spec.entrypoint_gpus()),
    ];
    let needs = needs(standard.into_iter().chain(custom.field().entries()));

    if let Some(shortfall) = shortfall(&needs, supplies) {
        let need = shortfall.need;
        let (at, focus) = match need.resource {
            "CPU" | "GPU" => (need.field, Focus::Value),
            _ => (source, yaml::within(need.field)),
        };
        let message = format!("the job's driver asks for {}", shortfall.description);
        report
            .add(&DEMAND_FITS_NO_POD, at, message)
            .focus(focus)
            .help(ASK_LESS);
        return;
    }

    let fitting = supplies.iter().filter(|supply| supply.fits(&needs));
    let mut hosts: Vec<_> = fitting.map(|supply| supply.node).collect();
    // A driver that asks for nothing runs on the head.
    if needs.is_empty() {
        hosts.truncate(1);
    }
    entrypoint::check_script_is_mounted(workload, spec, &hosts, report);
}
