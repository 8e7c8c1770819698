//! The types of accelerators: their names in Ray, and which of them a group's nodes have.

use rayward_base::tree::Field;
use rayward_kuberay::model::NodeTerm;
use rayward_kuberay::render::is_gpu;

use crate::{RayNode, tpu};

/// The types that a model's `accelerator_type` may name, joined by spaces, by the first release of
/// Ray 2 that takes them.
const NAMES: [(u64, &str); 12] = [
    (
        0,
        "K80 P4 P100 V100 T4 A10G L4 L40S A100 A100-40G A100-80G H100 H200 TPU-V2 TPU-V3 TPU-V4 \
         TPU-V5P TPU-V5LITEPOD TPU-V6E AMD-Instinct-MI100 AMD-Instinct-MI210 AMD-Instinct-MI250X \
         AMD-Instinct-MI250X-MI250 AMD-Instinct-MI300X-OAM AMD-Radeon-HD-7900 \
         AMD-Radeon-R9-200-HD-7900 Intel-GPU-Max-1100 Intel-GPU-Max-1550 Intel-GAUDI \
         aws-neuron-core",
    ),
    (45, "H20 Ascend910B Ascend910B4"),
    (
        48,
        "AMD-Instinct-MI300A AMD-Instinct-MI300X-HF AMD-Instinct-MI308X AMD-Instinct-MI325X-OAM",
    ),
    (49, "B200"),
    (50, "AMD-Instinct-MI350X-OAM AMD-Instinct-MI355X-OAM"),
    (53, "MXC500 MXC550"),
    (54, "TPU-V7X"),
    (55, "B300"),
    (56, "FURIOSA_RNGD"),
    (57, "RTX-PRO-6000"),
    (
        58,
        "GB200 GB300 Apple-Silicon M1 M1-Pro M1-Max M1-Ultra M2 M2-Pro M2-Max M2-Ultra M3 M3-Pro \
         M3-Max",
    ),
    (59, "MOBILINT_ARIES MOBILINT_REGULUS"),
];

/// Each type that a model may name, with the first release of Ray 2 that takes it.
pub fn names() -> impl Iterator<Item = (&'static str, u64)> + Clone {
    NAMES
        .iter()
        .flat_map(|(since, names)| names.split(' ').map(|name| (name, *since)))
}

/// The type that Ray detects in the device which a word names, as people and clouds spell it:
/// `H100` for `nvidia-h100-80gb`, and `A100` for `A100-80G`.
pub fn type_named_by(word: &str) -> Option<String> {
    if let Some(generation) = tpu::Generation::named(word) {
        return Some(generation.accelerator_type.into());
    }
    let word = word.to_uppercase().replace(['_', ' '], "-");
    let model = word
        .trim_start_matches("NVIDIA-")
        .trim_start_matches("TESLA-");
    // Ray keeps the name up to its first word with a digit, so the memory size is lost.
    let digit = model.find(|c: char| c.is_ascii_digit())?;
    let end = model[digit..]
        .find('-')
        .map_or(model.len(), |at| digit + at);
    let model = &model[..end];
    let is_known = model == "A10" || names().any(|(name, _)| name == model);
    is_known.then(|| model.to_owned())
}

/// The type of GPU in a machine of EC2 or Azure.
fn type_in_machine(machine: &str) -> Option<String> {
    if let Some(size) = machine.strip_prefix("Standard_") {
        // As in `Standard_NC24ads_A100_v4`.
        return size.split('_').skip(1).find_map(type_named_by);
    }
    let name = match machine.split('.').next()? {
        "g4dn" => "T4",
        "g5" => "A10G",
        "g6" => "L4",
        "g6e" => "L40S",
        "p3" => "V100",
        "p4d" | "p4de" => "A100",
        "p5" => "H100",
        "p5e" | "p5en" => "H200",
        _ => return None,
    };
    Some(name.into())
}

/// Reads the type of accelerator from the value of a node label.
type ReadLabel = fn(&str) -> Option<String>;

/// The node labels that tell the type.
const LABELS: [(&str, ReadLabel); 9] = [
    ("cloud.google.com/gke-accelerator", type_named_by),
    (tpu::GENERATION_LABEL, type_named_by),
    ("nvidia.com/gpu.product", type_named_by),
    ("karpenter.k8s.aws/instance-gpu-name", type_named_by),
    ("eks.amazonaws.com/instance-gpu-name", type_named_by),
    ("node.kubernetes.io/instance-type", type_in_machine),
    ("beta.kubernetes.io/instance-type", type_in_machine),
    ("karpenter.k8s.aws/instance-family", type_in_machine),
    ("eks.amazonaws.com/instance-family", type_in_machine),
];

impl<'a> RayNode<'a> {
    /// The values to which the Pod's node selector or required affinity holds a label of its node.
    /// There are none if any value will do.
    pub fn node_label_values(self, key: &'a str) -> Vec<Field<'a>> {
        let pod = self.spec().template().spec();
        if let Some(value) = pod.node_selector().get(key).set() {
            return vec![value];
        }
        let listing_in = |term: NodeTerm<'a>| {
            let mut expressions = term.expressions().iter();
            expressions.find(|each| each.key().text() == key && each.operator().text() == "In")
        };
        let mut values = Vec::new();
        // A node must meet only one of the terms.
        for term in pod.affinity().node().required().terms().iter() {
            let Some(listing) = listing_in(term) else {
                return Vec::new();
            };
            values.extend(listing.values().items());
        }
        values
    }

    /// Each type of accelerator that the Pod's node may have, with the value that allows it. There
    /// are none if the manifest does not settle them.
    pub fn selected_accelerators(self) -> Vec<(String, Field<'a>)> {
        for (key, read) in LABELS {
            let values = self.node_label_values(key).into_iter();
            let types: Option<Vec<_>> = values
                .map(|value| Some((read(value.text())?, value)))
                .collect();
            if let Some(types) = types.filter(|types| !types.is_empty()) {
                return types;
            }
        }
        Vec::new()
    }

    /// The type that `ray start` finds in a running Pod, if the Pod asks for a device and its
    /// selectors allow only one type.
    pub fn detected_accelerator(self) -> Option<String> {
        let mut limits = self.container().resources().limits().entries();
        let has_device = limits.any(|(name, amount)| {
            let is_some = amount.quantity().is_some_and(|amount| !amount.is_zero());
            is_some && (is_gpu(name) || name == tpu::RESOURCE)
        });
        if !has_device {
            return None;
        }
        let mut types = self.selected_accelerators();
        let (last, _) = types.pop()?;
        types.iter().all(|(name, _)| *name == last).then_some(last)
    }
}
