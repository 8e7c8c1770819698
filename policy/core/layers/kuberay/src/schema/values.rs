//! What the CRDs, and then KubeRay's decoder, ask of a single value of the right type.

use rayward_base::finding::{Fix, Patch, Report, count, list, quote, rules, suggest};
use rayward_base::kube::Quantity;
use rayward_base::settings::Kubernetes;
use rayward_base::tree::{Node, Value};

use super::Schema;
use super::patterns::{self, RFC_3339, is_plain_quantity};
use super::table::{Constraint, Form};
use super::wording::describe_place;

rules! {
    /// A field holds a word that is not among its choices.
    ///
    /// The API server refuses the resource. The choices are case-sensitive.
    UNKNOWN_CHOICE = "unknown-choice", ApiServer, Error {
        mirrors: "Kubernetes apiextensions validation.ValidateCustomResource",
        scope: Spec,
        bad: "enableInTreeAutoscaling: true\nautoscalerOptions:\n  upscalingMode: conservative",
        good: "enableInTreeAutoscaling: true\nautoscalerOptions:\n  upscalingMode: Conservative",
    }

    /// A number, or the length of a string or list, is outside the bounds that the CRD sets.
    ///
    /// The API server refuses the resource.
    OUT_OF_BOUNDS = "out-of-bounds", ApiServer, Error {
        mirrors: "Kubernetes apiextensions validation.ValidateCustomResource",
        scope: Job,
        bad: "spec:\n  preRunningDeadlineSeconds: 0",
        good: "spec:\n  preRunningDeadlineSeconds: 600",
    }

    /// A string does not have the form that the CRD asks for.
    ///
    /// The API server refuses the resource.
    MALFORMED_STRING = "malformed-string", ApiServer, Error {
        mirrors: "Kubernetes apiextensions validation.ValidateCustomResource",
        scope: Service,
        bad: r"
spec:
  upgradeStrategy:
    type: NewClusterWithIncrementalUpgrade
    clusterUpgradeOptions:
      stepSizePercent: 10
      intervalSeconds: 30
      gatewayRef: {name: Edge_1, namespace: edge}
  rayClusterConfig:
    enableInTreeAutoscaling: true
",
        good: r"
spec:
  upgradeStrategy:
    type: NewClusterWithIncrementalUpgrade
    clusterUpgradeOptions:
      stepSizePercent: 10
      intervalSeconds: 30
      gatewayRef: {name: edge-1, namespace: edge}
  rayClusterConfig:
    enableInTreeAutoscaling: true
",
    }

    /// An amount of CPU, memory or storage is not a Kubernetes quantity.
    ///
    /// The API server refuses the resource. A quantity is a number and then, with no space, one of
    /// `m`, `k`, `M`, `G`, `T` for powers of 1000, or `Ki`, `Mi`, `Gi`, `Ti` for powers of 1024.
    /// There is no `B`.
    MALFORMED_QUANTITY = "malformed-quantity", ApiServer, Error {
        mirrors: "Kubernetes apiextensions validation.ValidateCustomResource",
        scope: Container,
        bad: "resources:\n  limits:\n    memory: 8GB",
        good: "resources:\n  limits:\n    memory: 8G",
    }

    /// The API server stores this value, but KubeRay cannot read it.
    ///
    /// The operator reads all resources of a kind in one list, so a single such value can stop it
    /// from seeing any of them. It happens with a quantity whose exponent has a fraction, and before
    /// Kubernetes 1.36 with a number beyond 32 bits.
    UNDECODABLE_VALUE = "undecodable-value", Operator, Error {
        mirrors: "KubeRay apis/ray/v1",
        scope: Worker,
        bad: "maxReplicas: 9999999999",
        good: "maxReplicas: 2147483647",
    }
}

/// From this version on, the API server holds a number to the CRD's `format: int32`.
const FIRST_TO_CHECK_INT32: Kubernetes = Kubernetes::V1_36;
const INT32: [Constraint; 2] = [
    Constraint::Minimum(i32::MIN as i64),
    Constraint::Maximum(i32::MAX as i64),
];

