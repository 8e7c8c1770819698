//! The examples and presets. Their files are in examples/, where the CLI can run them too.

use rayward_core::Settings;

use crate::session::{Doc, Session};
use crate::state::Tab;

macro_rules! example {
    ($path:literal) => {
        include_str!(concat!("../../examples/", $path))
    };
}

const NODES: &str = example!("plan/nodes/nodes.yaml");
const NODES_AND_PODS: &str = concat!(
    example!("plan/nodes/nodes.yaml"),
    "---\n",
    example!("plan/nodes/pods.yaml")
);
const QUEUES: &str = example!("plan/queues/queues.yaml");
const DEMANDS: &str = example!("plan/demands/demands.yaml");

#[derive(Debug)]
pub struct Example {
    /// Its name in links, which has to stay.
    pub id: &'static str,
    pub title: &'static str,
    /// What to notice.
    pub note: &'static str,
    documents: &'static [(Doc, &'static str)],
}

impl Example {
    /// The tab with its picture, where its documents do not tell.
    pub fn tab(&self) -> Option<Tab> {
        (self.id == "serve").then_some(Tab::Serve)
    }

    pub fn session(&self) -> Session {
        let documents = self
            .documents
            .iter()
            .map(|&(doc, text)| (doc, without_heading(text)));
        Session::new(documents, Settings::default())
    }
}

/// A file's opening comment is for those who run it in the CLI. Here the note takes its place.
fn without_heading(text: &str) -> &str {
    &text[text
        .split_inclusive('\n')
        .take_while(|line| line.starts_with('#'))
        .map(str::len)
        .sum()..]
}

