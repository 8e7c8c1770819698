// Chart values wherever they live, and the findings, fixes and baselines of what is made from files.

import assert from "node:assert/strict";
import { mkdirSync, symlinkSync, writeFileSync } from "node:fs";
import { commandTest } from "./support/command.js";
import { BASE, CHART, CLUSTER, edited, faults } from "./support/renderers.js";

const SHARED = "head:\n  enableInTreeAutoscaling: true\nworker:\n  groupName: cpu\n  maxReplicas: 16\n";
const EIGHT = "worker:\n  replicas: 8\n  minReplicas: 8\n";
const BAD_MEMORY = "worker:\n  resources:\n    limits:\n      memory: 32GB\n";
const indented = (text, spaces) => text.replace(/^(?=.)/gm, " ".repeat(spaces));

/** What follows `spec.chart` starts at line 8. */
const helmRelease = (rest, chart = "chart: {spec: {chart: ray-cluster, version: 1.7.0}}") =>
  `apiVersion: helm.toolkit.fluxcd.io/v2\nkind: HelmRelease\nmetadata:\n  name: vision\n  namespace: ml\nspec:\n  ${chart}\n${indented(rest, 2)}`;

/** The text of a key starts at line 6. */
const configMap = (name, key, text) =>
  `apiVersion: v1\nkind: ConfigMap\nmetadata: {name: ${name}}\ndata:\n  ${key}: |\n${indented(text, 4)}`;

const source = (helm) =>
  `sources:\n  - {repoURL: here, ref: values}\n  - repoURL: charts\n    chart: ray-cluster\n    targetRevision: 1.7.0\n    helm:\n${indented(helm, 6)}`;

/** What is below `helm` starts at line 11. */
const application = (helm) =>
  `apiVersion: argoproj.io/v1alpha1\nkind: Application\nmetadata: {name: nlp}\nspec:\n${indented(source(helm), 2)}`;

const overlay = (name) => ({
  [`overlays/${name}/kustomization.yaml`]: `namePrefix: ${name}-\nresources: [../../base]\n`,
});
const OVERLAYS = { ...BASE, ...overlay("dev"), ...overlay("prod") };

const errors = (cli, args = ".") => cli.findings(`--allow-empty ${args}`).filter((it) => it.includes(" error "));

commandTest(
  "environment files lie over the shared values, wherever they are kept",
  {
    "ray/values.yaml": SHARED,
    "ray/values.prod.yaml": EIGHT,
    "ray/envs/staging.yaml": EIGHT,
    "ray/eu/values.yaml": EIGHT,
    "ray/gpu.yaml": EIGHT,
    "ray/values-tag.yaml": "image: {pullPolicy: Sometimes}\n",
    "ray/values-operator.yaml": "image: {pullPolicy: Sometimes}\n",
    "teams/base/values.yaml": SHARED,
    "teams/overlays/prod/values.yaml": EIGHT,
    "other/values.yaml": `${EIGHT}  groupName: cpu\n`,
  },
  (cli) => {
    const files = errors(cli).map((error) => error.split(" ")[0]);
    assert.deepEqual(files, ["other/values.yaml", "ray/values-tag.yaml"]);
    assert.equal(cli.json("check .").summary.checked, 9);
    assert.deepEqual(errors(cli, "ray/values.prod.yaml"), []);
    assert.match(cli.run("check ray").stdout, /Assumed the ray-cluster chart 1\.7\.0, as no version is named/);
  },
);

commandTest("--chart lays the named files over each other", { "a.yaml": SHARED, "b.yaml": EIGHT }, (cli) => {
  assert.deepEqual(errors(cli, "a.yaml b.yaml --chart 1.7"), []);
  assert.deepEqual(errors(cli, "b.yaml --chart 1.7"), ["b.yaml error min-above-max"]);
  assert.equal(cli.run("check - --chart 1.7", { input: EIGHT }).status, 1);
  assert.equal(cli.run("check . --chart 1.7").status, 2);
  assert.equal(cli.run("check a.yaml --chart 0.6").status, 2);
  const [cluster] = cli.json("render a.yaml b.yaml --chart 1.7 --release-name demo").items;
  assert.deepEqual([cluster.kind, cluster.metadata.name], ["RayCluster", "demo-kuberay"]);
  assert.equal(cluster.spec.workerGroupSpecs[0].maxReplicas, 16);
  assert.match(cli.run("plan a.yaml b.yaml --chart 1.7 --release-name demo").stdout, /demo-kuberay/);
});

