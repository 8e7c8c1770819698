/**
 * Loads the wasm module. A browser must await this once before any other call; Node need not.
 * @param source The module or its address, if it is not beside the script.
 */
export function init(source?: string | URL | ArrayBuffer | Uint8Array): Promise<void>;

/** The faults of a manifest or a VM cluster file, as `rayward check --format json` gives them. */
export function check(text: string, settings?: TextSettings, options?: ClusterOption & { file?: string }): Report;

/** The text with its safe fixes applied. `unsafeFixes` adds those that guess what was meant. */
export function fix(text: string, settings?: TextSettings, options?: { unsafeFixes?: boolean }): Fixed;

/** What KubeRay makes of a manifest, with one Pod per group, as `rayward render --format json` gives it. */
export function render(text: string, settings?: TextSettings, options?: ClusterOption): List;

/** The sizes of a manifest's clusters, and an answer for each input, as `rayward plan --format json` gives them. */
export function plan(text: string, inputs?: PlanInputs, settings?: TextSettings): Plan;

/** What applying `newText` does to a cluster that runs `oldText`, as `rayward diff --format json` gives it. */
export function diff(oldText: string, newText: string, settings?: TextSettings, options?: DiffOptions): Diff;

/** The page of a rule. */
export function explain(rule: string): Rule;
/** The pages of all rules. */
export function explain(): Rule[];

/** What the admission policy answers to the `request` of an AdmissionReview. */
export function admit(request: AdmissionRequest, settings: PolicySettings): Decision;

export type Release = "1.3" | "1.4" | "1.5" | "1.6" | "1.7" | "1.8";
/** A release, a patch of one such as `1.7.3`, or an image tag such as `v1.7.3`. Before 1.3, 1.3 is assumed. */
export type KubeRayVersion = Release | `${"" | "v"}1.${string}`;
export type Kubernetes = "1.32" | "1.33" | "1.34" | "1.35" | "1.36" | "1.37";
/** A supported version as kubectl prints it, such as `v1.33.4-gke.100`. */
export type KubernetesVersion = `${"" | "v"}${Kubernetes}${string}`;
export type Scheduler = "none" | "yunikorn" | "volcano" | "kai-scheduler" | "scheduler-plugins";
export type Severity = "error" | "warning" | "info";
export type Stage = "yaml" | "api-server" | "operator" | "pod" | "scheduler" | "ray" | "launcher";

export interface ClusterOption {
  /** What the cluster holds already, as kubectl prints it. A text that cannot be read makes the call throw. */
  cluster?: string;
}

/** The settings for one text, which may be a manifest, chart values, a HelmRelease or an Application. */
export interface TextSettings extends Settings {
  /** Takes the text for values of this version of KubeRay's `ray-cluster` chart, such as `1.7` or `1.4.2`. */
  chart?: string;
  /** The name of the release of those values. */
  releaseName?: string;
}

/** As in `rayward.yaml`. An unknown key, rule or value makes a call throw. */
export interface Settings {
  /** The newest by default. */
  kuberay?: KubeRayVersion;
  /** By default any supported version: only what all of them refuse is an error. */
  kubernetes?: KubernetesVersion;
  /** Inferred from each object's labels by default. */
  scheduler?: Scheduler;
  /** Absent means that the gates are not known; `{}` that all are at their defaults. */
  featureGates?: Record<string, boolean>;
  operator?: Operator;
  /** The namespace of objects that name none. */
  namespace?: string;
  /** Whether the API server lets Pods tolerate the taints that are named after their accelerators. */
  extendedResourceToleration?: boolean;
  /** The values of the variables, such as `${TAG}`, that a tool fills in before kubectl runs. */
  vars?: Record<string, string | number | boolean>;
  rules?: Record<string, Severity | "off">;
  limits?: Limits & { namespaces?: Record<string, Limits> };
}

