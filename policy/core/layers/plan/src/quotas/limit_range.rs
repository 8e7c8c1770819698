//! A LimitRange: the defaults that it gives containers, and the bounds that it holds them to.

use rayward_base::finding::quote;
use rayward_base::kube::Quantity;
use rayward_base::tree::{Field, Node, node};
use rayward_kuberay::model::{Container, Object, Pod, PodSpec, Resources, View};

use crate::input::Form;
use crate::inventory::Objects;
use crate::rules::INVALID_QUOTAS;
use crate::{Amounts, Step, Stop};

const POD_LEVEL: [&str; 2] = ["cpu", "memory"];

pub(crate) struct LimitRange<'a> {
    pub object: Field<'a>,
    limits: Vec<Limit<'a>>,
}

/// An item of `spec.limits`.
pub(crate) struct Limit<'a> {
    pub field: Field<'a>,
    /// `Container`, `Pod` or `PersistentVolumeClaim`.
    kind: &'a str,
    pub min: Amounts,
    pub max: Amounts,
    ratio: Amounts,
    pub default_limit: Amounts,
    pub default_request: Amounts,
}

/// What a container, Pod or claim states of one resource.
#[derive(Clone, Copy)]
struct Stated {
    request: Option<Quantity>,
    limit: Option<Quantity>,
}

/// A bound that is not met.
struct Breach<'a> {
    resource: &'a str,
    bound: Field<'a>,
    /// What the LimitRange asks, and what it finds, as in "allows at most 1 `cpu`" and "has a
    /// limit of 2".
    asks: String,
    finds: String,
}

/// The LimitRanges in the order of their names, unless one has an error.
pub(crate) fn read<'a>(objects: &Objects<'a>) -> Option<Vec<LimitRange<'a>>> {
    let mut ranges = objects.read(&INVALID_QUOTAS, |object, form| {
        let items = form.items(object.get("spec").get("limits"));
        let limits = items.into_iter().map(|item| Limit::read(item, form));
        LimitRange {
            object,
            limits: limits.collect(),
        }
    })?;
    ranges.sort_by_key(LimitRange::name);
    Some(ranges)
}

