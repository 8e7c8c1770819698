//! A group's Pods and chips, against the TPU slice that its node selector or affinity asks
//! for.
//!
//! No rule has a fix: which number was meant is unknown, and a wrong guess multiplies the
//! bill.

use rayward_base::finding::{Report, count, quote, rules};
use rayward_base::tree::Field;
use rayward_kuberay::model::Group;
use rayward_ray::RayNode;
use rayward_ray::tpu::{self, Generation, Topology};
use rayward_text::yaml::template::placeholder;

use crate::Context;

rules! {
    /// A group asks for a TPU slice of a shape that does not exist.
    ///
    /// Slices of v4, v5p and v7 have three sides, such as `2x2x1`. Those of v5e and v6e have two,
    /// such as `2x4`. No node has any other label, so the Pods stay pending.
    IMPOSSIBLE_TPU_TOPOLOGY = "impossible-tpu-topology", Ray, Warning {
        mirrors: "Ray tpu.VALID_TPU_TOPOLOGY",
        scope: Worker,
        bad: r"
template:
  spec:
    nodeSelector:
      cloud.google.com/gke-tpu-accelerator: tpu-v6e-slice
      cloud.google.com/gke-tpu-topology: 2x2x1
    containers:
      - resources:
          limits:
            google.com/tpu: 4
",
        good: r"
template:
  spec:
    nodeSelector:
      cloud.google.com/gke-tpu-accelerator: tpu-v6e-slice
      cloud.google.com/gke-tpu-topology: 2x2
    containers:
      - resources:
          limits:
            google.com/tpu: 4
",
    }

    /// The `google.com/tpu` limit is not the number of chips in one host of the slice.
    ///
    /// A Pod runs on one host and takes all of its chips. A host has 4, or all of a smaller slice.
    /// Only a `2x4` slice may also be one host with 8.
    TPU_CHIPS_MISMATCH = "tpu-chips-mismatch", Ray, Warning {
        mirrors: "Ray tpu._get_default_chips_per_vm",
        scope: Worker,
        bad: r"
numOfHosts: 4
template:
  spec:
    nodeSelector:
      cloud.google.com/gke-tpu-topology: 4x4
    containers:
      - resources:
          limits:
            google.com/tpu: 16
",
        good: r"
numOfHosts: 4
template:
  spec:
    nodeSelector:
      cloud.google.com/gke-tpu-topology: 4x4
    containers:
      - resources:
          limits:
            google.com/tpu: 4
",
    }

    /// `numOfHosts` is not the number of hosts in the TPU slice that the node selector asks for.
    ///
    /// A slice works only as a whole, and KubeRay and the autoscaler create and remove one replica
    /// at a time.
    TPU_HOSTS_MISMATCH = "tpu-hosts-mismatch", Ray, Warning {
        mirrors: "Ray autoscaling_config._get_ray_resources_from_group_spec",
        scope: Worker,
        bad: r"
template:
  spec:
    nodeSelector:
      cloud.google.com/gke-tpu-topology: 2x2x2
    containers:
      - resources:
          limits:
            google.com/tpu: 4
",
        good: r"
numOfHosts: 2
template:
  spec:
    nodeSelector:
      cloud.google.com/gke-tpu-topology: 2x2x2
    containers:
      - resources:
          limits:
            google.com/tpu: 4
",
    }
}

pub(super) fn check(context: &Context, report: &mut Report) {
    for node in context.ray.nodes() {
        check_group(node, report);
    }
}

/// A slice that a group's Pods may land on, and the value that allows it.
type Slice<'a> = (Topology, Field<'a>);

/// Blames the first of shape, chips and hosts that cannot be, whatever the later ones are.
fn check_group(node: RayNode<'_>, report: &mut Report) {
    let group = node.spec();
    let generation = match node.node_label_values(tpu::GENERATION_LABEL)[..] {
        [only] => Generation::named(only.text()),
        _ => None,
    };
    let shapes = node.node_label_values(tpu::TOPOLOGY_LABEL);
    let is_unknown = |shape: &Field<'_>| shape.str().is_none_or(|it| placeholder(it).is_some());
    if shapes.iter().any(is_unknown) {
        return;
    }
    let slices: Vec<Slice<'_>> = shapes
        .iter()
        .filter_map(|shape| Some((Topology::parse(shape.text(), generation)?, *shape)))
        .collect();
    if let Some(shape) = shapes.first()
        && slices.is_empty()
    {
        report_topology(*shape, generation, report);
        return;
    }

    let Some((chips_field, chips)) = chips_of(group) else {
        return;
    };
    let Some(first) = slices.first() else {
        if let Some(generation) = generation {
            check_chips_without_slice(generation, chips_field, chips, report);
        }
        return;
    };
    let mut fitting = slices
        .iter()
        .filter(|(slice, _)| slice.host_sizes().contains(&chips))
        .peekable();
    let Some(&slice) = fitting.peek() else {
        report_chips(first, chips_field, chips, report);
        return;
    };
    // The head has no `numOfHosts`.
    if !group.is_head() && fitting.all(|(slice, _)| slice.chips() / chips != group.hosts()) {
        report_hosts(group, slice, chips_field, chips, report);
    }
}