commandTest(
  "a HelmRelease takes values from ConfigMaps, and one with a targetPath wins",
  {
    "release.yaml": helmRelease(
      "valuesFrom:\n  - {kind: ConfigMap, name: most, valuesKey: count, targetPath: worker.maxReplicas}\n" +
        `  - {kind: ConfigMap, name: sizes, valuesKey: big.yaml}\nvalues:\n${indented(EIGHT, 2)}    maxReplicas: 2\n`,
    ),
    "config/most.yaml": 'apiVersion: v1\nkind: ConfigMap\nmetadata: {name: most}\ndata: {count: "9"}\n',
    "config/sizes.yaml": configMap("sizes", "big.yaml", BAD_MEMORY),
  },
  (cli) => {
    assert.deepEqual(faults(cli), ["config/sizes.yaml:9 malformed-quantity"]);
    assert.deepEqual(faults(cli, "--skip-unrelated config/sizes.yaml"), ["config/sizes.yaml:9 malformed-quantity"]);
  },
);

commandTest(
  "a chartRef gives the chart and its version",
  {
    "release.yaml": helmRelease(
      "values:\n  worker: {replicas: 4, minReplicas: 4}\n",
      "chartRef: {kind: OCIRepository, name: ray}",
    ),
    "source.yaml":
      "apiVersion: source.toolkit.fluxcd.io/v1\nkind: OCIRepository\nmetadata: {name: ray}\n" +
      "spec: {url: oci://registry.invalid/charts/ray-cluster, ref: {tag: 1.5.1}}\n",
  },
  (cli) => assert.deepEqual(errors(cli), ["release.yaml error min-above-max"]),
);

commandTest(
  "what is not at hand gets a warning, and only what it cannot mend stays an error",
  {
    "secret.yaml": helmRelease(`valuesFrom: [{kind: Secret, name: sizes}]\nvalues:\n${indented(EIGHT, 2)}`),
    "sure.yaml": helmRelease(`valuesFrom: [{kind: Secret, name: sizes}]\nvalues:\n${indented(BAD_MEMORY, 2)}`),
    "patched.yaml": helmRelease(`postRenderers: [{kustomize: {}}]\nvalues:\n${indented(EIGHT, 2)}`),
    "missing.yaml": application(`valueFiles: [$values/../outside.yaml]\nvaluesObject:\n${indented(EIGHT, 2)}`),
  },
  (cli) => {
    const findings = cli.findings(".");
    for (const file of ["secret.yaml", "patched.yaml", "missing.yaml"]) {
      assert.ok(findings.includes(`${file} warning unchecked-values`), file);
      assert.ok(findings.includes(`${file} warning min-above-max`), file);
    }
    assert.deepEqual(errors(cli), ["sure.yaml error malformed-quantity"]);
  },
);

commandTest(
  "a link out of the repository is not read",
  { "repo/app.yaml": application("valueFiles: [$values/link.yaml]\n"), "outside.txt": BAD_MEMORY },
  (cli) => {
    symlinkSync(cli.path("outside.txt"), cli.path("repo/link.yaml"));
    assert.deepEqual(faults(cli, "app.yaml", { cwd: "repo" }), ["app.yaml:11 unchecked-values"]);
  },
);

