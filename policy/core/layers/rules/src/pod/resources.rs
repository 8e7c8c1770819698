//! Requests and limits.

use rayward_base::finding::{Fix, Patch, Rule, quote, rules, suggest};
use rayward_base::kube::Quantity;
use rayward_base::kube::syntax::{Verdict, label_key};
use rayward_base::tree::Field;
use rayward_kuberay::model::{PodSpec, Resources};

use super::faults::Faults;
use super::formats::ensure;

rules! {
    /// A request or limit is for a resource that Kubernetes does not know.
    ///
    /// Only `cpu`, `memory`, `ephemeral-storage` and `hugepages-<size>` go without a vendor's
    /// prefix. The `resources` of a whole Pod take only CPU, memory and huge pages.
    INVALID_RESOURCE_NAME = "invalid-resource-name", Pod, Error {
        mirrors: "Kubernetes validation.validateContainerResourceName",
        scope: Container,
        bad: r"
resources:
  limits:
    gpu: 1",
        good: r"
resources:
  limits:
    nvidia.com/gpu: 1",
    }

    /// A request or limit has an amount that its resource cannot come in.
    ///
    /// No amount is negative. Devices such as GPUs come whole; share one through Ray's `num_gpus`
    /// instead. Huge pages come in multiples of their size, and only beside CPU or memory.
    INVALID_RESOURCE_AMOUNT = "invalid-resource-amount", Pod, Error {
        mirrors: "Kubernetes validation.ValidateResourceQuantityValue",
        scope: Container,
        bad: r"
resources:
  limits:
    nvidia.com/gpu: 500m",
        good: r"
resources:
  limits:
    nvidia.com/gpu: 1",
    }

    /// A request is above its limit.
    ///
    /// Mind the units: `4Gi` is more than `4G`.
    REQUEST_ABOVE_LIMIT = "request-above-limit", Pod, Error {
        mirrors: "Kubernetes validation.validateResourceRequirements",
        scope: Container,
        bad: r"
resources:
  requests:
    memory: 8Gi
  limits:
    memory: 8G",
        good: r"
resources:
  requests:
    memory: 8Gi
  limits:
    memory: 8Gi",
    }

    /// A request for a device or for huge pages has no limit, or another one.
    ///
    /// These cannot be overcommitted. A limit alone is enough: Kubernetes takes it as the request
    /// too.
    DEVICE_REQUEST_NOT_LIMIT = "device-request-not-limit", Pod, Error {
        mirrors: "Kubernetes validation.validateResourceRequirements",
        scope: Container,
        bad: r"
resources:
  requests:
    nvidia.com/gpu: 1",
        good: r"
resources:
  limits:
    nvidia.com/gpu: 1",
    }
}

pub(super) const HUGE_PAGES: &str = "hugepages-";
pub(super) const COMPUTE: [&str; 2] = ["cpu", "memory"];
const STANDARD: [&str; 3] = ["cpu", "memory", "ephemeral-storage"];

pub(super) fn check(spec: PodSpec, faults: &mut Faults) {
    for resources in spec.all_containers().map(|container| container.resources()) {
        check_amounts(resources, container_resource, faults);
        check_huge_pages_alone(&[resources.limits(), resources.requests()], faults);
    }
    for (name, amount) in spec.overhead().entries() {
        check_amount(name, amount, container_resource, faults);
    }
    check_huge_pages_alone(&[spec.overhead()], faults);
}

/// Whether a device plugin or an administrator provides the resource.
fn is_extended(name: &str) -> bool {
    name.contains('/') && !name.contains("kubernetes.io/")
}

fn container_resource(name: &str) -> Verdict {
    if STANDARD.contains(&name) {
        return Ok(());
    }
    label_key(name)?;
    if is_extended(name) {
        // A quota must be able to name it, with this prefix.
        ensure(!name.starts_with("requests."), "starts with `requests.`")?;
        return ensure(
            label_key(&format!("requests.{name}")).is_ok(),
            "has too long a prefix",
        );
    }
    let is_known = name.contains('/') || name.starts_with(HUGE_PAGES);
    ensure(
        is_known,
        "is no standard resource, and has no vendor's prefix",
    )
}