/// The chips that a Pod asks for, in whichever container, by a limit or else by a request.
fn chips_of(group: Group<'_>) -> Option<(Field<'_>, i64)> {
    let containers = group.template().spec().containers().iter();
    let mut amounts = containers.filter_map(|container| {
        let resources = container.resources();
        let limit = resources.limits().get(tpu::RESOURCE);
        let field = limit
            .set()
            .unwrap_or(resources.requests().get(tpu::RESOURCE));
        Some((field, field.quantity()?.ceil()))
    });
    amounts.find(|(_, chips)| *chips > 0)
}

fn report_topology(shape: Field<'_>, generation: Option<Generation>, report: &mut Report) {
    let name = generation.map_or("TPU", |generation| generation.accelerator_type);
    let message = format!(
        "no {name} slice has the shape {}, so the Pods find no node",
        quote(shape.text())
    );
    let help = match generation.map(|generation| generation.dimensions) {
        Some(2) => "write one with two sides, such as `2x2`, `2x4` or `4x4`",
        Some(_) => "write one with three sides, such as `2x2x1`, `2x2x2` or `4x4x4`",
        None => "write one such as `2x4` or `2x2x1`",
    };
    report
        .add(&IMPOSSIBLE_TPU_TOPOLOGY, shape, message)
        .help(help);
}

/// The sizes of hosts in words: "4 or 8 chips".
fn describe_sizes(sizes: &[i64]) -> String {
    let Some((last, others)) = sizes.split_last() else {
        return String::new();
    };
    let others: Vec<_> = others.iter().map(i64::to_string).collect();
    if others.is_empty() {
        return count(last, "chip");
    }
    format!("{} or {last} chips", others.join(", "))
}

fn check_chips_without_slice(
    generation: Generation,
    field: Field<'_>,
    chips: i64,
    report: &mut Report,
) {
    if generation.host_sizes().contains(&chips) {
        return;
    }
    let message = format!(
        "a {} host has {}, but each Pod asks for {chips}",
        generation.accelerator_type,
        describe_sizes(generation.host_sizes())
    );
    report
        .add(&TPU_CHIPS_MISMATCH, field, message)
        .help("ask for the chips of one host, and count the hosts in `numOfHosts`");
}

fn report_chips((slice, shape): &Slice<'_>, field: Field<'_>, chips: i64, report: &mut Report) {
    let message = format!(
        "a host of a {} slice has {}, but each Pod asks for {chips}",
        quote(shape.text()),
        describe_sizes(slice.host_sizes())
    );
    let per_host = slice.host_sizes()[0];
    let hosts = slice.chips() / per_host;
    report
        .add(&TPU_CHIPS_MISMATCH, field, message)
        .related(shape, "the slice's shape")
        .help(format!(
            "ask for {per_host} in each Pod, with `numOfHosts: {hosts}`"
        ));
}

fn report_hosts(
    group: Group<'_>,
    (slice, shape): &Slice<'_>,
    field: Field<'_>,
    chips: i64,
    report: &mut Report,
) {
    let hosts = slice.chips() / chips;
    let message = format!(
        "a {} slice has {}, but a replica of this group has {}",
        quote(shape.text()),
        count(hosts, "host"),
        group.hosts()
    );
    let help = format!(
        "set `numOfHosts: {hosts}`, and count whole slices in `replicas`, `minReplicas` and \
         `maxReplicas`"
    );
    report
        .add(&TPU_HOSTS_MISMATCH, group.num_of_hosts(), message)
        .related(shape, "the slice's shape")
        .related(field, "the chips of one host")
        .help(help);
}