/// The page opens on the first.
pub static EXAMPLES: &[Example] = &[
    Example {
        id: "tour",
        title: "Accepted, but wrong",
        note: "kubectl would take this cluster. Fix what breaks later, and click any value to see \
               where it comes from.",
        documents: &[(Doc::Manifest, example!("tour.yaml"))],
    },
    Example {
        id: "second-cluster",
        title: "One empty map, eight more GPUs",
        note: "The new `rayStartParams: {}` changes no pod, yet KubeRay starts a second cluster \
               for it. Take it out, or change `replicas` instead.",
        documents: &[
            (Doc::Manifest, example!("diff/new.yaml")),
            (Doc::Running, example!("diff/old.yaml")),
            (Doc::Cluster, example!("diff/nodes.yaml")),
        ],
    },
    Example {
        id: "chart-values",
        title: "Values for the Helm chart",
        note: "Helm takes these without a word. One key is never read, and one clashes with a \
               default of the chart.",
        documents: &[(Doc::Manifest, example!("chart-values.yaml"))],
    },
    Example {
        id: "neighbours",
        title: "A cluster among its neighbours",
        note: "Each object is sound on its own. Together, a Secret's name is misspelt and a \
               ConfigMap lacks a key.",
        documents: &[(Doc::Manifest, example!("neighbours.yaml"))],
    },
    Example {
        id: "group-labels",
        title: "Group labels and resources",
        note: "A group's `labels` reach both Kubernetes and Ray. Those in its template reach only \
               Kubernetes.",
        documents: &[(Doc::Manifest, example!("group-labels.yaml"))],
    },
    Example {
        id: "serve",
        title: "A model that outgrows its GPUs",
        note: "Each replica takes two GPUs, so the group has room for six of the eight. Try \
               `tensor_parallel_size: 4`, and then 8.",
        documents: &[
            (Doc::Manifest, example!("plan/serve/service.yaml")),
            (Doc::Cluster, example!("plan/serve/nodes.yaml")),
        ],
    },
    Example {
        id: "kueue",
        title: "Three GPUs left, and Kueue waits",
        note: "The queue has enough for the second job, but split over two flavors. All pods of a \
               group must get the same one.",
        documents: &[
            (Doc::Manifest, example!("plan/kueue/jobs.yaml")),
            (Doc::Cluster, example!("plan/kueue/queues.yaml")),
        ],
    },
    Example {
        id: "quotas",
        title: "A quota with no room to grow",
        note: "The cluster fits its namespace today, but its GPU group could not start. Plan it \
               at its maximum, too.",
        documents: &[
            (Doc::Manifest, example!("plan/quotas/cluster.yaml")),
            (Doc::Cluster, example!("plan/quotas/namespace.yaml")),
        ],
    },
    Example {
        id: "pools",
        title: "Nodes that Karpenter will not add",
        note: "One pool reaches its limit of GPUs, and none buys the spot machines that a group \
               asks for.",
        documents: &[
            (Doc::Manifest, example!("plan/pools/cluster.yaml")),
            (Doc::Cluster, example!("plan/pools/pools.yaml")),
        ],
    },
    Example {
        id: "two-gangs",
        title: "Two gangs in one small queue",
        note: "Either gang fits YuniKorn's queue, but not both. The second waits for as long as \
               the first runs.",
        documents: &[
            (Doc::Manifest, example!("plan/queues/cluster.yaml")),
            (Doc::Queues, QUEUES),
        ],
    },
    Example {
        id: "spread",
        title: "A spread that leaves pods Pending",
        note: "All nine workers would fit, but the tainted control plane counts as an empty host. \
               Try `nodeTaintsPolicy: Honor` in the constraint.",
        documents: &[
            (Doc::Manifest, example!("plan/nodes/cluster.yaml")),
            (Doc::Cluster, NODES_AND_PODS),
        ],
    },
    Example {
        id: "fallback",
        title: "Label selectors with a fallback",
        note: "Training fills the one H100 node and falls back to A100s. No group has what \
               `evaluate` asks for.",
        documents: &[
            (Doc::Manifest, example!("plan/demands/cluster.yaml")),
            (Doc::Demands, DEMANDS),
        ],
    },
    Example {
        id: "subnet-id",
        title: "The ignored SubnetId",
        note: "`ray up` overwrites `SubnetId`, so these machines start in whichever subnet it \
               picks.",
        documents: &[(Doc::Manifest, example!("subnet-id.yaml"))],
    },
    Example {
        id: "rayjob",
        title: "A RayJob",
        note: "KubeRay makes a RayCluster and a submitter Job of it, and the submitter takes a \
               place in the gang.",
        documents: &[(Doc::Manifest, example!("rayjob.yaml"))],
    },
    Example {
        id: "rayservice",
        title: "A RayService",
        note: "Its pods get a `ray.io/serve` label, and its workers a readiness probe that asks \
               Serve.",
        documents: &[(Doc::Manifest, example!("rayservice.yaml"))],
    },
    Example {
        id: "production",
        title: "A clean production cluster",
        note: "Autoscaling, a head that takes no tasks, workers spread over zones and GPUs from \
               zero, with no warning.",
        documents: &[(Doc::Manifest, example!("production.yaml"))],
    },
];

pub fn find(id: &str) -> Option<&'static Example> {
    EXAMPLES.iter().find(|example| example.id == id)
}

/// A ready-made side document.
pub struct Preset {
    doc: Doc,
    pub title: &'static str,
    pub text: &'static str,
}

static PRESETS: &[Preset] = &[
    Preset {
        doc: Doc::Cluster,
        title: "Three small nodes",
        text: NODES,
    },
    Preset {
        doc: Doc::Cluster,
        title: "CPU and GPU pools",
        text: example!("presets/nodes.yaml"),
    },
    Preset {
        doc: Doc::Cluster,
        title: "Small nodes with a database",
        text: NODES_AND_PODS,
    },
    Preset {
        doc: Doc::Queues,
        title: "One small queue",
        text: QUEUES,
    },
    Preset {
        doc: Doc::Queues,
        title: "A queue for each team",
        text: example!("presets/queues.yaml"),
    },
    Preset {
        doc: Doc::Demands,
        title: "Training with a fallback",
        text: DEMANDS,
    },
    Preset {
        doc: Doc::Demands,
        title: "Many small tasks",
        text: example!("presets/demands.yaml"),
    },
];

pub fn presets(doc: Doc) -> impl Iterator<Item = &'static Preset> {
    PRESETS.iter().filter(move |preset| preset.doc == doc)
}
