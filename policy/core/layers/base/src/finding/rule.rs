//! The record of a rule.

use serde::{Deserialize, Serialize};

/// How much a finding matters.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    /// Worth knowing; a valid choice.
    Info,
    /// Accepted, but it does something other than what it says, or very likely fails.
    Warning,
    /// A real component refuses it, or it cannot work whatever else is in the cluster.
    Error,
}

impl Severity {
    /// The name in reports.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Info => "info",
            Self::Warning => "warning",
            Self::Error => "error",
        }
    }
}

/// The link of the chain where a fault would bite, in the order that a manifest meets them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Stage {
    /// kubectl's reader.
    Yaml,
    /// The CRD's schema, the rules for metadata, and admission.
    ApiServer,
    /// KubeRay's validation and reconcile.
    Operator,
    /// The API server, on the objects that KubeRay creates.
    Pod,
    /// YuniKorn, Volcano, KAI, Kueue, kube-scheduler.
    Scheduler,
    /// The shell, `ray start`, the autoscaler, Jobs, Serve.
    Ray,
    /// `ray up`, for VM cluster files.
    Launcher,
}

impl Stage {
    /// Every stage, in order.
    pub const ALL: [Self; 7] = [
        Self::Yaml,
        Self::ApiServer,
        Self::Operator,
        Self::Pod,
        Self::Scheduler,
        Self::Ray,
        Self::Launcher,
    ];

    /// The name in reports.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Yaml => "yaml",
            Self::ApiServer => "api-server",
            Self::Operator => "operator",
            Self::Pod => "pod",
            Self::Scheduler => "scheduler",
            Self::Ray => "ray",
            Self::Launcher => "launcher",
        }
    }
}

/// One kind of fault. Declared with `rules!`, beside its check.
#[derive(Debug)]
pub struct Rule {
    /// The mistake, in kebab case. Part of the public contract.
    pub name: &'static str,
    /// Where it bites.
    pub stage: Stage,
    /// The most that a finding of this rule weighs by default.
    pub severity: Severity,
    /// Its reference page.
    pub manual: Manual,
}

/// The prose of a rule. Both examples run as tests.
#[derive(Debug)]
pub struct Manual {
    /// Markdown from the rule's doc comment, each line after one space. The first paragraph is the
    /// summary.
    pub text: &'static str,
    /// The upstream function whose behaviour the rule mirrors.
    pub mirrors: &'static str,
    /// Where in a sound manifest the examples go.
    pub scope: Scope,
    /// The settings that the examples need, as YAML.
    pub settings: &'static str,
    /// YAML that has the fault.
    pub bad: &'static str,
    /// The same, mended.
    pub good: &'static str,
}

/// The part of a sound manifest that an example is laid over.
///
/// Maps merge by key, lists of maps by position, and a null removes an entry.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scope {
    /// Nothing: the example is a whole file.
    File,
    /// The root of a RayCluster.
    Cluster,
    /// The `spec` of a RayCluster.
    Spec,
    /// Its `headGroupSpec`.
    Head,
    /// Its worker group.
    Worker,
    /// The worker group's `template.spec`.
    Pod,
    /// The worker group's Ray container.
    Container,
    /// The root of a RayJob.
    Job,
    /// The root of a RayService.
    Service,
    /// The root of a RayCronJob.
    CronJob,
    /// The root of a VM cluster file for AWS.
    Launcher,
    /// Nothing: the example is a whole values file for KubeRay's `ray-cluster` chart. A first line
    /// such as `# chart: 1.4` gives the chart's version.
    Values,
    /// Nothing: the example is a whole kustomization.
    Kustomization,
    /// Nothing: the example is the whole input of `plan --nodes`.
    Nodes,
    /// Likewise for `plan --pods`.
    Pods,
    /// Likewise for `plan --queues`.
    Queues,
    /// Likewise for `plan --demands`.
    Demands,
    /// Likewise for `plan --prices`.
    Prices,
    /// Likewise for `plan --cluster`.
    Dump,
}
