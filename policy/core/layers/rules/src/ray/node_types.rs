//! The autoscaler's own reading of each group, against what KubeRay starts.

use rayward_base::finding::{Fix, Patch, Report, quote, rules};
use rayward_base::tree::Field;
use rayward_kuberay::model::{Container, RayVersion};
use rayward_kuberay::render::is_gpu;
use rayward_ray::{ConfigFault, ConfigProblem, NodeType, Passed, Ray, RayNode, StartFlag};
use serde_json::Map;

use super::params;
use crate::Context;

rules! {
    /// Ray's autoscaler cannot read a group, so it crashes and no group scales.
    ///
    /// It reads the RayCluster by itself, and more strictly than KubeRay. Every group, the head
    /// too, needs a number of CPUs, and `workerGroupSpecs` must be there.
    AUTOSCALER_CANNOT_READ_GROUP = "autoscaler-cannot-read-group", Ray, Warning {
        mirrors: "Ray autoscaling_config._derive_autoscaling_config_from_ray_cr",
        scope: Spec,
        bad: r"
enableInTreeAutoscaling: true
workerGroupSpecs:
  - resources:
      CPU: four
",
        good: "enableInTreeAutoscaling: true",
    }

    /// The autoscaler expects other resources of a group than its Pods offer.
    ///
    /// It then starts no Pod for work that would fit, or starts Pods that cannot take the work. In
    /// a group's `resources` it knows only `CPU`, `GPU`, `TPU` and `memory`, in exactly that case.
    /// Among the limits it counts neither MIG slices nor Neuron cores. The first version of the
    /// autoscaler corrects itself once a Pod of the group runs.
    AUTOSCALER_MISREADS_RESOURCES = "autoscaler-misreads-resources", Ray, Warning {
        mirrors: "Ray autoscaling_config._get_ray_resources_from_group_spec",
        scope: Spec,
        bad: r#"
enableInTreeAutoscaling: true
workerGroupSpecs:
  - resources:
      cpu: "2"
"#,
        good: r#"
enableInTreeAutoscaling: true
workerGroupSpecs:
  - resources:
      CPU: "2"
"#,
    }

    /// A group gets Ray labels or resources in a way that the autoscaler cannot see.
    ///
    /// Before a Pod runs, the autoscaler knows only the group's own `labels` and `resources`. It
    /// starts no Pod for work that asks for what a variable, a file or your own `ray start` adds.
    /// The first version of the autoscaler ignores label selectors, and adds any Pod that fits.
    HIDDEN_FROM_AUTOSCALER = "hidden-from-autoscaler", Ray, Warning {
        mirrors: "Ray autoscaling_config._get_labels_from_group_spec",
        scope: Spec,
        bad: r"
enableInTreeAutoscaling: true
workerGroupSpecs:
  - template:
      spec:
        containers:
          - env:
              - name: RAY_NODE_ZONE
                value: us-west1-a
",
        good: r"
enableInTreeAutoscaling: true
workerGroupSpecs:
  - labels:
      ray.io/availability-zone: us-west1-a
",
    }
}

pub(super) fn check(context: &Context, report: &mut Report) {
    let cluster = context.workload.cluster();
    if !cluster.is_some_and(|cluster| cluster.spec().autoscales()) {
        return;
    }
    let ray = context.ray;
    for fault in ray.node_types().err().unwrap_or_default() {
        report_unreadable(ray, fault, report);
    }
    for node in ray.nodes() {
        let Some(node_type) = node.node_type() else {
            continue;
        };
        check_cpu_limit(node, report);
        if can_grow(node) && node.runs_generated_line() {
            check_resources(node, node_type, report);
        }
    }
    for worker in ray.workers().filter(|worker| can_grow(*worker)) {
        check_hidden(worker, report);
    }
}

/// Whether the autoscaler has any say in the group's size.
fn can_grow(node: RayNode<'_>) -> bool {
    node.spec().max_replicas().int() > node.spec().min_replicas().int()
}

fn report_unreadable(ray: Ray<'_>, fault: &ConfigFault, report: &mut Report) {
    let group_name = fault.group.as_deref();
    let node = ray
        .nodes()
        .find(|node| Some(node.spec().name()) == group_name);
    // A parameter that `ray start` refuses too has a finding already.
    if let Some(node) = node
        && let Some(name) = fault.place.last_key()
        && node.param(name).place() == fault.place
        && params::is_faulty(node, name)
    {
        return;
    }
    let message = format!(
        "the autoscaler {}, so it crashes and no group scales",
        describe(fault)
    );
    let finding = report
        .add(&AUTOSCALER_CANNOT_READ_GROUP, &fault.place, message)
        .help(help_for(fault.problem, node));
    if fault.problem == ConfigProblem::CustomNotJson
        && let Some(node) = node
        && let Passed::Value(json) = node.passed("resources")
        && !json.contains('\'')
    {
        let quoted = Patch::Set(fault.place.clone(), format!("'{json}'").into());
        finding.fix(Fix::safe("Use single quotes", [quoted]));
    }
}