/// The poison that takes the place of a node, if that is reported.
pub(super) fn check(
    node: &Node,
    schema: Schema,
    kubernetes: Option<Kubernetes>,
    report: &mut Report,
) -> Option<Node> {
    let form = schema.form();
    let is_int32 = matches!(form, Form::Int32);
    // The tables leave out the constraints that a type implies.
    let implied: &[Constraint] = if matches!(form, Form::Time) {
        &[Constraint::Pattern(RFC_3339)]
    } else if is_int32 && kubernetes.is_some_and(|version| version >= FIRST_TO_CHECK_INT32) {
        &INT32
    } else {
        &[]
    };
    for constraint in schema.constraints().iter().chain(implied) {
        if report_if_broken(node, form, *constraint, report) {
            return Some(report.poison(node.origin.place.clone()));
        }
    }
    let Undecodable { fault, help } = undecodable(&node.value, form)?;
    let mut message = format!(
        "{} {fault}: the API server stores it, but KubeRay cannot read it",
        describe_place(&node.origin.place)
    );
    if is_int32 && kubernetes.is_none() {
        message += &format!(" (from Kubernetes {FIRST_TO_CHECK_INT32}, the API server refuses it)");
    }
    report.add(&UNDECODABLE_VALUE, node, message).help(help);
    // `Report::poison` would silence this very finding, which is of a later stage.
    Some(Node {
        value: Value::Poisoned,
        origin: node.origin.clone(),
    })
}

fn report_if_broken(node: &Node, form: Form, constraint: Constraint, report: &mut Report) -> bool {
    match (constraint, node.str()) {
        (Constraint::Enum(choices), Some(text)) if !choices.contains(&text) => {
            report_unknown_choice(node, text, choices, report);
        }
        (Constraint::Pattern(pattern), Some(text)) if !patterns::matches(pattern, text) => {
            match form {
                Form::Quantity => report_malformed_quantity(node, text, report),
                _ => report_malformed_string(node, text, pattern, report),
            }
        }
        _ => return report_if_out_of_bounds(node, constraint, report),
    }
    true
}

fn report_malformed_string(node: &Node, text: &str, pattern: &str, report: &mut Report) {
    let field = describe_place(&node.origin.place);
    let message = format!("the API server refuses {} as {field}", quote(text));
    report
        .add(&MALFORMED_STRING, node, message)
        .help(format!("it must match `{pattern}`"));
}

/// A limit on a number, or on the length of a string or list.
#[derive(Clone, Copy)]
enum Bound {
    AtLeast(i64),
    AtMost(i64),
}

impl Bound {
    fn allows(self, size: i64) -> bool {
        match self {
            Self::AtLeast(least) => size >= least,
            Self::AtMost(most) => size <= most,
        }
    }

    /// "at least 1", or with a unit "at most 63 characters".
    fn describe(self, unit: Option<&str>) -> String {
        let (side, limit) = match self {
            Self::AtLeast(least) => ("at least", least),
            Self::AtMost(most) => ("at most", most),
        };
        match unit {
            Some(unit) => format!("{side} {}", count(limit, unit)),
            None => format!("{side} {limit}"),
        }
    }
}

/// False also for a constraint that is no bound.
fn report_if_out_of_bounds(node: &Node, constraint: Constraint, report: &mut Report) -> bool {
    let characters = || node.str().map(|text| text.chars().count() as i64);
    let items = || Some(node.items().len() as i64);
    let (size, bound, unit) = match constraint {
        Constraint::Minimum(least) => (node.field().int(), Bound::AtLeast(least), None),
        Constraint::Maximum(most) => (node.field().int(), Bound::AtMost(most), None),
        Constraint::MinLength(least) => (characters(), Bound::AtLeast(least), Some("character")),
        Constraint::MaxLength(most) => (characters(), Bound::AtMost(most), Some("character")),
        Constraint::MinItems(least) => (items(), Bound::AtLeast(least), Some("item")),
        _ => return false,
    };
    let Some(size) = size.filter(|size| !bound.allows(*size)) else {
        return false;
    };
    let field = describe_place(&node.origin.place);
    let found = match unit {
        Some(unit) => format!("has {}", count(size, unit)),
        None => format!("is {size}"),
    };
    let wanted = bound.describe(unit);
    let message = format!("{field} {found}, but the API server asks for {wanted}");
    report
        .add(&OUT_OF_BOUNDS, node, message)
        .help(format!("make it {wanted}"));
    true
}

