//! The names and values of `rayStartParams`.

use rayward_base::finding::{Focus, Report, Severity, quote, rules};
use rayward_base::tree::Field;
use rayward_ray::flags::{Flag, Takes};
use rayward_ray::shell::{self, Syntax};
use rayward_ray::{Passed, RayNode, parse_integer};
use rayward_text::yaml::template::{FILL_IT_IN, UNRENDERED_PLACEHOLDER, placeholder};
use serde_json::{Map, Value as Json};

use super::{flag_faults, inside_pod, param_fixes};
use crate::Context;

rules! {
    /// A key of `rayStartParams` is no flag of `ray start`.
    ///
    /// KubeRay passes every key on, and `ray start` exits at the first that it does not know. This
    /// is only a warning because the flag may be newer than rayward.
    UNKNOWN_START_PARAM = "unknown-start-param", Ray, Warning {
        mirrors: "Ray scripts.start",
        scope: Worker,
        bad: r#"rayStartParams: {num_cpus: "4"}"#,
        good: r#"rayStartParams: {num-cpus: "4"}"#,
    }

    /// A value of `rayStartParams` is not of the type that its flag takes.
    ///
    /// `ray start` exits, so the container never comes up. Counts and sizes are whole numbers:
    /// `0.5`, `500m` and `8Gi` are Kubernetes' notation, which Ray does not read. `temp-dir` is an
    /// absolute path, though before Ray 2.55 a worker ignores it.
    INVALID_START_PARAM = "invalid-start-param", Ray, Error {
        mirrors: "Ray scripts.start",
        scope: Worker,
        bad: "rayStartParams: {object-store-memory: 2Gi}",
        good: r#"rayStartParams: {object-store-memory: "2147483648"}"#,
    }

    /// A worker group has a parameter that only the head may have.
    ///
    /// `ray start` exits on a worker, whatever the value.
    HEAD_ONLY_START_PARAM = "head-only-start-param", Ray, Error {
        mirrors: "Ray scripts.start",
        scope: Worker,
        bad: r#"rayStartParams: {port: "6379"}"#,
        good: "rayStartParams: {}",
    }

    /// A value of `rayStartParams` lacks the quotes that the shell needs.
    ///
    /// KubeRay pastes each value into a bash command as it stands. Bash splits it at spaces and
    /// removes its double quotes, so JSON needs a pair of single quotes inside the YAML string. The
    /// group's `resources`, from KubeRay 1.5, need none.
    UNQUOTED_START_PARAM = "unquoted-start-param", Ray, Error {
        mirrors: "KubeRay common.convertParamMap",
        scope: Worker,
        bad: r#"
rayStartParams:
  resources: '{"licence": 2}'
"#,
        good: r#"
rayStartParams:
  resources: "'{\"licence\": 2}'"
"#,
    }

    /// A custom resource has a reserved name, or an amount that is not a whole number.
    ///
    /// `ray start` exits. `CPU`, `GPU`, `memory` and `object_store_memory` have flags of their own.
    /// Tasks may ask for a fraction of a resource, but a node cannot offer one.
    INVALID_CUSTOM_RESOURCE = "invalid-custom-resource", Ray, Error {
        mirrors: "Ray RayParams._check_usage",
        scope: Worker,
        bad: r#"resources: {licence: "0.5"}"#,
        good: r#"resources: {licence: "1"}"#,
    }

    /// A value of `rayStartParams` uses a variable that the container's `env` does not set.
    ///
    /// Unless the image sets it, bash passes an empty value. `$MY_POD_IP`, from old samples, is the
    /// usual case.
    UNSET_START_VARIABLE = "unset-start-variable", Ray, Warning {
        mirrors: "KubeRay common.convertParamMap",
        scope: Worker,
        bad: "rayStartParams: {node-ip-address: $MY_POD_IP}",
        good: "rayStartParams: {}",
    }
}