/// The end of the sentence "The autoscaler …".
fn describe(fault: &ConfigFault) -> String {
    let text = quote(&fault.text);
    match fault.problem {
        ConfigProblem::NoWorkerGroups => "finds no `workerGroupSpecs`".into(),
        ConfigProblem::NoCpu => "finds no number of CPUs here".into(),
        ConfigProblem::NotAnInteger => format!("cannot read {text} as a whole number"),
        ConfigProblem::NotAQuantity => format!("cannot read {text} as an amount"),
        ConfigProblem::Negative => "refuses an amount below zero".into(),
        ConfigProblem::CustomNotJson => {
            "drops the first and last character of `resources` and finds no JSON".into()
        }
        ConfigProblem::CustomNotWhole => "takes only whole amounts of a custom resource".into(),
        ConfigProblem::LabelKey | ConfigProblem::LabelValue => format!("refuses {text} in a label"),
        ConfigProblem::TpuTopology => format!("cannot read the TPU topology {text}"),
        ConfigProblem::Bounds => "refuses these replica bounds".into(),
    }
}

fn help_for(problem: ConfigProblem, node: Option<RayNode<'_>>) -> &'static str {
    match problem {
        ConfigProblem::NoWorkerGroups => "add a worker group, or switch autoscaling off",
        ConfigProblem::NoCpu => "set a `cpu` limit, or `num-cpus` in `rayStartParams`",
        ConfigProblem::NotAnInteger => "write the number itself",
        ConfigProblem::NotAQuantity => "write a quantity such as `4` or `8Gi`",
        ConfigProblem::Negative => "write 0 or more",
        ConfigProblem::CustomNotJson if node.is_some_and(RayNode::has_own_fields) => {
            "put the JSON in single quotes, or use the group's `resources`"
        }
        ConfigProblem::CustomNotJson => "put the JSON in single quotes",
        ConfigProblem::CustomNotWhole => "write `1`, not `1.0`",
        ConfigProblem::LabelKey | ConfigProblem::LabelValue => {
            "use up to 63 letters, digits, `-`, `_` and `.`"
        }
        ConfigProblem::TpuTopology => "write it as in `2x2x4`",
        ConfigProblem::Bounds => "keep `minReplicas` from 0 to `maxReplicas`",
    }
}

/// Up to Ray 2.40 a request does not stand in for the limit.
fn check_cpu_limit(node: RayNode<'_>, report: &mut Report) {
    let resources = node.container().resources();
    if let Some(version) = node.ray.version()
        && version < RayVersion(2, 41, 0)
        && resources.limits().get("cpu").is_absent()
        && node.spec().params().get("num-cpus").is_absent()
    {
        let message = format!(
            "the autoscaler of Ray {version} reads no CPU request, so it crashes and no group \
             scales"
        );
        report
            .add(&AUTOSCALER_CANNOT_READ_GROUP, resources, message)
            .help("set a `cpu` limit, or `num-cpus`");
    }
}

/// Compares what the Pods offer with what the autoscaler expects of them.
fn check_resources(node: RayNode<'_>, node_type: &NodeType, report: &mut Report) {
    // An older autoscaler reads none of the group's `resources`, which has a rule of its own.
    let declared = node.spec().resources();
    if declared.has_content() && node.ray.is_before(2, 50) {
        return;
    }
    if report_if_misnamed(declared, report) {
        return;
    }
    let is_unseen = |name: &str| !node_type.resources.contains_key(name);
    if node.number("num-gpus").is_some_and(|gpus| gpus > 0) && is_unseen("GPU") {
        report_unseen(node, "GPU", report);
    }
    for (name, amount) in node.custom_resources().into_iter().flatten() {
        if *amount > 0.0 && is_unseen(name) {
            report_unseen(node, name, report);
        }
    }
}

/// Reports the first of a group's `resources` that KubeRay takes for one of Ray's own, but the
/// autoscaler does not.
fn report_if_misnamed(declared: Field<'_>, report: &mut Report) -> bool {
    for (name, field) in declared.entries() {
        let meant = match name.to_lowercase().as_str() {
            "cpu" => "CPU",
            "memory" => "memory",
            lower if is_gpu(lower) => "GPU",
            _ => continue,
        };
        if name == meant || field.quantity().is_none() {
            continue;
        }
        let message = format!(
            "to KubeRay {} means `{meant}`, but to the autoscaler a custom resource",
            quote(name)
        );
        let finding = report
            .add(&AUTOSCALER_MISREADS_RESOURCES, field, message)
            .on_key()
            .help(format!("write `{meant}`"));

        // `gpu` can only mean `GPU`, while `nvidia.com/gpu` says more. A name such as `big_gpu` is
        // likely meant as a custom resource, and gets no fix.
        let is_same_word = name.eq_ignore_ascii_case(meant);
        if declared.get(meant).is_absent() && (is_same_word || name.contains('/')) {
            let rename = Patch::Rename(field.place(), meant.into());
            let fix = Fix::safe(format!("Rename to `{meant}`"), [rename]);
            finding.fix(fix.only_safe_if(is_same_word));
        }
        return true;
    }
    false
}

fn report_unseen(node: RayNode<'_>, name: &str, report: &mut Report) {
    let is_gpus = name == "GPU";
    let source = node.param(if is_gpus { "num-gpus" } else { "resources" });
    let name = quote(name);
    let message = format!(
        "these Pods offer {name}, but the autoscaler does not see it, so work that asks for it may \
         wait for ever"
    );
    let finding = report
        .add(&AUTOSCALER_MISREADS_RESOURCES, source, message)
        .on_key();
    // KubeRay refuses `num-gpus` beside the group's `resources`.
    if !is_gpus || node.spec().resources().has_content() {
        let place = node.where_to_declare("resources");
        finding.help(format!("declare {name} in {place}"));
        return;
    }
    let amount = source.text();
    let set = Patch::Set(node.spec().params().place().key("num-gpus"), amount.into());
    finding
        .help(format!("set `num-gpus: \"{amount}\"` in `rayStartParams`"))
        .fix(Fix::safe("Set `num-gpus`", [set]));
}

/// Variables that give a running node a label, each with that label.
const LABEL_VARIABLES: [(&str, &str); 3] = [
    ("RAY_NODE_MARKET_TYPE", "ray.io/market-type"),
    ("RAY_NODE_REGION", "ray.io/availability-region"),
    ("RAY_NODE_ZONE", "ray.io/availability-zone"),
];

/// Variables that give it any number, each with the field of the group that declares such keys.
const OVERRIDE_VARIABLES: [(&str, &str); 2] = [
    ("RAY_OVERRIDE_LABELS", "labels"),
    ("RAY_OVERRIDE_RESOURCES", "resources"),
];

/// Looks for labels and resources that a node only gets as it starts.
fn check_hidden(node: RayNode<'_>, report: &mut Report) {
    for (name, label) in LABEL_VARIABLES {
        if let Some((at, _)) = find_variable(node.container(), name) {
            check_declared(node, at, "labels", Some(vec![label.to_owned()]), report);
        }
    }
    for (name, declared_in) in OVERRIDE_VARIABLES {
        if let Some((at, value)) = find_variable(node.container(), name) {
            check_declared(node, at, declared_in, keys_of(value), report);
        }
    }
    if let Some(script) = node.own_script()
        && let Some(ray_start) = script.ray_starts().next_back()
    {
        let (at, _) = script.locate(&ray_start.range);
        for flag in StartFlag::all_of(ray_start) {
            match flag.name {
                "labels" | "resources" => {
                    check_declared(node, at, flag.name, flag.value.and_then(keys_of), report);
                }
                "labels-file" => check_declared(node, at, "labels", None, report),
                _ => {}
            }
        }
    }
    if let Some(file) = node.param("labels-file").set() {
        check_declared(node, file, "labels", None, report);
    }
}

/// Where a container sets a variable, and its value. One that a script sets counts as empty.
fn find_variable<'a>(container: Container<'a>, name: &str) -> Option<(Field<'a>, &'a str)> {
    if let Some(entry) = container.variable(name) {
        return Some((entry.name(), entry.value().text()));
    }
    let sets_it = |word: &Field<'_>| word.text().contains(&format!("{name}="));
    Some((container.words().find(sets_it)?, ""))
}

