//! KubeRay's validation and reconcile.

mod auth;
mod autoscaler;
mod batch_scheduler;
mod child_cluster;
mod deletion;
mod embedded_yaml;
mod gcs;
mod group_fields;
mod head_ports;
mod history;
mod job;
mod label_refs;
mod names;
mod network_policy;
mod ranges;
mod replicas;
mod requirements;
mod reserved;
mod schedule;
mod submission;
mod upgrade;

super::register!(
    auth,
    autoscaler,
    batch_scheduler,
    child_cluster,
    deletion,
    embedded_yaml,
    gcs,
    group_fields,
    head_ports,
    history,
    job,
    label_refs,
    names,
    network_policy,
    ranges,
    replicas,
    requirements,
    reserved,
    schedule,
    submission,
    upgrade,
);