fn report_unknown_choice(node: &Node, text: &str, choices: &[&str], report: &mut Report) {
    let place = &node.origin.place;
    let field = describe_place(place);
    let allowed = list(choices, "or");
    let message = format!(
        "{field} is {}, but the API server takes only {allowed}",
        quote(text)
    );
    let finding = report.add(&UNKNOWN_CHOICE, node, message);
    let Some(near) = suggest(text, choices.iter().copied()) else {
        finding.help(format!("write {allowed}"));
        return;
    };
    let fix = Fix::safe(
        format!("Write `{near}`"),
        [Patch::Set(place.clone(), near.into())],
    );
    finding
        .help(format!("did you mean `{near}`?"))
        .fix(fix.only_safe_if(near.eq_ignore_ascii_case(text)));
}

fn report_malformed_quantity(node: &Node, text: &str, report: &mut Report) {
    let place = &node.origin.place;
    let message = format!(
        "{} is not a quantity, so the API server refuses it",
        quote(text)
    );
    let finding = report.add(&MALFORMED_QUANTITY, node, message);
    let Some((meant, is_certain)) = respell_quantity(text) else {
        finding.help("write a number with an optional suffix, such as `500m`, `2` or `4Gi`");
        return;
    };
    // `m` means thousandths. Whoever writes `500 m` of memory hardly wants half a byte.
    let is_plausible = !meant.ends_with('m') || place.last_key() == Some("cpu");
    let fix = Fix::safe(
        format!("Write `{meant}`"),
        [Patch::Set(place.clone(), (&meant).into())],
    );
    finding
        .help(format!("did you mean `{meant}`?"))
        .fix(fix.only_safe_if(is_certain && is_plausible));
}

/// The quantity that `4 GiB` or `4gb` is meant to be, and whether that is certain: `GB` may stand
/// for `Gi`.
fn respell_quantity(text: &str) -> Option<(String, bool)> {
    let packed: String = text.split_whitespace().collect();
    // Only a unit may follow a space: `2 4` must not become 24.
    let mut later_words = text.split_whitespace().skip(1);
    if later_words.any(|word| !word.starts_with(char::is_alphabetic)) {
        return None;
    }
    if is_plain_quantity(&packed) {
        return Some((packed, true));
    }
    let (number, unit) = packed.split_at(packed.find(char::is_alphabetic)?);
    let unit = unit.trim_end_matches(['b', 'B']);
    let units = ["", "k", "M", "G", "T", "P", "Ki", "Mi", "Gi", "Ti", "Pi"];
    let unit = units
        .into_iter()
        .find(|known| known.eq_ignore_ascii_case(unit))?;
    let meant = format!("{number}{unit}");
    let is_binary = unit.ends_with('i');
    is_plain_quantity(&meant).then_some((meant, is_binary))
}

/// Why a value does not fit KubeRay's Go type.
struct Undecodable {
    fault: &'static str,
    help: &'static str,
}

fn undecodable(value: &Value, form: Form) -> Option<Undecodable> {
    match (form, value) {
        (Form::Int32 | Form::IntOrString, Value::Int(number))
            if i32::try_from(*number).is_err() =>
        {
            Some(Undecodable {
                fault: "does not fit in 32 bits",
                help: "write a number no further from zero than 2147483647",
            })
        }
        (Form::Float32, Value::Float(number)) if (*number as f32).is_infinite() => {
            Some(Undecodable {
                fault: "does not fit in 32 bits",
                help: "write a smaller number",
            })
        }
        // The CRD's pattern has let it through, and that allows an exponent such as `1e1.5`.
        (Form::Quantity, Value::Str(text))
            if text.contains(['e', 'E']) && Quantity::parse(text).is_none() =>
        {
            Some(Undecodable {
                fault: "has an exponent that is not a whole number of 64 bits",
                help: "write it with a suffix, such as `4Gi`",
            })
        }
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn quantities_are_respelt_with_certainty_only_in_binary_units() {
        assert_eq!(respell_quantity("4 GiB"), Some(("4Gi".into(), true)));
        assert_eq!(respell_quantity("500 m"), Some(("500m".into(), true)));
        assert_eq!(respell_quantity("4gb"), Some(("4G".into(), false)));
        assert_eq!(respell_quantity("four"), None);
    }
}