/// Fills the gaps in the resources of a Pod's containers.
pub(super) fn apply_defaults(ranges: &[&LimitRange<'_>], pod: &mut Node) {
    if ranges.is_empty() || !Pod::of(pod).spec().is_set() {
        return;
    }
    pin_pod_requests(pod);
    for list in ["initContainers", "containers"] {
        if pod.field().get("spec").get(list).is_absent() {
            continue;
        }
        let containers = pod.entry("spec").entry(list).items_mut();
        for container in containers.into_iter().flatten() {
            for limit in ranges.iter().flat_map(|range| range.of_kind("Container")) {
                limit.fill(container);
            }
        }
    }
}

/// Under Pod-level limits the API server derives the Pod's own requests before any LimitRange is
/// applied, so they do not grow with the containers' defaults.
fn pin_pod_requests(pod: &mut Node) {
    if !Pod::of(pod).spec().resources().limits().has_content() {
        return;
    }
    for resource in POD_LEVEL {
        let spec = Pod::of(pod).spec();
        let limit = spec.resources().limits().get(resource).quantity();
        if let Some(amount) = spec.containers_request(resource).or(limit) {
            let requests = pod.entry("spec").entry("resources").entry("requests");
            requests.set_default(resource, node!(amount.to_string()));
        }
    }
}

/// Whether two LimitRanges have different defaults for something that this Pod, as KubeRay sends
/// it, leaves open. The API server takes them in no fixed order.
pub(super) fn defaults_conflict(ranges: &[&LimitRange<'_>], pod: PodSpec<'_>) -> bool {
    let limits = ranges.iter().flat_map(|range| range.of_kind("Container"));
    let limits: Vec<_> = limits.collect();
    let differ = |one: Option<Quantity>, other: Option<Quantity>| {
        one.is_some() && other.is_some() && one != other
    };
    for (position, one) in limits.iter().enumerate() {
        for other in &limits[position + 1..] {
            for (resource, request) in one.default_request.iter() {
                let requests_differ = differ(Some(request), other.default_request.get(resource));
                let limit = one.default_limit.get(resource);
                let limits_differ = differ(limit, other.default_limit.get(resource));
                let takes_either = |container: Container<'_>| {
                    let stated = Stated::by(container.resources(), resource);
                    (requests_differ && stated.request.is_none())
                        || (limits_differ && stated.limit.is_none())
                };
                if pod.all_containers().any(takes_either) {
                    return true;
                }
            }
        }
    }
    false
}

impl<'a> LimitRange<'a> {
    pub fn name(&self) -> &'a str {
        Object::over(self.object).metadata().name().text()
    }

    pub fn of_kind(&self, kind: &'static str) -> impl Iterator<Item = &Limit<'a>> {
        self.limits.iter().filter(move |limit| limit.kind == kind)
    }

    /// Why the API server refuses a Pod that has its defaults, if it does.
    pub fn refuses_pod(&self, pod: PodSpec<'_>) -> Option<Stop> {
        for limit in self.of_kind("Container") {
            for container in pod.all_containers() {
                let resources = container.resources();
                let stated = |resource: &str| Stated::by(resources, resource);
                let breach = limit
                    .default_below_request(stated)
                    .or_else(|| limit.breach(stated));
                if let Some(breach) = breach {
                    let field = resources.request(breach.resource);
                    let field = field.set().unwrap_or(*resources);
                    return Some(self.stop(&breach, &describe(container)).at(field));
                }
            }
            if let Some(breach) = limit.default_above_pod(pod) {
                return Some(self.stop(&breach, "the Pod").at(*pod.resources()));
            }
        }
        let mut limits = self.of_kind("Pod");
        let breach = limits.find_map(|it| it.breach(|resource| Stated::by_pod(pod, resource)))?;
        let stop = self.stop(&breach, "the Pod as a whole");
        Some(stop.at(*pod.containers().first().resources()))
    }

    /// Why it refuses a PersistentVolumeClaim, if it does.
    pub fn refuses_claim(&self, claim: Field<'_>) -> Option<Stop> {
        let requests = claim.get("spec").get("resources").get("requests");
        // A claim has no limits, so its request is held to both bounds.
        let stated = |resource: &str| Stated {
            request: requests.get(resource).quantity(),
            limit: requests.get(resource).quantity(),
        };
        let mut limits = self.of_kind("PersistentVolumeClaim");
        let breach = limits.find_map(|limit| limit.breach(stated))?;
        Some(self.stop(&breach, "the claim").at(requests.get("storage")))
    }

    fn stop(&self, breach: &Breach<'_>, subject: &str) -> Stop {
        let Breach { asks, finds, .. } = breach;
        let name = quote(self.name());
        let reason = format!("the LimitRange {name} {asks}, and {subject} {finds}");
        Stop::new(Step::LimitRange, reason).caused_by(self.object, breach.bound)
    }
}

/// A container by name, and whether the user would look for it in vain.
pub(super) fn describe(container: Container<'_>) -> String {
    let name = quote(container.name().text());
    if container.name().is_written() {
        format!("the container {name}")
    } else {
        format!("the container {name}, which KubeRay adds,")
    }
}

impl<'a> Limit<'a> {
    fn read(field: Field<'a>, form: &mut Form<'_>) -> Self {
        let min = form.amounts(field.get("min"));
        let max = form.amounts(field.get("max"));
        // The API server fills in the defaults of the LimitRange itself from its other fields.
        let default_limit = form.amounts(field.get("default")).or(&max);
        let default_request = form.amounts(field.get("defaultRequest"));
        Self {
            field,
            kind: field.get("type").text(),
            ratio: form.amounts(field.get("maxLimitRequestRatio")),
            default_request: default_request.or(&default_limit).or(&min),
            default_limit,
            min,
            max,
        }
    }

    /// Requests come first, since a limit of the container's own stands in for its request and a
    /// default limit does not.
    fn fill(&self, container: &mut Node) {
        for (resource, amount) in self.default_request.iter() {
            let request = Container::of(container).resources().request(resource);
            if request.is_absent() {
                set_default(container, "requests", resource, amount);
            }
        }
        for (resource, amount) in self.default_limit.iter() {
            set_default(container, "limits", resource, amount);
        }
    }

    /// The first bound that is not met.
    fn breach(&self, stated: impl Fn(&str) -> Stated) -> Option<Breach<'_>> {
        let breach = |key, resource, asks: &str, bound, finds| Breach {
            resource,
            bound: self.field.get(key).get(resource),
            asks: format!("{asks} {}", amount_of(resource, bound)),
            finds,
        };
        for (resource, min) in self.min.iter() {
            let stated = stated(resource);
            if stated.request.is_none_or(|request| request < min) {
                let finds = stated.describe_request(resource);
                return Some(breach("min", resource, "asks for at least", min, finds));
            }
            if stated.limit.is_some_and(|limit| limit < min) {
                let finds = stated.describe_limit(resource);
                return Some(breach("min", resource, "asks for at least", min, finds));
            }
        }
        for (resource, max) in self.max.iter() {
            let stated = stated(resource);
            if stated.limit.is_none_or(|limit| limit > max) {
                let finds = stated.describe_limit(resource);
                return Some(breach("max", resource, "allows at most", max, finds));
            }
            if stated.request.is_some_and(|request| request > max) {
                let finds = stated.describe_request(resource);
                return Some(breach("max", resource, "allows at most", max, finds));
            }
        }
        self.ratio_breach(stated)
    }

    fn ratio_breach(&self, stated: impl Fn(&str) -> Stated) -> Option<Breach<'_>> {
        let mut ratios = self.ratio.iter();
        let (resource, most) = ratios.find(|(name, most)| !stated(name).is_within_ratio(*most))?;
        let stated = stated(resource);
        Some(Breach {
            resource,
            bound: self.field.get("maxLimitRequestRatio").get(resource),
            asks: format!(
                "asks for a limit on {} of at most {} times the request",
                quote(resource),
                most.to_f64()
            ),
            finds: format!(
                "{} and {}",
                stated.describe_request(resource),
                stated.describe_limit(resource)
            ),
        })
    }

    /// A default limit is not raised to the container's own request, which makes the Pod invalid.
    fn default_below_request(&self, stated: impl Fn(&str) -> Stated) -> Option<Breach<'_>> {
        let (resource, default) = self.default_limit.iter().find(|(resource, default)| {
            let stated = stated(resource);
            stated.limit == Some(*default) && stated.request > stated.limit
        })?;
        let finds = stated(resource).describe_request(resource);
        Some(self.default_breach("limit", resource, default, finds))
    }

    /// The containers' defaults may also outgrow what the Pod states for itself.
    fn default_above_pod(&self, pod: PodSpec<'_>) -> Option<Breach<'_>> {
        for resource in POD_LEVEL {
            let own = Stated {
                request: pod.resources().requests().get(resource).quantity(),
                limit: pod.resources().limits().get(resource).quantity(),
            };
            let is_too_small =
                own.request.is_some() && own.request < pod.containers_request(resource);
            if let Some(default) = self.default_request.get(resource)
                && is_too_small
            {
                let finds = format!("{} for them all", own.describe_request(resource));
                return Some(self.default_breach("request", resource, default, finds));
            }
            let limit_of = |it: Container<'_>| Stated::by(it.resources(), resource).limit;
            let highest = pod.containers().iter().filter_map(limit_of).max();
            if let Some(default) = self.default_limit.get(resource)
                && own.limit.is_some()
                && own.limit < highest
            {
                let finds = own.describe_limit(resource);
                return Some(self.default_breach("limit", resource, default, finds));
            }
        }
        None
    }

    fn default_breach<'s>(
        &'s self,
        what: &str,
        resource: &'s str,
        default: Quantity,
        finds: String,
    ) -> Breach<'s> {
        Breach {
            resource,
            bound: self.field,
            asks: format!(
                "gives containers a default {what} of {}",
                amount_of(resource, default)
            ),
            finds,
        }
    }
}