pub(super) fn check(context: &Context, report: &mut Report) {
    for node in context.ray.started_nodes() {
        report.doubting(node.generated_line_doubt(), |report| {
            check_params(node, report);
        });
    }
}

fn check_params(node: RayNode<'_>, report: &mut Report) {
    for (name, field) in node.group.params.field().entries() {
        // KubeRay checks the labels that it passes.
        if name == "labels" {
            continue;
        }
        match Flag::named(name) {
            Some(flag) if field.text().contains("{{") => check_templated(node, flag, report),
            Some(flag) => check_known(node, flag, report),
            None => check_unknown(node, name, field, report),
        }
    }
}

/// Whether this file reports the parameter, so that other rules need not.
pub(super) fn is_faulty(node: RayNode<'_>, name: &str) -> bool {
    let Some(flag) = Flag::named(name) else {
        return false;
    };
    node.runs_generated_line() && worst_fault(node, flag).is_some()
}

/// The highest severity that a parameter's findings have, without reporting them.
fn worst_fault(node: RayNode<'_>, flag: &Flag) -> Option<Severity> {
    let mut faults = Report::default();
    check_known(node, flag, &mut faults);
    faults.finish().iter().map(|fault| fault.severity).max()
}

/// Blames a `{{ placeholder }}` for a faulty value, if there is one.
fn check_templated(node: RayNode<'_>, flag: &Flag, report: &mut Report) {
    let field = node.param(flag.name);
    let Some(range) = placeholder(field.text()) else {
        check_known(node, flag, report);
        return;
    };
    let Some(severity) = worst_fault(node, flag) else {
        return;
    };
    let message = format!(
        "this placeholder was never filled in, and `ray start` cannot use it as `{}`",
        flag.name
    );
    report
        .add(&UNRENDERED_PLACEHOLDER, field, message)
        .focus(Focus::Within(range))
        .at_most(severity)
        .help(FILL_IT_IN);
}

fn check_unknown(node: RayNode<'_>, name: &str, field: Field<'_>, report: &mut Report) {
    // KubeRay leaves out a switch that is off.
    if field.text().eq_ignore_ascii_case("false") {
        return;
    }
    let Some(mut fault) = flag_faults::unknown_flag(node.ray, name) else {
        return;
    };
    // Unlike a word of a script, a key is no password, and can be named.
    if flag_faults::removed_in(name).is_none() {
        let flag = quote(&format!("--{name}"));
        fault.message = format!("`ray start` has no flag {flag}, so it exits");
    }
    let meant = flag_faults::meant_flag(name).and_then(Flag::named);
    report
        .add(&UNKNOWN_START_PARAM, field, fault.message)
        .on_key()
        .help(fault.help)
        .fix(meant.and_then(|meant| param_fixes::rename(node, name, meant)));
}

fn check_known(node: RayNode<'_>, flag: &Flag, report: &mut Report) {
    let passed = node.passed(flag.name);
    if flag.head_only && !node.is_head() && !sets_nothing(flag, passed) {
        report_head_only(node, flag.name, report);
        return;
    }
    match passed {
        Passed::Nothing => {}
        Passed::Bare if flag.takes == Takes::Switch => {}
        Passed::Bare => report_missing_value(node, flag, report),
        Passed::Unknown => check_variables(node, flag.name, report),
        Passed::Repeated if flag.takes != Takes::Json => {
            report_unquoted(node, flag, Damage::KeepsLastWord, report);
        }
        Passed::Split | Passed::Repeated => report_unquoted(node, flag, Damage::Splits, report),
        Passed::Cut => report_unquoted(node, flag, Damage::Cuts, report),
        Passed::Value(value) if flag.takes == Takes::Json => check_json(node, flag, value, report),
        Passed::Value(value) => check_type(node, flag, value, report),
    }
}

