//! Google's TPUs: their generations, and the slices that each comes in.

/// The resource by which a container asks for chips.
pub const RESOURCE: &str = "google.com/tpu";
/// The node label that names the generation.
pub const GENERATION_LABEL: &str = "cloud.google.com/gke-tpu-accelerator";
/// The node label that names the shape of the slice.
pub const TOPOLOGY_LABEL: &str = "cloud.google.com/gke-tpu-topology";

/// One generation of TPUs.
#[derive(Clone, Copy, Debug)]
pub struct Generation {
    /// Its name in Ray.
    pub accelerator_type: &'static str,
    /// Its names in [`GENERATION_LABEL`].
    labels: &'static [&'static str],
    /// How many sides its slices have.
    pub dimensions: usize,
}

const GENERATIONS: [Generation; 7] = [
    Generation::new("TPU-V2", &[], 2),
    Generation::new("TPU-V3", &[], 2),
    Generation::new("TPU-V4", &["tpu-v4-podslice"], 3),
    Generation::new("TPU-V5P", &["tpu-v5p-slice"], 3),
    Generation::new(
        "TPU-V5LITEPOD",
        &["tpu-v5-lite-podslice", "tpu-v5-lite-device"],
        2,
    ),
    Generation::new("TPU-V6E", &["tpu-v6e-slice"], 2),
    Generation::new("TPU-V7X", &["tpu7x"], 3),
];

impl Generation {
    const fn new(
        accelerator_type: &'static str,
        labels: &'static [&'static str],
        dimensions: usize,
    ) -> Self {
        Self {
            accelerator_type,
            labels,
            dimensions,
        }
    }

    /// The generation with this name in Ray or in the node label.
    pub fn named(name: &str) -> Option<Self> {
        GENERATIONS
            .into_iter()
            .find(|each| each.accelerator_type == name || each.labels.contains(&name))
    }

    /// The numbers of chips that its hosts have, in one slice or another.
    pub fn host_sizes(self) -> &'static [i64] {
        match self.accelerator_type {
            "TPU-V5LITEPOD" | "TPU-V6E" => &[1, 4, 8],
            "TPU-V7X" => &[1, 4],
            _ => &[4],
        }
    }
}

/// The shape of a slice, such as `2x2x4`.
#[derive(Clone, Debug)]
pub struct Topology {
    sides: Vec<i64>,
}

impl Topology {
    /// The slice of this shape, unless no TPU comes in it, or none of the given generation.
    ///
    /// Google may offer more than Ray lists, so each shape that follows the pattern passes.
    pub fn parse(text: &str, generation: Option<Generation>) -> Option<Self> {
        let sides = text.split('x').map(|side| side.parse::<u8>().ok());
        let sides: Vec<_> = sides.collect::<Option<_>>()?;
        let follows_pattern = match sides[..] {
            [1, 1] | [1, 1, 1] | [2, 2, 1 | 2 | 4] | [2, 4, 4] => true,
            [short, long] => {
                (2..=long).contains(&short) && short.is_power_of_two() && long.is_power_of_two()
            }
            [_, _, _] => sides.iter().all(|side| *side > 0 && side % 4 == 0),
            _ => false,
        };
        let suits_generation = generation.is_none_or(|each| each.dimensions == sides.len());
        let sides = sides.into_iter().map(i64::from).collect();
        (follows_pattern && suits_generation).then_some(Self { sides })
    }

    /// The chips of the whole slice.
    pub fn chips(&self) -> i64 {
        self.sides.iter().product()
    }

    /// The numbers of chips that one of its hosts may have.
    pub fn host_sizes(&self) -> &'static [i64] {
        match self.sides[..] {
            [1, ..] => &[1],
            // Only this slice comes both as two hosts and as one.
            [2, 4] => &[4, 8],
            _ => &[4],
        }
    }
}