commandTest(
  "an Application's globs are laid over each other, and an ApplicationSet's templates each make a release",
  {
    "app.yaml": application("valueFiles: [$values/layers/*.yaml]\n"),
    "layers/1.yaml": SHARED,
    "layers/2.yaml": EIGHT,
    "set.yaml":
      "apiVersion: argoproj.io/v1alpha1\nkind: ApplicationSet\nmetadata: {name: teams}\nspec:\n  template:\n" +
      `    metadata: {name: "{{team}}"}\n    spec:\n${indented(source('valueFiles: [$values/layers/1.yaml, "$values/teams/{{team}}.yaml"]\n'), 6)}`,
    "teams/nlp.yaml": EIGHT,
    "teams/vision.yaml": BAD_MEMORY,
  },
  (cli) => assert.deepEqual(errors(cli), ["teams/vision.yaml error malformed-quantity"]),
);

commandTest(
  "an umbrella follows its condition and its lock file",
  {
    "all/Chart.yaml":
      "apiVersion: v2\nname: all\nversion: 0.1.0\ndependencies:\n" +
      "  - {name: ray-cluster, version: 1.x, condition: ray-cluster.enabled}\n",
    "all/Chart.lock": "dependencies:\n  - {name: ray-cluster, version: 1.5.1}\n",
    "all/values.yaml": "ray-cluster:\n  enabled: false\n  worker: {replicas: 4, minReplicas: 4}\n",
    "all/ci/on-values.yaml": "ray-cluster:\n  enabled: true\n",
  },
  (cli) => {
    assert.deepEqual(faults(cli), ["all/values.yaml:3 min-above-max"]);
    assert.deepEqual(cli.json("check").findings[0].renderedBy, ["all/ci/on-values.yaml"]);
  },
);

commandTest(
  "a file beside a chart's values is an environment if it sets some of them",
  { ...CHART, "chart/prod.yaml": "pool:\n  memory: 32GB\n" },
  (cli) => assert.deepEqual(faults(cli), ["chart/prod.yaml:2 malformed-quantity"]),
);

commandTest("values that cannot be read are an error", { "values.yaml": `${SHARED}   replicas: [\n` }, (cli) => {
  assert.deepEqual(errors(cli), ["values.yaml error invalid-yaml"]);
});

commandTest(
  "the files that Flux applies together stay each other's neighbours",
  {
    "apps/cluster.yaml": CLUSTER.replace(
      "- name: ray-head\n",
      "$&            envFrom: [{secretRef: {name: model-tokens}}]\n",
    ),
    "apps/secret.yaml": "apiVersion: v1\nkind: Secret\nmetadata: {name: model-token}\n",
    "flux.yaml":
      "apiVersion: kustomize.toolkit.fluxcd.io/v1\nkind: Kustomization\nmetadata: {name: ray}\n" +
      "spec: {path: ./apps, postBuild: {substitute: {ENV: prod}}}\n",
  },
  (cli) => {
    const related = cli.json("check").findings.flatMap((finding) => finding.related);
    assert.ok(related.some(({ file }) => file === "apps/secret.yaml"));
  },
);

commandTest("a HelmRelease on standard input is played", {}, (cli) => {
  const input = helmRelease(`values:\n${indented(BAD_MEMORY, 2)}`);
  assert.deepEqual(faults(cli, "-", { input }), ["<stdin>:12 malformed-quantity"]);
  assert.equal(cli.run("check --fix --unsafe-fixes -", { input }).stdout, input.replace("32GB", "32G"));
});

commandTest(
  "one fault of a base is one finding, which names its overlays in every format",
  edited(OVERLAYS, "base/cluster.yaml", "32Gi", "32GB"),
  (cli) => {
    for (const path of [".", "base/cluster.yaml", "base"]) {
      const found = cli.json(`check ${path}`).findings.filter(({ severity }) => severity === "error");
      assert.deepEqual(
        found.map(({ file, line, renderedBy }) => [file, line, renderedBy]),
        [["base/cluster.yaml", 28, ["overlays/dev", "overlays/prod"]]],
      );
    }
    for (const format of ["human", "sarif", "junit", "github", "gitlab"]) {
      assert.match(cli.run(`check --format ${format}`).stdout, /rendered by overlays\/dev, overlays\/prod/, format);
    }
  },
);

