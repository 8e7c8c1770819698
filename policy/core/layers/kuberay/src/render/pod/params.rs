//! The parameters of `ray start`: the user's, then the group's fields, then defaults, then the
//! container's limits.

use std::collections::BTreeMap;

use rayward_base::kube::Quantity;
use rayward_base::settings::{Change, Release, Target};
use rayward_base::tree::{Field, Node, Origin, Text, node};

use super::PodBuilder;
use crate::model::Group;
use crate::render::go;

pub(super) struct Params(BTreeMap<Text, Node>);

/// Custom resources by name.
type Amounts = BTreeMap<String, Option<f64>>;

impl Params {
    pub fn new(group: Group<'_>) -> Self {
        Self(node!(group.params()).entries().iter().cloned().collect())
    }

    pub fn get(&self, name: &str) -> Option<&Node> {
        self.0.get(name)
    }

    pub fn set(&mut self, name: &'static str, value: impl Into<Node>, why: &Origin) {
        self.0
            .insert(Text::new_static(name), value.into().because(why));
    }

    fn set_default(&mut self, name: &'static str, value: impl Into<Node>, why: &Origin) {
        let entry = self.0.entry(Text::new_static(name));
        entry.or_insert_with(|| value.into().because(why));
    }

    /// The line with KubeRay's own spacing. Nothing is escaped.
    pub fn command_line(&self, is_head: bool, release: Release) -> String {
        let needs_value = |name: &str| {
            matches!(name, "log-color" | "include-dashboard")
                || (name == "include-log-monitor" && release >= Release::V1_7)
        };
        let mut line = String::with_capacity(256);
        line += if is_head {
            "ray start --head "
        } else {
            "ray start "
        };
        for (name, value) in &self.0 {
            let Some(value) = value.str() else {
                continue;
            };
            // `"true"` becomes a bare switch and `"false"` nothing, but for the few options that
            // take a boolean as their value.
            let is_true = value.eq_ignore_ascii_case("true");
            let is_boolean = is_true || value.eq_ignore_ascii_case("false");
            if !is_boolean || needs_value(name) {
                line.extend([" --", name, "=", value, " "]);
            } else if is_true {
                line.extend([" --", name, " "]);
            }
        }
        line
    }

    pub fn into_node(self, group: Group<'_>) -> Node {
        if group.params().is_poisoned() {
            return node!(group.params());
        }
        Node {
            origin: Origin {
                place: group.params().place(),
                reason: None,
            },
            ..Node::map(self.0)
        }
    }
}