/** The operator's options that change what it creates. */
export interface Operator {
  initContainerInjection?: boolean;
  probesInjection?: boolean;
  headClusterIpService?: boolean;
  loginShell?: boolean;
  deterministicHeadPodName?: boolean;
  clusterDomain?: string;
  openShift?: boolean;
  ingressOnOpenShift?: boolean;
  webhooks?: boolean;
  allowedNodeLabels?: string[];
  collectorImage?: string;
  headSidecarContainers?: object[];
  workerSidecarContainers?: object[];
  defaultContainerEnvs?: object[];
  defaultPodLabels?: Record<string, string>;
  defaultPodAnnotations?: Record<string, string>;
}

/** A platform team's guard rails. A ceiling is a number, a Kubernetes quantity, or `"unlimited"`. */
export interface Limits {
  maxPods?: number | string;
  maxCpus?: number | string;
  maxMemory?: number | string;
  maxGpus?: number | string;
  maxTpus?: number | string;
  allowedQueues?: string[];
  requireGangScheduling?: boolean;
  requiredGroupLabels?: string[];
}

export interface Report {
  findings: Finding[];
  summary: Summary;
  assumed: {
    kuberay: Release;
    kuberayNamed?: KubeRayVersion;
    kubernetes: Kubernetes | null;
    scheduler: Scheduler;
    schedulerInferred: boolean;
  }[];
  /** The files with signs of Ray that were not checked. Only the command line skips files. */
  skipped: { file: string; reason: "template" | "patch" | "values" | "excluded" | "ignored" | "linked" | "cluster" }[];
  /** The skipped directories that may hold more such files. */
  unsearched: string[];
  /** The values that were played with the newest chart, since nothing names a version. */
  chartVersionAssumedFor?: string[];
}

export interface Summary {
  files: number;
  /** Objects checked. */
  checked: number;
  /** Objects of other kinds. */
  skipped: number;
  errors: number;
  warnings: number;
  skippedFiles: number;
  failedFiles: number;
  baselined: number;
  fixed: number;
}

/** Lines and columns start at 1. Columns count code points, not UTF-16 units. The end is exclusive. */
export interface Region {
  line: number;
  column: number;
  endLine: number;
  endColumn: number;
}

export interface Finding extends Region {
  rule: string;
  severity: Severity;
  stage: Stage;
  file: string;
  /** The chart's template, in the output of `helm template`. */
  source?: string;
  /** The overlays and chart releases in which it shows, if it stands in what they are made from. */
  renderedBy?: string[];
  /** From 0. */
  document: number;
  /** `Kind/name`. */
  object?: string;
  /** The namespace that the object names, if it names one. */
  namespace?: string;
  group?: string;
  path: string;
  message: string;
  help?: string;
  /** Other places that bear on it. `file` is given where that is not the finding's. */
  related: (Region & { file?: string; path: string; message: string })[];
  fix?: { title: string; safe: boolean; edits: (Region & { text: string })[] };
}

export interface Fixed {
  text: string;
  /** How many fixes were applied. */
  applied: number;
}

export interface List {
  apiVersion: "v1";
  kind: "List";
  items: KubernetesObject[];
  /** The errors of the manifest, if it has any. `items` then holds only what could be rendered. */
  errors?: Finding[];
}

export interface KubernetesObject {
  apiVersion: string;
  kind: string;
  metadata: {
    name?: string;
    generateName?: string;
    namespace?: string;
    labels?: Record<string, string>;
    annotations?: Record<string, string>;
  };
  [field: string]: unknown;
}

/** The texts of the files that `rayward plan` takes. */
export interface PlanInputs extends ClusterOption {
  nodes?: string;
  pods?: string;
  queues?: string;
  demands?: string;
  prices?: string;
  /** The size at which each group is planned. The default is `desired`. */
  at?: "min" | "desired" | "max";
}

/** Kubernetes quantities by resource name. */
export type Amounts = Record<string, string>;

