// Objects as kubectl prints them of a running cluster, with their defaults and their status.

const CREATED = "2026-01-05T09:30:00Z";

/**
 * @template {object} More
 * @param {string} name
 * @param {number} number
 * @param {More} more
 */
function metadata(name, number, more) {
  const uid = `${number.toString(16).padStart(8, "0")}-4b1c-4f6e-9d2a-5c3e8f7a1b90`;
  return { creationTimestamp: CREATED, name, resourceVersion: String(7_000_000 + number), uid, ...more };
}

/** @param {string[]} types */
const conditions = (types) =>
  types.map((type) => ({ lastProbeTime: null, lastTransitionTime: CREATED, status: "True", type }));

/** @param {number} number */
export function node(number) {
  const name = `node-${number}`;
  const room = { cpu: "64", "ephemeral-storage": "500Gi", memory: "256Gi", "nvidia.com/gpu": "4", pods: "110" };
  const labels = {
    "kubernetes.io/arch": "amd64",
    "kubernetes.io/hostname": name,
    "kubernetes.io/os": "linux",
    "node.kubernetes.io/instance-type": "g6.16xlarge",
    "topology.kubernetes.io/region": "eu-west-1",
    "topology.kubernetes.io/zone": `eu-west-1${"abc"[number % 3]}`,
  };
  const images = Array.from({ length: 30 }, (_, image) => ({
    names: [`registry.example.com/app-${image}@sha256:${"9f".repeat(32)}`, `registry.example.com/app-${image}:1.4`],
    sizeBytes: 100_000_000 + image,
  }));
  return {
    apiVersion: "v1",
    kind: "Node",
    metadata: metadata(name, number, { annotations: { "node.alpha.kubernetes.io/ttl": "0" }, labels }),
    spec: { providerID: `aws:///eu-west-1a/i-${number}` },
    status: {
      addresses: [{ address: `10.0.${number >> 8}.${number & 255}`, type: "InternalIP" }],
      allocatable: room,
      capacity: room,
      conditions: conditions(["MemoryPressure", "DiskPressure", "PIDPressure", "Ready"]),
      images,
      nodeInfo: { architecture: "amd64", kubeletVersion: "v1.34.1", operatingSystem: "linux" },
    },
  };
}

/**
 * Thirty Pods run on each node, and ten belong to each owner.
 * @param {number} number
 * @param {number} nodes
 */
export function pod(number, nodes) {
  const app = `app-${Math.floor(number / 10)}`;
  const image = `registry.example.com/${app}:1.4`;
  const mount = { mountPath: "/var/run/secrets/kubernetes.io/serviceaccount", name: "api-access", readOnly: true };
  const toleration = (/** @type {string} */ key) => ({ effect: "NoExecute", key, operator: "Exists" });
  const container = {
    env: Array.from({ length: 12 }, (_, index) => ({ name: `SETTING_${index}`, value: `value of ${app}` })),
    image,
    imagePullPolicy: "IfNotPresent",
    name: "app",
    ports: [{ containerPort: 8080, name: "http", protocol: "TCP" }],
    readinessProbe: { failureThreshold: 3, httpGet: { path: "/ready", port: 8080, scheme: "HTTP" }, periodSeconds: 10 },
    resources: { limits: { memory: "2Gi" }, requests: { cpu: `${250 + (number % 7) * 100}m`, memory: "2Gi" } },
    terminationMessagePath: "/dev/termination-log",
    terminationMessagePolicy: "File",
    volumeMounts: [mount],
  };
  const owner = { apiVersion: "apps/v1", blockOwnerDeletion: true, controller: true, kind: "ReplicaSet", name: app };
  return {
    apiVersion: "v1",
    kind: "Pod",
    metadata: metadata(`${app}-7d9f8c6b54-${number.toString(36)}`, number, {
      generateName: `${app}-7d9f8c6b54-`,
      labels: { "app.kubernetes.io/name": app, "app.kubernetes.io/part-of": "shop", "pod-template-hash": "7d9f8c6b54" },
      namespace: `team-${Math.floor(number / 1000)}`,
      ownerReferences: [owner],
    }),
    spec: {
      containers: [container],
      dnsPolicy: "ClusterFirst",
      enableServiceLinks: true,
      nodeName: `node-${number % nodes}`,
      preemptionPolicy: "PreemptLowerPriority",
      priority: 0,
      restartPolicy: "Always",
      schedulerName: "default-scheduler",
      serviceAccountName: "default",
      terminationGracePeriodSeconds: 30,
      tolerations: ["node.kubernetes.io/not-ready", "node.kubernetes.io/unreachable"].map(toleration),
      volumes: [{ name: "api-access", projected: { sources: [{ serviceAccountToken: { path: "token" } }] } }],
    },
    status: {
      conditions: conditions(["PodReadyToStartContainers", "Initialized", "Ready", "ContainersReady", "PodScheduled"]),
      containerStatuses: [
        {
          containerID: `containerd://${"3c".repeat(32)}`,
          image,
          imageID: `${image}@sha256:${"9f".repeat(32)}`,
          name: "app",
          ready: true,
          restartCount: 0,
          state: { running: { startedAt: CREATED } },
          volumeMounts: [mount],
        },
      ],
      phase: "Running",
      podIP: `10.${number >> 16}.${(number >> 8) & 255}.${number & 255}`,
      qosClass: "Burstable",
      startTime: CREATED,
    },
  };
}