/// Whether Ray takes the parameter as if it were not there.
fn sets_nothing(flag: &Flag, passed: &Passed) -> bool {
    match passed {
        Passed::Nothing => true,
        // `null` or `{}`.
        Passed::Value(json) if flag.takes == Takes::Json => {
            let parsed = serde_json::from_str::<Option<Map<_, _>>>(json);
            parsed.is_ok_and(|map| map.unwrap_or_default().is_empty())
        }
        _ => false,
    }
}

fn report_head_only(node: RayNode<'_>, name: &str, report: &mut Report) {
    let fault = flag_faults::head_only(name);
    let finding = report
        .add(&HEAD_ONLY_START_PARAM, node.param(name), fault.message)
        .on_key()
        .help(fault.help)
        .fix(param_fixes::remove_from_worker(node, name));
    // With `head`, the worker is a head of its own, and may have the flags of one.
    if *node.passed(name) == Passed::Unknown || *node.passed("head") != Passed::Nothing {
        finding.at_most(Severity::Warning);
    }
}

fn report_missing_value(node: RayNode<'_>, flag: &Flag, report: &mut Report) {
    let name = flag.name;
    let message =
        format!("KubeRay passes `--{name}` without a value, so `ray start` misreads what follows");
    let help = match flag.takes {
        // KubeRay would take `true` for a switch again.
        Takes::Boolean => "write `\"1\"`".to_owned(),
        takes => format!("write {}", takes.describe()),
    };
    report
        .add(&INVALID_START_PARAM, node.param(name), message)
        .at_most(Severity::Warning)
        .help(help);
}

fn check_variables(node: RayNode<'_>, name: &str, report: &mut Report) {
    // The container's own command may set any variable, and a message must not hold a piece of
    // Redis's credentials.
    if node.has_command() || name.starts_with("redis-") {
        return;
    }
    let field = node.param(name);
    let is_set = |name| inside_pod::is_ambient(name) || node.rendered_container().may_have(name);
    let tokens = shell::scan(field.text());
    let unset = tokens.iter().find_map(|token| match token.kind {
        Syntax::Variable(variable) if !is_set(variable) => Some(variable),
        Syntax::Substitution => {
            kubernetes_variable(&field.text()[token.range.clone()]).filter(|name| !is_set(name))
        }
        _ => None,
    });
    let Some(variable) = unset else { return };
    let variable = quote(variable);
    let message = format!("`{name}` uses {variable}, which `env` does not set, so it is empty");
    let help = match name {
        "node-ip-address" => "remove `node-ip-address`: Ray finds the Pod's address by itself",
        _ => "add the variable to the Ray container's `env`, or write the value itself",
    };
    report.add(&UNSET_START_VARIABLE, field, message).help(help);
}

/// The name in `$(NAME)`. Kubernetes leaves an unknown one as it stands, and bash then finds no such
/// program. A name in lower case, as in `$(hostname)`, is meant as one.
fn kubernetes_variable(piece: &str) -> Option<&str> {
    let name = piece.strip_prefix("$(")?.strip_suffix(')')?;
    let is_of_name = |c: char| c.is_ascii_uppercase() || c.is_ascii_digit() || c == '_';
    (!name.is_empty() && name.chars().all(is_of_name)).then_some(name)
}

/// What bash does to a value that lacks quotes.
#[derive(Clone, Copy)]
enum Damage {
    KeepsLastWord,
    Cuts,
    Splits,
    StripsJsonQuotes,
}