export interface Size {
  pods: number;
  resources: Amounts;
}

export interface Sizes {
  min: Size;
  desired: Size;
  /** Null without a bound. */
  max: Size | null;
}

/** Maps are keyed by cluster, then by group. */
export interface Plan {
  sizes: Record<string, { kind: string; groups: Record<string, Sizes & { each: Amounts }>; total: Sizes }>;
  quotas?: Record<string, Record<string, QuotaCounts>>;
  /** By cluster, how many Pods each step stops. */
  stopped?: Record<string, Partial<Record<PlanStep, number>>>;
  firstPods?: Record<string, Record<string, FirstPod>>;
  placement?: Record<string, Record<string, Placement>>;
  gangs?: Record<string, Gang>;
  /** By RayService, then by deployment. */
  serve?: Record<string, Record<string, ServeDeployment>>;
  serveGroups?: Record<string, Record<string, ServeGroup>>;
  autoscale?: Launches & { primaryOnly?: Launches; nodeTypes: Record<string, NodeType> };
  fleet: Fleet;
  notes: string[];
  /** Why a question has no answer. */
  failures: string[];
  /** The faults of the inputs. */
  findings: Finding[];
  /** The errors of the manifest, if it has any. The plan then covers only what could be rendered. */
  errors?: Finding[];
}

/** What one Serve deployment asks for, and how much of that it gets. */
export interface ServeDeployment {
  minReplicas: number;
  maxReplicas: number;
  /** The Ray resources of each bundle of a replica, up to 256 of `bundleCount`. */
  bundles: Record<string, number>[];
  bundleCount: number;
  /** Null without a placement group. */
  strategy: "PACK" | "SPREAD" | "STRICT_PACK" | "STRICT_SPREAD" | null;
  /** How many replicas start together, if more than one. */
  gangSize?: number;
  replicasThatFit: number;
  /** Whether the minimum fits, and a first replica. */
  fits: boolean;
  /** What the next replica lacks. */
  short?: string;
  /** One way to place the first bundles of the minimum. Positions count from 0. */
  layout: { replica: number; bundle: number; group: string; pod: number }[];
}

/** The Pods that one group offers to Serve. */
export interface ServeGroup {
  /** Those of one Pod. Null where the manifest does not settle an amount. */
  resources: Record<string, number | null>;
  running: number;
  added: number;
  maxPods: number;
}

/** What Kueue or YuniKorn does with one cluster. */
export interface Gang {
  queue?: string;
  verdict: "starts" | "waits" | "rejected";
  reasons: string[];
  /** With Kueue: whether nothing that the plan leaves out could change the answer. */
  certain?: boolean;
  /** Once Kueue admits it: the flavor by group and resource. */
  flavors?: Record<string, Record<string, string>>;
}

/** The Pods of one group under a namespace's LimitRanges and ResourceQuotas. */
export interface QuotaCounts {
  created: number;
  refused: number;
  certain: boolean;
  reasons: string[];
}

export type PlanStep = "kueue" | "limitRange" | "resourceQuota" | "queue" | "nodes";

/** What would become of the first replica of a group that is at zero. */
export interface FirstPod {
  starts: boolean;
  stoppedBy?: PlanStep;
  reasons: string[];
}

export interface Placement {
  running: number;
  pending: number;
  nodes: Record<string, number>;
  certain: boolean;
  reasons: string[];
  /** What the node pools do for the pending Pods. */
  newNodes?: NewNodes;
}

export interface NewNodes {
  pods: number;
  pools: Record<string, { pods: number; nodes?: number }>;
  /** If no pool suits the Pods, the one that comes nearest. */
  nearest?: string;
  certain: boolean;
  reasons: string[];
}

/** In each record, what is in trouble comes first. */
export interface Fleet {
  workloads: Record<string, FleetMember>;
  namespaces: Record<string, FleetSum>;
  queues: Record<string, FleetSum>;
  total: FleetSum;
  currency?: string;
}

