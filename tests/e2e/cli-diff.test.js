// `rayward diff`: its two sides, its formats and its exit status, and the Action's job summary.

import assert from "node:assert/strict";
import { existsSync, mkdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { test } from "node:test";
import { binary, PATH, root, run } from "./support/cli.js";
import { commandTest, Workspace } from "./support/command.js";
import { BASE, CHART, CLUSTER } from "./support/renderers.js";
import { folderWith } from "./support/scratch.js";

/** @param {string} name */
const example = (name) => readFileSync(join(root, `examples/diff/${name}.yaml`), "utf8");
const SERVICE = { "old.yaml": example("old"), "new.yaml": example("new"), "scaled.yaml": example("scaled") };
const BIGGER = CLUSTER.replace("32Gi", "48Gi");
const INVALID = CLUSTER.replace("minReplicas: 1", "minReplicas: 9");

/**
 * Runs git with no configuration but an author.
 * @param {string} cwd
 * @param {string[]} args
 */
function git(cwd, ...args) {
  const author = ["-c", "user.name=test", "-c", "user.email=test@example.com"];
  const { status, stdout, stderr } = run("git", [...author, ...args], { cwd, env: { PATH: process.env.PATH } });
  assert.equal(status, 0, stderr);
  return stdout.trim();
}

/**
 * Commits all that is in a folder, and returns the commit's id.
 * @param {string} folder
 */
function commit(folder) {
  git(folder, "init", "--quiet", "--initial-branch=main");
  git(folder, "add", "--all");
  git(folder, "commit", "--quiet", "--message=edit");
  return git(folder, "rev-parse", "HEAD");
}

/**
 * @param {Workspace} cli
 * @param {Record<string, string>} files
 */
function write(cli, files) {
  for (const [name, text] of Object.entries(files)) {
    mkdirSync(dirname(cli.path(name)), { recursive: true });
    writeFileSync(cli.path(name), text);
  }
}

/**
 * Each change as `object effect`, or with the verdict of one that is refused.
 * @param {Workspace} cli
 * @param {string} args
 * @param {Parameters<Workspace["run"]>[1]} [options]
 */
function outcomes(cli, args, options) {
  const { stdout, stderr, status } = cli.run(`diff ${args} --format json`, options);
  assert.notEqual(status, 2, stderr);
  /** @type {Record<string, string>[]} */
  const changes = JSON.parse(stdout).changes;
  return changes.map(({ object, verdict, effect }) => `${object} ${verdict === "applied" ? effect : verdict}`);
}

/**
 * @param {Workspace} cli
 * @param {string} args
 * @param {RegExp} message
 * @param {Parameters<Workspace["run"]>[1]} [options]
 */
function assertCannotRun(cli, args, message, options) {
  const { status, stderr } = cli.run(`diff ${args}`, options);
  assert.equal(status, 2, args);
  assert.match(stderr, message);
}

commandTest(
  "--fail-on fails from its level up",
  { ...SERVICE, "a.yaml": CLUSTER, "bigger.yaml": BIGGER, "invalid.yaml": INVALID },
  (cli) => {
    const statuses = (/** @type {string} */ paths) =>
      ["refused", "restart", "stale"].map((level) => cli.run(`diff ${paths} --fail-on ${level}`).status);
    assert.deepEqual(statuses("a.yaml a.yaml"), [0, 0, 0]);
    assert.deepEqual(statuses("a.yaml bigger.yaml"), [0, 0, 1]);
    assert.deepEqual(statuses("old.yaml scaled.yaml"), [0, 0, 1]);
    assert.deepEqual(statuses("old.yaml new.yaml"), [0, 1, 1]);
    assert.deepEqual(statuses("a.yaml invalid.yaml"), [1, 1, 1]);
    assert.match(
      cli.run("diff a.yaml invalid.yaml").stdout,
      /error\[min-above-max\].*\n.*invalid.yaml:18.*\n.*\n18 \|/,
    );
  },
);

commandTest(
  "either side may be piped, but not both, and not nothing",
  { "a.yaml": CLUSTER, "b.yaml": "a: 1" },
  (cli) => {
    assert.deepEqual(outcomes(cli, "- a.yaml", { input: BIGGER }), ["RayCluster/train new-pods-only"]);
    assert.deepEqual(outcomes(cli, "a.yaml -", { input: BIGGER }), ["RayCluster/train new-pods-only"]);
    assertCannotRun(cli, "- -", /only one input/);
    assertCannotRun(cli, "a.yaml -", /<stdin> is empty/);
    assertCannotRun(cli, "a.yaml", /give two paths/);
    assertCannotRun(cli, "a.yaml missing.yaml", /cannot read missing.yaml/);
    assertCannotRun(cli, "- a.yaml", /OLD cannot be read/, { input: "kind: RayCluster\nspec: [" });
  },
);

commandTest("untouched directories keep their place among the others, and their refusals", {}, (cli) => {
  const named = (/** @type {string} */ name, text = CLUSTER) => text.replace("name: train", `name: ${name}`);
  const both = { a: named("a"), c: named("c"), d: named("d", INVALID), f: named("f") };
  const sides = { old: { ...both, b: named("b"), e: named("e") }, new: { ...both, b: named("b", BIGGER) } };
  for (const [side, texts] of Object.entries(sides)) {
    for (const [name, text] of Object.entries(texts)) write(cli, { [`${side}/${name}/ray.yaml`]: text });
  }
  assert.deepEqual(outcomes(cli, "old new"), [
    "RayCluster/a none",
    "RayCluster/b new-pods-only",
    "RayCluster/c none",
    "RayCluster/d refused-by-operator",
    "RayCluster/f none",
    "RayCluster/e deleted",
  ]);
  assert.match(cli.run("diff old new").stdout, /Compared 6 Ray resources: 3 affected, 3 unchanged/);
});

commandTest("a resource whose file cannot be read is not deleted", { "old/a.yaml": CLUSTER }, (cli) => {
  for (const text of [`${CLUSTER}<<<<<<< HEAD\n  : [`, "\0\x01: [", "kind: RayCluster\nspec: ["]) {
    write(cli, { "new/a.yaml": text });
    assert.equal(outcomes(cli, "old new").at(-1), "RayCluster/train refused-by-api-server");
  }
  write(cli, { "new/a.yaml": `{{- if .Values.on }}\n${CLUSTER}{{- end }}\n` });
  const { changes, notCompared } = cli.json("diff old new");
  assert.deepEqual([changes, notCompared], [[], [{ file: "new/a.yaml", reason: "it is a template" }]]);

  // A broken file that nobody has touched does not hide a real deletion.
  rmSync(cli.path("new/a.yaml"));
  write(cli, { "old/b.yaml": "kind: RayJob\nspec: [", "new/b.yaml": "kind: RayJob\nspec: [" });
  assert.deepEqual(outcomes(cli, "old new"), ["RayCluster/train deleted"]);
});

commandTest(
  "chart values are compared at their own lines",
  { "old.yaml": "worker:\n  replicas: 1\n", "new.yaml": "worker:\n  replicas: 2\n" },
  (cli) => {
    const [{ effect, causes }] = cli.json("diff old.yaml new.yaml --chart 1.5 --release-name a").changes;
    assert.deepEqual([effect, causes[0].file, causes[0].line], ["in-place", "new.yaml", 2]);
  },
);

commandTest("a new operator delivers what a service had held back", SERVICE, (cli) => {
  const created = (/** @type {string} */ flag) =>
    cli.json(`diff old.yaml scaled.yaml ${flag}`).changes[0].groups.gpu.created;
  assert.deepEqual([created("--kuberay 1.8"), created("--from-kuberay 1.7")], [0, 2]);
});

commandTest("the peak is held against a quota, in which the running cluster counts once", SERVICE, (cli) => {
  const peakFit = (/** @type {number} */ gpus, /** @type {number} */ used) => {
    const input = `apiVersion: v1
kind: ResourceQuota
metadata: {name: team}
spec: {hard: {requests.nvidia.com/gpu: ${gpus}, count/rayservices.ray.io: 1}}
status: {used: {requests.nvidia.com/gpu: ${used}, count/rayservices.ray.io: 1}}\n`;
    return cli.json("diff old.yaml new.yaml --cluster -", { input }).changes[0].peakFit;
  };
  assert.deepEqual(peakFit(16, 8), { fits: true, room: "quotas", reasons: [] });
  assert.equal(peakFit(16, 9).fits, false);
  assert.match(peakFit(12, 0).reasons[0], /^gpu: the ResourceQuota `team`/);
});

commandTest("the peak is held against the nodes, and running Pods count once", SERVICE, (cli) => {
  const fits = (/** @type {string} */ cluster) =>
    cli.json("diff old.yaml new.yaml --cluster -", { input: cluster }).changes[0].peakFit?.fits;
  const three = example("nodes");
  const [node] = /** @type {string[]} */ (/ {2}- apiVersion: v1\n(.*\n){4}/.exec(three));
  const four = three + node.replace("gpu-a", "gpu-d");
  const pod = (/** @type {string} */ cluster, /** @type {string} */ nodeName) => `  - apiVersion: v1
    kind: Pod
    metadata: {name: on-${nodeName}, namespace: default, labels: {ray.io/cluster: ${cluster}}}
    spec: {nodeName: ${nodeName}, containers: [{name: a, resources: {requests: {nvidia.com/gpu: "4"}}}]}\n`;
  assert.equal(fits(three), false);
  assert.equal(fits(four), true);
  assert.equal(fits(four + pod("chat-b7x2k", "gpu-a") + pod("chat-b7x2k", "gpu-b")), true);
  assert.equal(fits(four + pod("chat-large-b7x2k", "gpu-a")), false);
  assert.equal(fits("apiVersion: v1\nkind: Namespace\nmetadata: {name: default}\n"), undefined);
});

commandTest("in Markdown, users' text stays in code spans, and env values stay out", {}, (cli) => {
  const trap = "a` @team <img src=x> [b](http://c.example) | #12 ``d";
  const withEnv = (/** @type {string} */ text, /** @type {string} */ value) =>
    text.replace("- name: ray-worker\n", `$&              env: [{name: SETTING, value: ${value}}]\n`);
  const label = `name: train\n  annotations: {${JSON.stringify(trap)}: b}`;
  const edits = [
    withEnv(CLUSTER, "hunter3").replace("name: train", label),
    withEnv(CLUSTER, "hunter3").replace("groupName: cpu", `groupName: ${JSON.stringify(trap)}`),
    withEnv(CLUSTER, "hunter3").replace("groupName: cpu", 'groupName: "a` @team <b>c</b> `d"'),
    withEnv(CLUSTER, "hunter3").replace("name: train", `name: ${JSON.stringify(trap)}`),
  ];
  for (const text of edits) {
    write(cli, { "old.yaml": withEnv(CLUSTER, "hunter2"), "@team`.yaml": text });
    const { stdout } = cli.run(["diff", "old.yaml", "@team`.yaml", "--format", "markdown"]);
    assert.match(stdout, /@team/);
    assert.doesNotMatch(stdout, /hunter/);
    for (const line of stdout.split("\n")) {
      if (line.startsWith("|")) assert.equal(line.split("|").length, 7, line);
      const outsideCode = line.replace(/(?<!`)(`+)(?!`).*?(?<!`)\1(?!`)/g, "");
      assert.doesNotMatch(outsideCode, /[`@<[\\]|http|#\d/, line);
    }
  }
});

commandTest("a long comment is cut below GitHub's limit, and keeps the gravest", {}, (cli) => {
  const many = (/** @type {string} */ text) =>
    Array.from({ length: 150 }, (_, index) => text.replace("train", `train-${index}`)).join("---\n");
  write(cli, { "a.yaml": `${many(CLUSTER)}---\n${example("old")}`, "b.yaml": `${many(BIGGER)}---\n${example("new")}` });
  const { stdout } = cli.run("diff a.yaml b.yaml --format markdown");
  assert.ok(stdout.length < 65_536);
  assert.match(stdout, /^.*\n\n.*151 affected.*\n\n### `RayService\/chat`/);
  assert.match(stdout, /Left out: \d+ more sections/);
});

commandTest(
  "--base sees edited, moved, added and removed files",
  {
    "deploy/a.yaml": CLUSTER,
    "deploy/moved.yaml": CLUSTER.replace("train", "moved"),
    "deploy/invalid.yaml": INVALID.replace("train", "invalid"),
    "gone/a.yaml": CLUSTER.replace("train", "gone"),
  },
  (cli) => {
    commit(cli.folder);
    const untouched = cli.run("diff --base HEAD --fail-on stale");
    assert.deepEqual([untouched.status, untouched.stdout], [0, "Compared 4 Ray resources: 0 affected, 4 unchanged.\n"]);

    for (const name of ["gone", "deploy/moved.yaml", "deploy/invalid.yaml"])
      rmSync(cli.path(name), { recursive: true });
    write(cli, {
      "deploy/a.yaml": BIGGER,
      "deploy/sub/moved.yaml": CLUSTER.replace("train", "moved"),
      "added/a.yaml": CLUSTER.replace("train", "added"),
      // Settings that the revision lacks hold for both sides.
      "rayward.yaml": "namespace: ml\n",
    });
    assert.deepEqual(outcomes(cli, "--base main added gone"), ["RayCluster/added created", "RayCluster/gone deleted"]);
    assert.deepEqual(outcomes(cli, "--base HEAD", { cwd: "deploy" }), [
      "RayCluster/train new-pods-only",
      "RayCluster/moved none",
      "RayCluster/invalid deleted",
    ]);
    assertCannotRun(cli, "--base HEAD typo", /cannot read typo/);
  },
);

commandTest(
  "--base builds the overlays and charts of the revision",
  {
    ...BASE,
    ...CHART,
    "prod/kustomization.yaml": "namespace: prod\nresources: [../base]\n",
    "dev/kustomization.yaml": "namespace: dev\nresources: [../base]\n",
  },
  (cli) => {
    commit(cli.folder);
    write(cli, {
      "base/cluster.yaml": BIGGER,
      "chart/values.yaml": CHART["chart/values.yaml"].replace("32Gi", "48Gi"),
    });
    /** @param {string} path */
    const causes = (path) =>
      cli
        .json(`diff --base HEAD ${path}`)
        .changes.map((/** @type {any} */ { effect, causes: [{ file, line }] }) => `${effect} ${file}:${line}`);
    assert.deepEqual(causes("base"), Array(2).fill("new-pods-only base/cluster.yaml:28"));
    assert.deepEqual(causes("chart"), ["new-pods-only chart/values.yaml:5"]);

    const afterEdit = (/** @type {string} */ kustomization) => {
      write(cli, { "prod/kustomization.yaml": kustomization });
      return outcomes(cli, "--base HEAD prod --allow-empty");
    };
    assert.deepEqual(afterEdit("resources: [../base"), ["RayCluster/train refused-by-api-server"]);
    assert.deepEqual(afterEdit("resources: [../missing]"), []);
    assert.equal(cli.json("diff --base HEAD prod").notCompared[0].file, "prod");
  },
);

commandTest("--base follows the links of the revision", { "a.txt": CLUSTER, "b.txt": BIGGER }, (cli) => {
  symlinkSync("a.txt", cli.path("cluster.yaml"));
  commit(cli.folder);
  rmSync(cli.path("cluster.yaml"));
  symlinkSync("b.txt", cli.path("cluster.yaml"));
  assert.deepEqual(outcomes(cli, "--base HEAD"), ["RayCluster/train new-pods-only"]);
});

commandTest(
  "--base leaves the repository alone, and runs nothing that it configures",
  { "a.yaml": CLUSTER, ".gitattributes": "*.yaml filter=mark diff=mark\n" },
  (cli) => {
    commit(cli.folder);
    for (const key of [
      "filter.mark.smudge",
      "filter.mark.clean",
      "diff.mark.textconv",
      "core.fsmonitor",
      "core.pager",
    ]) {
      git(cli.folder, "config", key, `touch ${cli.path("ran")}; cat`);
    }
    git(cli.folder, "config", "core.sparseCheckout", "true");
    write(cli, { "a.yaml": BIGGER });
    const listing = () => run("find", [".", "-printf", "%p %s %T@\n"], { cwd: cli.folder }).stdout;
    const before = listing();
    assert.deepEqual(outcomes(cli, "--base HEAD"), ["RayCluster/train new-pods-only"]);
    assert.equal(listing(), before);
  },
);

commandTest("--base says what a clone lacks, and fetches nothing", { "origin/a.yaml": CLUSTER }, (cli) => {
  assertCannotRun(cli, "--base HEAD", /in no git repository/);
  const origin = cli.path("origin");
  commit(origin);
  write(cli, { "origin/a.yaml": BIGGER, "origin/other/b.yaml": CLUSTER.replace("train", "other") });
  commit(origin);
  assertCannotRun(cli, "--base nothing origin", /no revision `nothing`/);
  assertCannotRun(cli, "--base=--output=file origin", /starts with `-`/);
  assertCannotRun(cli, "--base HEAD -", /standard input/);

  git(origin, "config", "uploadpack.allowFilter", "true");
  const clone = (/** @type {string} */ flag, /** @type {string} */ name) =>
    git(cli.folder, "clone", "--quiet", flag, `file://${origin}`, name);
  clone("--depth=1", "shallow");
  assertCannotRun(cli, "--base HEAD~1 shallow", /shallow clone lacks the revision `HEAD~1`.*fetch-depth/);
  clone("--sparse", "sparse");
  assert.deepEqual(outcomes(cli, "--base HEAD sparse"), ["RayCluster/train none"]);

  clone("--filter=blob:none", "partial");
  const objects = git(cli.path("partial"), "count-objects", "--verbose");
  assertCannotRun(cli, "--base HEAD~1 partial", /cannot read partial\/a.yaml.*partial clone/);
  assert.equal(git(cli.path("partial"), "count-objects", "--verbose"), objects);
});

test("the Action sums up a pull request from a shallow checkout of its merge", () => {
  const origin = new Workspace(binary, { "my deploy/a.yaml": example("old") });
  const BASE_SHA = commit(origin.folder);
  git(origin.folder, "switch", "--quiet", "--create", "edit");
  write(origin, { "my deploy/a.yaml": example("new") });
  const HEAD_SHA = commit(origin.folder);
  // What the base has gained since is not the pull request's doing.
  git(origin.folder, "switch", "--quiet", "main");
  write(origin, { "my deploy/b.yaml": CLUSTER });
  commit(origin.folder);
  git(origin.folder, "switch", "--quiet", "--create", "merge");
  git(origin.folder, "merge", "--quiet", "--no-edit", "edit");
  const cwd = folderWith({});
  git(cwd, "clone", "--quiet", "--depth=1", `file://${origin.folder}`, ".");

  /** @param {Record<string, string>} inputs */
  const action = (inputs) => {
    const GITHUB_STEP_SUMMARY = join(folderWith({}), "summary");
    const env = { PATH, BASE_SHA, HEAD_SHA, GITHUB_STEP_SUMMARY, INPUT_PATHS: "my deploy", ...inputs };
    const { status, stderr } = run("bash", [join(root, ".github/action/diff.sh")], { cwd, env });
    assert.ok(existsSync(GITHUB_STEP_SUMMARY), stderr);
    return { status, summary: readFileSync(GITHUB_STEP_SUMMARY, "utf8") };
  };
  const { status, summary } = action({ INPUT_ARGS: "--fail-on warning --baseline=b.json\n-n ml --skip-unrelated" });
  assert.equal(status, 0);
  assert.match(summary, /1 affected, 1 unchanged.*### `RayService\/chat` in `ml`\n\n\*\*A second cluster starts/s);
  assert.equal(action({ INPUT_DIFF_FAIL_ON: "refused" }).status, 0);
  assert.equal(action({ INPUT_DIFF_FAIL_ON: "restart" }).status, 1);

  const failed = action({ INPUT_PATHS: "typo" });
  assert.equal(failed.status, 0);
  assert.match(failed.summary, /could not say/);
  assert.equal(action({ INPUT_PATHS: "typo", INPUT_DIFF_FAIL_ON: "restart" }).status, 2);
});

const UNTOUCHED = { "old/a.yaml": CLUSTER, "new/a.yaml": CLUSTER };

commandTest("an untouched file is read under the settings of each side", UNTOUCHED, (cli) => {
  assert.deepEqual(outcomes(cli, "old new"), ["RayCluster/train none"]);
  write(cli, { "old/rayward.yaml": "namespace: one\n", "new/rayward.yaml": "namespace: other\n" });
  assert.deepEqual(outcomes(cli, "old new"), ["RayCluster/train created", "RayCluster/train deleted"]);
});