/// Reports `at`, unless its `keys` are known and the group declares them all. `declared_in` is
/// `labels` or `resources`, which names both a field of the group and a parameter.
fn check_declared(
    node: RayNode<'_>,
    at: Field<'_>,
    declared_in: &str,
    keys: Option<Vec<String>>,
    report: &mut Report,
) {
    let field = node.spec().get(declared_in);
    let param = node.spec().params().get(declared_in);
    let is_declared = |key: &String| field.get(key).is_set() || param.text().contains(key);
    if keys.is_some_and(|keys| keys.iter().all(is_declared)) {
        return;
    }
    let message = format!(
        "the autoscaler cannot see {declared_in} that are set this way, so work that asks for them \
         may wait for ever"
    );
    let place = node.where_to_declare(declared_in);
    report
        .add(&HIDDEN_FROM_AUTOSCALER, at, message)
        .help(format!("declare them in {place}"));
}

/// The keys of a JSON object or of `k=v,k=v`, if the text is one of the two.
fn keys_of(text: &str) -> Option<Vec<String>> {
    if let Ok(map) = serde_json::from_str::<Map<_, _>>(text) {
        return Some(map.into_iter().map(|(key, _)| key).collect());
    }
    let key_of = |pair: &str| pair.split_once('=').map(|(key, _)| key.to_owned());
    text.split(',').map(key_of).collect()
}