commandTest(
  "a baseline and a fingerprint outlive a new overlay",
  edited(OVERLAYS, "base/cluster.yaml", "32Gi", "32GB"),
  (cli) => {
    const fingerprints = () => JSON.parse(cli.run("check --format gitlab").stdout).map((it) => it.fingerprint);
    const before = fingerprints();
    assert.equal(cli.run("check --baseline known.json --update-baseline").status, 0);
    mkdirSync(cli.path("overlays/alpha"));
    writeFileSync(cli.path("overlays/alpha/kustomization.yaml"), "namespace: a\nresources: [../../base]\n");
    assert.equal(cli.run("check --baseline known.json").status, 0);
    assert.deepEqual(fingerprints(), before);
  },
);

commandTest(
  "a kustomization that only gathers files needs no tool",
  edited(BASE, "base/cluster.yaml", "32Gi", "32GB"),
  (cli) => assert.deepEqual(faults(cli, ". --no-tools"), ["base/cluster.yaml:28 malformed-quantity"]),
);

commandTest(
  "fixes edit the values and the base",
  {
    "ray/values.yaml": `${SHARED}  nodeselector: {pool: a}\n`,
    ...edited(OVERLAYS, "base/cluster.yaml", "32Gi", "32GB"),
  },
  (cli) => {
    const patch = cli.run("check --diff --unsafe-fixes").stdout;
    assert.match(patch, /^\+ +memory: 32G$/m);
    assert.match(patch, /^\+ {2}nodeSelector/m);
    assert.equal(cli.run("check --fix --unsafe-fixes").status, 0);
    assert.equal(cli.read("base/cluster.yaml"), CLUSTER.replace("32Gi", "32G"));
    assert.equal(cli.read("ray/values.yaml"), `${SHARED}  nodeSelector: {pool: a}\n`);
  },
);

commandTest(
  "no fix is made that breaks a release which the run was not given, nor in a generated file",
  {
    "ray/values.yaml": `${SHARED}  minReplica: 8\n  replicas: 8\n`,
    "ray/values-big.yaml": "worker:\n  maxReplicas: 32\n",
    "ray/values-small.yaml": "worker:\n  maxReplicas: 2\n  replicas: 1\n",
    "made/values.yaml": `# Generated. DO NOT EDIT.\n${SHARED}  nodeselector: {pool: a}\n`,
  },
  (cli) => {
    assert.ok(cli.json("check ray/values-big.yaml").findings.some(({ fix }) => fix));
    assert.equal(cli.run("check --diff --unsafe-fixes ray/values-big.yaml made").stdout, "");
  },
);

commandTest(
  "render takes overlays and charts, and names what it skips",
  { ...OVERLAYS, ...CHART, "plain/cluster.yaml.j2": CLUSTER, "plain/cluster.yaml": CLUSTER },
  (cli) => {
    assert.match(cli.run("render overlays/prod").stdout, /prod-train/);
    assert.doesNotMatch(cli.run("render overlays/prod").stdout, /dev-train/);
    assert.doesNotMatch(cli.run("render base/cluster.yaml").stdout, /-train/);
    assert.ok(cli.json("render chart").items.some(({ kind }) => kind === "Pod"));
    assert.match(cli.run("render plain").stderr, /skipped plain\/cluster\.yaml\.j2 \(unrendered template\)/);
  },
);

commandTest(
  "the patches of a Flux Kustomization may complete what it applies",
  {
    ...edited(BASE, "base/cluster.yaml", "maxReplicas: 4", "maxReplicas: 0"),
    "flux.yaml":
      "apiVersion: kustomize.toolkit.fluxcd.io/v1\nkind: Kustomization\nmetadata: {name: ray}\nspec:\n  path: ./base\n" +
      "  patches:\n    - target: {kind: RayCluster}\n" +
      '      patch: "[{op: replace, path: /spec/workerGroupSpecs/0/maxReplicas, value: 4}]"\n',
  },
  (cli) => {
    assert.deepEqual(errors(cli), []);
    assert.ok(cli.findings(".").includes("base/cluster.yaml warning min-above-max"));
  },
);