/// Checks each limit and request, and then each request against its limit. `known` tells which
/// resources may be named here.
pub(super) fn check_amounts(resources: Resources, known: fn(&str) -> Verdict, faults: &mut Faults) {
    let limits = resources.limits();
    let check_limit = |(name, limit)| (limit, check_amount(name, limit, known, faults));
    let checked_limits: Vec<_> = limits.entries().map(check_limit).collect();
    for (name, request) in resources.requests().entries() {
        let Some(asked) = check_amount(name, request, known, faults) else {
            continue;
        };
        // Devices and huge pages cannot be overcommitted, so their request must equal the limit.
        let is_exact = is_extended(name) || name.starts_with(HUGE_PAGES);
        let position = limits.node().and_then(|limits| limits.position(name));
        let Some((limit, allowed)) = position.map(|position| checked_limits[position]) else {
            if is_exact && !limits.is_poisoned() {
                refuse_lone_request(name, request, faults);
            }
            continue;
        };
        // A limit without a sound amount has a finding of its own.
        let Some(allowed) = allowed else { continue };
        let mut refuse = |rule: &'static Rule, relation: &str, help: &str| {
            let name = quote(name);
            let fault =
                format!("the request for {name} is {asked}, {relation} its limit of {allowed}");
            faults
                .under(rule)
                .refuse(request, fault)
                .related(limit, "the limit is set here")
                .help(help);
        };
        if is_exact && asked.millis() != allowed.millis() {
            let help = "remove the request: the limit stands for both";
            refuse(&DEVICE_REQUEST_NOT_LIMIT, "but must equal", help);
        } else if asked.millis() > allowed.millis() {
            let help = "lower the request or raise the limit";
            refuse(&REQUEST_ABOVE_LIMIT, "above", help);
        }
    }
}

fn refuse_lone_request(name: &str, request: Field, faults: &mut Faults) {
    let place = request.place();
    // From `resources.requests.NAME` up to `resources`, and down to `resources.limits.NAME`.
    let limit = match place.ancestors().nth(2) {
        Some(resources) if request.is_written() => Some(resources.key("limits").key(name)),
        _ => None,
    };
    faults
        .under(&DEVICE_REQUEST_NOT_LIMIT)
        .refuse(
            request,
            format!("{} has a request but no limit", quote(name)),
        )
        .help("set the same amount under `limits`")
        .fix(limit.map(|limit| Fix::safe("Add the limit", [Patch::Set(limit, request.into())])));
}

/// The resource that an invalid name is a slip for.
fn meant_resource(name: &str) -> Option<&'static str> {
    // `cpu`, `gpu`, `tpu` and `npu` are one letter apart, and none is a slip for another.
    match name.to_lowercase().trim_end_matches('s') {
        "cpu" => Some("cpu"),
        "gpu" => Some("nvidia.com/gpu"),
        "tpu" => Some("google.com/tpu"),
        other if other.ends_with("pu") => None,
        _ => suggest(name, STANDARD),
    }
}

/// Reports an unsound name or amount, and otherwise returns the amount.
fn check_amount(
    name: &str,
    field: Field,
    known: fn(&str) -> Verdict,
    faults: &mut Faults,
) -> Option<Quantity> {
    if let Err(fault) = known(name) {
        let near = meant_resource(name);
        let mut check = faults.under(&INVALID_RESOURCE_NAME);
        let finding = check
            .refuse(field, format!("the resource {} {fault}", quote(name)))
            .on_key();
        if let Some(near) = near.filter(|near| known(near).is_ok()) {
            finding.help(format!("did you mean `{near}`?"));
            finding.fix(Fix::guess(
                format!("Write `{near}`"),
                [Patch::Rename(field.place(), near.into())],
            ));
        }
        return None;
    }
    let amount = field.quantity()?;
    let fault = if amount.is_negative() {
        "may not be negative"
    } else if is_extended(name) && amount.millis() % 1000 != 0 {
        "must be a whole number"
    } else if let Some(page_size) = name.strip_prefix(HUGE_PAGES)
        && !fills_pages(amount, page_size)
    {
        "must be a multiple of a valid page size"
    } else {
        return Some(amount);
    };
    faults
        .under(&INVALID_RESOURCE_AMOUNT)
        .refuse(field, format!("{} is {amount}, but {fault}", quote(name)));
    None
}

fn fills_pages(amount: Quantity, page_size: &str) -> bool {
    let Some(page) = Quantity::parse(page_size) else {
        return false;
    };
    page.ceil() > 0 && page.millis() % 1000 == 0 && amount.ceil() % page.ceil() == 0
}

/// Whether a map of amounts has CPU or memory, or is unreadable and so may have.
pub(super) fn has_compute(amounts: Field) -> bool {
    COMPUTE
        .iter()
        .any(|name| !amounts.get(name).is_absent() || amounts.is_poisoned())
}

/// Huge pages need CPU or memory beside them, in any of `maps`.
pub(super) fn check_huge_pages_alone(maps: &[Field], faults: &mut Faults) {
    let pages = maps
        .iter()
        .flat_map(|map| map.entries())
        .find(|(name, _)| name.starts_with(HUGE_PAGES));
    if let Some((name, amount)) = pages
        && !maps.iter().copied().any(has_compute)
    {
        faults
            .under(&INVALID_RESOURCE_AMOUNT)
            .refuse(
                amount,
                format!("{} is set without `cpu` or `memory`", quote(name)),
            )
            .help("add a request or limit for one of them");
    }
}