/** @param {number} number */
export function rayJob(number) {
  const name = `train-${number}`;
  const template = (/** @type {string} */ role, /** @type {object} */ limits) => ({
    spec: { containers: [{ image: "rayproject/ray:2.56.0", name: role, resources: { limits, requests: limits } }] },
  });
  const group = { groupName: "gpu", maxReplicas: 4, minReplicas: 2, numOfHosts: 1, rayStartParams: {}, replicas: 2 };
  const spec = {
    backoffLimit: 0,
    entrypoint: `python train.py --run ${number}`,
    rayClusterSpec: {
      headGroupSpec: { rayStartParams: {}, template: template("head", { cpu: "2", memory: "8Gi" }) },
      rayVersion: "2.56.0",
      workerGroupSpecs: [
        { ...group, template: template("worker", { cpu: "8", memory: "32Gi", "nvidia.com/gpu": "1" }) },
      ],
    },
    runtimeEnvYAML: "pip: [torch==2.8.0]\nenv_vars:\n  EPOCHS: '3'\n",
    submissionMode: "K8sJobMode",
    ttlSecondsAfterFinished: 0,
  };
  const applied = JSON.stringify({ apiVersion: "ray.io/v1", kind: "RayJob", metadata: { name }, spec });
  return {
    apiVersion: "ray.io/v1",
    kind: "RayJob",
    metadata: metadata(name, number, {
      annotations: { "kubectl.kubernetes.io/last-applied-configuration": `${applied}\n` },
      finalizers: ["ray.io/rayjob-finalizer"],
      generation: 1,
      namespace: `team-${number % 50}`,
    }),
    spec,
    status: { jobDeploymentStatus: "Complete", jobId: `${name}-x7k2p`, jobStatus: "SUCCEEDED", startTime: CREATED },
  };
}

/** A job that runs comes with its RayCluster and thirty Pods. */
export const OBJECTS_OF_RUN = 32;

/**
 * One of the objects of the jobs that run.
 * @param {number} number
 */
export function running(number) {
  const job = rayJob(Math.floor(number / OBJECTS_OF_RUN));
  const rayClusterName = `${job.metadata.name}-x7k2p`;
  const ownedBy = (/** @type {string} */ kind, /** @type {string} */ name) => ({
    namespace: job.metadata.namespace,
    ownerReferences: [{ apiVersion: "ray.io/v1", controller: true, kind, name, uid: job.metadata.uid }],
  });
  const position = number % OBJECTS_OF_RUN;
  if (position === 0) return { ...job, status: { jobDeploymentStatus: "Running", rayClusterName, startTime: CREATED } };
  if (position === 1) {
    const own = metadata(rayClusterName, number, ownedBy("RayJob", job.metadata.name));
    return { apiVersion: "ray.io/v1", kind: "RayCluster", metadata: own, spec: job.spec.rayClusterSpec };
  }
  const group = position === 2 ? "headgroup" : "gpu";
  const labels = { "ray.io/cluster": rayClusterName, "ray.io/group": group };
  const name = `${rayClusterName}-${group}-${position}`;
  const plain = pod(number, 5000);
  const containers = plain.spec.containers.map((container) => ({ ...container, image: "rayproject/ray:2.56.0" }));
  return {
    ...plain,
    metadata: metadata(name, number, { labels, ...ownedBy("RayCluster", rayClusterName) }),
    spec: { ...plain.spec, containers },
  };
}

/**
 * The manifest that a job was applied from.
 * @param {number} number
 */
export function manifestOfJob(number) {
  const { apiVersion, kind, metadata, spec } = rayJob(number);
  return { apiVersion, kind, metadata: { name: metadata.name, namespace: metadata.namespace }, spec };
}

/**
 * A value as block YAML, with each list at the indentation of its key.
 * @param {unknown} value
 * @param {string} indent
 * @returns {string}
 */
function block(value, indent) {
  if (typeof value === "string" && /^[a-z/][\w./@-]*$/i.test(value) && value !== "True") return ` ${value}\n`;
  if (value === null || typeof value !== "object" || Object.keys(value).length === 0) {
    return ` ${JSON.stringify(value)}\n`;
  }
  if (Array.isArray(value)) {
    return `\n${value.map((item) => `${indent.slice(2)}- ${block(item, indent).trimStart()}`).join("")}`;
  }
  const entries = Object.entries(value).map(([key, entry]) => `${indent}${key}:${block(entry, `${indent}  `)}`);
  return `\n${entries.join("")}`;
}

/**
 * The pieces of a `List`, as `-o yaml` or `-o json` prints it.
 * @param {"yaml" | "json"} format
 * @param {number} count
 * @param {(number: number) => object} item
 */
export function* list(format, count, item) {
  yield format === "yaml" ? "apiVersion: v1\nitems:\n" : '{\n    "apiVersion": "v1",\n    "items": [\n';
  for (let number = 0; number < count; number++) {
    const json = () => JSON.stringify(item(number), null, 4).replace(/^/gm, " ".repeat(8));
    yield format === "yaml" ? `- ${block(item(number), "  ").trimStart()}` : `${number ? ",\n" : ""}${json()}`;
  }
  yield format === "yaml" ? "kind: List\n" : '\n    ],\n    "kind": "List"\n}\n';
}