fn set_default(container: &mut Node, map: &str, resource: &str, amount: Quantity) {
    let resources = Container::of(container).resources();
    let why = resources.causes("A LimitRange gives this default");
    let value = node!(amount.to_string()).because(&why);
    container
        .entry("resources")
        .entry(map)
        .set_default(resource, value);
}

fn amount_of(resource: &str, amount: Quantity) -> String {
    format!(
        "{} {}",
        Amounts::readable(resource, amount),
        quote(resource)
    )
}

impl Stated {
    fn by(resources: Resources<'_>, resource: &str) -> Self {
        let limit = resources.limits().get(resource).quantity();
        Self {
            request: resources.requests().get(resource).quantity().or(limit),
            limit,
        }
    }

    fn by_pod(pod: PodSpec<'_>, resource: &str) -> Self {
        let is_named = pod.requested_resources().contains(resource);
        Self {
            request: is_named.then(|| pod.request(resource)),
            limit: pod.limit(resource),
        }
    }

    /// A ratio needs both a request and a limit above zero.
    fn is_within_ratio(self, most: Quantity) -> bool {
        let request = self.request.unwrap_or_default().millis();
        let limit = self.limit.unwrap_or_default().millis();
        // The API server compares in floating point, in thousandths.
        request > 0 && limit > 0 && limit as f64 / request as f64 * 1000.0 <= most.millis() as f64
    }

    fn describe_request(self, resource: &str) -> String {
        match self.request {
            Some(request) => format!("requests {}", Amounts::readable(resource, request)),
            None => "has no request".to_owned(),
        }
    }

    fn describe_limit(self, resource: &str) -> String {
        match self.limit {
            Some(limit) => format!("has a limit of {}", Amounts::readable(resource, limit)),
            None => "has no limit".to_owned(),
        }
    }
}