fn report_unquoted(node: RayNode<'_>, flag: &Flag, damage: Damage, report: &mut Report) {
    let outcome = match damage {
        Damage::KeepsLastWord => "keeps only the last of the words in its braces",
        Damage::Cuts => "ends the value at its first special character",
        Damage::Splits => "splits it or stops at it, so Ray does not start",
        Damage::StripsJsonQuotes => "removes the quotes of the JSON, so Ray does not start",
    };
    let name = flag.name;
    let field = node.param(name);
    let message = format!("`{name}` is pasted into a command without quotes, and bash {outcome}");
    let finding = report.add(&UNQUOTED_START_PARAM, field, message);
    // Ray may start with what is left, though not with the value that was meant.
    if matches!(damage, Damage::KeepsLastWord | Damage::Cuts) {
        finding.at_most(Severity::Warning);
    }
    // KubeRay puts single quotes around the JSON that it makes of the group's `resources`.
    if !field.is_written() {
        finding.help("take the `'` out of the resource's name");
        return;
    }
    finding
        .help("put a pair of single quotes inside the YAML string, around the whole value")
        .fix(param_fixes::quote_for_shell(flag, field));
}

fn check_json(node: RayNode<'_>, flag: &Flag, value: &str, report: &mut Report) {
    let is_resources = flag.name == "resources";
    if let Ok(entries) = serde_json::from_str::<Map<_, _>>(value) {
        if is_resources {
            check_custom_resources(node, &entries, report);
        }
        return;
    }
    let field = node.param(flag.name);
    if field.text().contains('"') && !value.contains('"') {
        report_unquoted(node, flag, Damage::StripsJsonQuotes, report);
        return;
    }
    let message = format!("`{}` is not a JSON object, so `ray start` exits", flag.name);
    let finding = report
        .add(&INVALID_START_PARAM, field, message)
        .help(r#"write it as `"'{\"name\": 1}'"`"#);
    // Python also reads `NaN`, `Infinity` and a `null` in place of the object.
    let may_pass = ["NaN", "Infinity", "null"]
        .iter()
        .any(|word| value.contains(word));
    if may_pass || !is_resources {
        finding.at_most(Severity::Warning);
    }
}

/// Why an amount that Ray would refuse may never be looked at.
fn override_doubt(node: RayNode<'_>) -> Option<&'static str> {
    let variable = node.rendered_container().variable("RAY_OVERRIDE_RESOURCES");
    variable.and(Some("unless `RAY_OVERRIDE_RESOURCES` replaces it"))
}

fn check_custom_resources(node: RayNode<'_>, amounts: &Map<String, Json>, report: &mut Report) {
    let field = node.param("resources");
    for (name, amount) in amounts {
        if let Some(flag) = flag_faults::flag_of_reserved(name) {
            let message = format!("`{name}` cannot be a custom resource, so `ray start` exits");
            report
                .add(&INVALID_CUSTOM_RESOURCE, field, message)
                .help(format!("set `{flag}` in `rayStartParams`"));
        } else if !flag_faults::is_count(amount) {
            let name = quote(name);
            let message =
                format!("the amount of {name} is not a whole number, so `ray start` exits");
            report
                .add(&INVALID_CUSTOM_RESOURCE, field, message)
                .doubt(override_doubt(node))
                .help("offer a whole number; tasks may take fractions");
        }
    }
}

fn check_type(node: RayNode<'_>, flag: &Flag, value: &str, report: &mut Report) {
    let Some(wanted) = flag_faults::wanted_instead(flag, value) else {
        return;
    };
    let doubt = if flag.name == "temp-dir" && !value.is_empty() {
        match node.reads_temp_dir() {
            Some(true) => None,
            Some(false) => return,
            None => Some("from Ray 2.55"),
        }
    } else if flag_faults::is_amount(flag) && parse_integer(value).is_some() {
        // A negative number is read as a flag's value, and only refused as an amount.
        override_doubt(node)
    } else {
        None
    };
    let shown = match value {
        "" => "empty".to_owned(),
        _ => quote(value),
    };
    let field = node.param(flag.name);
    let message = format!("`{}` is {shown}, so `ray start` exits", flag.name);
    report
        .add(&INVALID_START_PARAM, field, message)
        .doubt(doubt)
        .help(format!("write {wanted}"))
        .fix(param_fixes::write_as_number(flag, field, value));
}