impl PodBuilder<'_> {
    pub(super) fn complete_params(&mut self) {
        self.take_group_resources();
        self.take_group_labels();
        self.add_default_params();
        self.take_container_size();
        self.take_accelerators();
    }

    fn take_group_resources(&mut self) {
        const WHY: &str = "KubeRay passes the group's `resources` to `ray start`";
        let mut custom = Amounts::new();
        for (name, amount) in self.group.resources().entries() {
            let Some(quantity) = amount.quantity() else {
                continue;
            };
            let param = match name.to_lowercase().as_str() {
                "cpu" => "num-cpus",
                "memory" => "memory",
                lower if is_gpu(lower) => "num-gpus",
                _ => {
                    let target = self.context.target;
                    let name = match accelerator(name, target) {
                        Some(ray_name) if target.has(Change::RenamesGroupAccelerators) => ray_name,
                        _ => name,
                    };
                    custom.insert(name.into(), Quantity::approximate(amount.text()));
                    continue;
                }
            };
            self.params
                .set(param, quantity.ceil().to_string(), &amount.causes(WHY));
        }
        if !custom.is_empty() {
            self.params.set(
                "resources",
                quoted_json(custom),
                &self.group.resources().causes(WHY),
            );
        }
    }

    fn take_group_labels(&mut self) {
        let labels = self.group.labels();
        if labels.has_content() {
            let pairs: Vec<_> = labels
                .sorted_entries()
                .into_iter()
                .map(|(key, value)| format!("{key}={}", value.text()))
                .collect();
            self.params.set(
                "labels",
                pairs.join(","),
                &labels.causes("KubeRay makes the group's `labels` Ray labels too"),
            );
        }
    }

    fn add_default_params(&mut self) {
        let given = self.group.params();
        let why = given.causes("KubeRay's default, unless `rayStartParams` has its own");
        if self.is_head {
            self.params.set_default("dashboard-host", "0.0.0.0", &why);
        } else {
            self.params.set_default(
                "address",
                [&self.context.head_host, ":", self.context.head_port()].concat(),
                &why,
            );
        }
        self.params.set_default("metrics-export-port", "8080", &why);
        self.params
            .set_default("dashboard-agent-listen-port", "52365", &why);
        self.params.set(
            "block",
            "true",
            &given.causes("KubeRay always sets this, or the container would exit"),
        );
    }

    fn take_container_size(&mut self) {
        let size = self.written.resources();
        let limits = size.limits();
        // A request stands in for the limit of CPU, but not for that of memory.
        self.take_amount("num-cpus", [limits.get("cpu"), size.requests().get("cpu")]);
        self.take_amount("memory", [limits.get("memory")]);
    }

    /// Fills a parameter from the first of `sources` that is not zero.
    fn take_amount<'f>(
        &mut self,
        param: &'static str,
        sources: impl IntoIterator<Item = Field<'f>>,
    ) {
        for source in sources {
            if let Some(amount) = source.quantity()
                && !amount.is_zero()
            {
                let why = source.causes("KubeRay tells Ray the container's size, rounded up");
                self.params
                    .set_default(param, amount.ceil().to_string(), &why);
                return;
            }
        }
    }

    /// The first GPU limit and the first other accelerator. A `resources` that KubeRay cannot read
    /// stops both.
    fn take_accelerators(&mut self) {
        let given = self
            .params
            .get("resources")
            .map_or("{}", |resources| resources.field().text());
        let Some(custom) = parse_resources(given) else {
            return;
        };
        let size = self.written.resources();
        let limits = size.limits().sorted_entries();
        let gpus = limits
            .iter()
            .filter(|(name, _)| is_passed_as_gpu(name, self.context.target));
        self.take_amount("num-gpus", gpus.map(|(_, limit)| *limit));
        self.take_other_accelerator(&limits, custom.unwrap_or_default());
    }

    /// Adds the first accelerator among `limits` to the `custom` resources, unless those name one.
    fn take_other_accelerator(&mut self, limits: &[(&str, Field<'_>)], mut custom: Amounts) {
        let target = self.context.target;
        let is_accelerator = |name: &str| {
            matches!(name, "TPU" | "neuron_cores")
                || (name == "NPU" && target.has(Change::AscendIsNpu))
        };
        if custom.keys().any(|name| is_accelerator(name)) {
            return;
        }
        for (name, limit) in limits {
            let is_used = limit.quantity().is_some_and(|amount| !amount.is_zero());
            if is_used && let Some(ray_name) = accelerator(name, target) {
                let amount = limit
                    .number()
                    .or_else(|| Quantity::approximate(limit.text()));
                custom.insert(ray_name.into(), amount);
                let why = limit.causes("KubeRay tells Ray about this accelerator");
                self.params.set("resources", quoted_json(custom), &why);
                return;
            }
        }
    }
}

/// The value of `--resources`, such as `'{"TPU":4}'`. Go reads a JSON `null` as zero.
fn quoted_json(amounts: Amounts) -> String {
    let entries = amounts
        .into_iter()
        .map(|(name, amount)| (name.into(), node!(amount.unwrap_or(0.0))));
    format!("'{}'", go::json(&Node::map(entries)))
}

/// The `resources` parameter as KubeRay reads it: `None` if it cannot, and `Some(None)` for JSON's
/// `null`.
pub fn parse_resources(param: &str) -> Option<Option<Amounts>> {
    serde_json::from_str(param.trim_matches(['\'', '"', '`', ' '])).ok()
}

/// Whether KubeRay takes a resource for a GPU: any name that ends in `gpu`, and NVIDIA's MIG
/// slices, such as `nvidia.com/mig-1g.5gb`.
pub fn is_gpu(name: &str) -> bool {
    let is_number = |text: &str| !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit());
    let slice = || {
        let (_, size) = name.strip_suffix("gb")?.rsplit_once("nvidia.com/mig-")?;
        size.split_once("g.")
    };
    name.ends_with("gpu")
        || slice().is_some_and(|(cores, memory)| is_number(cores) && is_number(memory))
}

/// Whether this operator makes `--num-gpus` of such a limit.
pub fn is_passed_as_gpu(name: &str, target: &Target) -> bool {
    name.ends_with("gpu") || (is_gpu(name) && target.has(Change::CountsMigAsGpu))
}

/// Ray's name for an accelerator other than a GPU, if KubeRay knows it.
pub fn accelerator(name: &str, target: &Target) -> Option<&'static str> {
    let lower = name.to_lowercase();
    let is_ascend = lower.starts_with("huawei.com/ascend")
        && !lower.ends_with("-memory")
        && !lower.ends_with("-core");
    let is_npu = target.has(Change::AscendIsNpu) && (is_ascend || lower == "huawei.com/npu");
    match name {
        "google.com/tpu" => Some("TPU"),
        "aws.amazon.com/neuroncore" => Some("neuron_cores"),
        _ => is_npu.then_some("NPU"),
    }
}
