// The texts that the editor's benchmark types into. The manifests grow from the opening example, and keep its faults.

import { read } from "../../e2e/support/browser.js";

const tour = read("examples/tour.yaml");
const loaders = tour.slice(tour.indexOf("    - groupName: loaders"));

function filled(start, group, lines) {
  let text = start;
  for (let index = 0; text.split("\n").length <= lines; index++) text += group.replace("loaders", `loaders-${index}`);
  return text;
}

/** As many groups as fit into this many lines, which is the most work for a check. */
export const dense = (lines) => filled(tour, loaders.replace(/ *rayStartParams:\n.*\n/, ""), lines);

const repeated = (count, item) => Array.from({ length: count }, (_, index) => item(index)).join("");
const variable = (n) => `                - name: SETTING_${n}\n                  value: "${n}"\n`;
const mount = (n) => `                - name: data-${n}\n                  mountPath: /data/${n}\n`;
const volume = (n) =>
  `            - name: data-${n}\n              persistentVolumeClaim:\n                claimName: data-${n}\n`;
const long = `${loaders}              env:
${repeated(20, variable)}              volumeMounts:
${repeated(6, mount)}          volumes:
${repeated(6, volume)}          tolerations:
            - {key: dedicated, operator: Equal, value: ray, effect: NoSchedule}
`;

/** 300 lines as they are in public repositories: few groups, and long Pod templates. */
export const usual = filled(tour, long, 300);

/** Values for KubeRay's chart, with an unread key and four groups. */
export const values = `${read("examples/chart-values.yaml").replace("  minReplicas", "  maxReplicas: 8\n$&")}
additionalWorkerGroups:
${repeated(3, (n) => `  loaders-${n}:\n    disabled: false\n    replicas: 2\n    resources: {limits: {cpu: "4", memory: 16Gi}}\n`)}`;

/** A model whose minimum takes ten pods with four GPUs each. */
export const served = read("examples/plan/serve/service.yaml")
  .replace("min_replicas: 3", "min_replicas: 20")
  .replace("max_replicas: 8", "max_replicas: 80");

const node = (n) => `---
apiVersion: v1
kind: Node
metadata: {name: node-${n}, labels: {kubernetes.io/hostname: node-${n}, topology.kubernetes.io/zone: zone-${n % 3}}}
status: {allocatable: {cpu: 8, memory: 32Gi, pods: 110}}
`;

/** Equal nodes in three zones. */
export const nodes = (count) => repeated(count, node);