export interface FleetMember {
  /** `Kind/name`. */
  object: string;
  namespace: string;
  queue?: string;
  trouble?: { pods: number; head: boolean; step: PlanStep; reason: string };
  cost?: Cost;
}

export type FleetSum = Sizes & { workloads: number; inTrouble: number; cost?: Cost };

/** What an hour costs at each size. `max` is null without a bound. */
export interface Cost {
  min: number;
  desired: number;
  max: number | null;
  /** The resources that are requested but have no price. The real cost is higher by theirs. */
  unpriced: string[];
}

export interface Launches {
  launch: Record<string, number>;
  infeasible: Record<string, number>;
}

export interface NodeType {
  resources: Record<string, number>;
  labels: Record<string, string>;
  minWorkers: number;
  maxWorkers: number;
}

export interface DiffOptions extends ClusterOption {
  /** The operator's version under which the old text runs, if it is upgraded to that of the settings. */
  fromKuberay?: KubeRayVersion;
  /** What causes and findings call the old text. `old` by default. */
  oldFile?: string;
  /** `new` by default. */
  newFile?: string;
  /** The text of a price list. */
  prices?: string;
}

export interface Diff {
  /** Each Ray resource of the new text, then those that only the old one has. */
  changes: Change[];
  /** The errors and warnings that the edit brings outside Ray resources. */
  findings: Finding[];
  /** Why documents of the old text cannot be read. What they hold is missing from `changes`. */
  unreadable: Finding[];
  /** With `prices`: the cost of all resources, and of each whose cost changes. */
  cost?: {
    currency?: string;
    old: Cost;
    new: Cost;
    resources: { object: string; namespace: string; old: Cost; new: Cost }[];
  };
}

/** The gravest thing that an edit does. The mildest comes first here. */
export type Effect =
  "none" | "created" | "in-place" | "new-pods-only" | "restarts-pods" | "second-cluster" | "stops" | "deleted";

export interface Change {
  /** `Kind/name`. */
  object: string;
  namespace: string;
  verdict: "applied" | "refused-by-api-server" | "refused-by-operator";
  effect: Effect;
  /** Both in one sentence. */
  summary: string;
  /** The Pods of each group. `stale` counts those of `kept` that are unlike what the new text asks for. */
  groups: Record<string, { kept: number; stale: number; deleted: number; created: number }>;
  /** Whether a RayCluster is made. */
  newCluster: boolean;
  /** The other children that change or should have, by `Kind/name`. */
  objects: Record<string, "created" | "updated" | "stale" | "deleted">;
  /** The most that the Ray Pods request at any one time. */
  peak: Amounts;
  deletesPods: boolean;
  /** Whether anything that the edit asks for does not reach what runs. */
  leavesStale: boolean;
  /** What each edited field does, the gravest first. */
  causes: Cause[];
  assumptions: string[];
  /** The errors and warnings that the edit brings. */
  findings: Finding[];
}

export interface Cause extends Region {
  impact: "refused" | "disrupts" | "ignored" | "deferred" | "applied" | "neutral";
  /** The text that holds the field: the old one if the edit removes it. */
  side: "old" | "new";
  path: string;
  file: string;
  message: string;
  /** What would deliver the edit, or avoid the harm. */
  help?: string;
}

export interface Rule {
  name: string;
  stage: Stage;
  severity: Severity;
  summary: string;
  markdown: string;
}

export interface AdmissionRequest {
  operation?: string;
  subResource?: string;
  namespace?: string;
  userInfo?: { username?: string };
  object?: object | null;
  oldObject?: object | null;
}

export interface PolicySettings extends Settings {
  kuberay: Release;
  exemptUsers?: string[];
  warnOnly?: boolean;
  allowIgnore?: "nothing" | "warnings" | "errors";
}

export interface Decision {
  allowed: boolean;
  /** One line per error. */
  denials: string[];
  warnings: string[];
}
