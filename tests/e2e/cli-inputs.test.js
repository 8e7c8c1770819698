// Which files the command checks, and what it says of the others.

import assert from "node:assert/strict";
import { symlinkSync } from "node:fs";
import { run } from "./support/cli.js";
import { commandTest, fixture } from "./support/command.js";

const faulty = fixture("replica-bounds");
const other = "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: other\n";
/** @param {string[]} files */
const faultsIn = (...files) => files.map((file) => `${file} error min-above-max`);

const repository = {
  ".git/config.yaml": faulty,
  ".gitignore": "build/\n*.tmp.yaml\n",
  "b.yml": faulty,
  "a/z.yaml": faulty,
  "a/z.tmp.yaml": faulty,
  "a/kept/.gitignore": "!*.tmp.yaml\n",
  "a/kept/y.tmp.yaml": faulty,
  "build/out.yaml": faulty,
  "notes.txt": faulty,
  "chart/templates/cluster.yaml": fixture("bad-helm-template"),
  "empty.yaml": "",
  "other.yaml": other,
  "broken.json": "{]",
};

commandTest("a directory is walked in order, under its .gitignore files", repository, (cli) => {
  const template = "chart/templates/cluster.yaml warning unrendered-template";
  assert.deepEqual(cli.findings("."), [...faultsIn("a/kept/y.tmp.yaml", "a/z.yaml", "b.yml"), template]);
  assert.deepEqual(cli.findings("a a/z.yaml"), faultsIn("a/kept/y.tmp.yaml", "a/z.yaml"));
  assert.deepEqual(cli.findings("build/out.yaml notes.txt"), faultsIn("build/out.yaml", "notes.txt"));
  const { stdout, stderr } = cli.run("check");
  assert.match(stdout, /^Skipped 3 unrelated files, 1 unrendered template, 2 ignored files\.$/m);
  assert.equal(stderr, "");
});

const names = Array.from({ length: 120 }, (_, number) => `${number % 7}/${number}.yaml`);
const many = Object.fromEntries(
  names.map((name, number) => [name, faulty + `---\n${other}`.repeat((number % 3) * 50)]),
);

commandTest("files that take unequal time are still reported in order", many, (cli) => {
  assert.deepEqual(cli.findings("."), faultsIn(...names.toSorted()));
});

commandTest("a named file is not skipped in silence, unless a hook asks for that", repository, (cli) => {
  const named = "chart/templates/cluster.yaml other.yaml";
  assert.deepEqual(cli.findings(named), ["chart/templates/cluster.yaml error unrendered-template"]);
  assert.equal(cli.run(`check ${named}`).stderr, "note: other.yaml holds no Ray resource\n");
  const { status, stderr } = cli.run(`check ${named} broken.json --skip-unrelated --allow-empty`);
  assert.deepEqual([status, stderr], [0, ""]);
});

commandTest("checking nothing is a failure", { "other.yaml": other }, (cli) => {
  for (const args of ["check", "check other.yaml", "render other.yaml"]) assert.equal(cli.run(args).status, 2);
  assert.equal(cli.run("check --allow-empty").status, 0);
});

commandTest("an unreadable file does not stop the others", { "z.yaml": faulty }, (cli) => {
  symlinkSync("nowhere", cli.path("dangling.yaml"));
  symlinkSync(".", cli.path("loop"));
  const { status, stdout, stderr } = cli.run("check . missing/a.yaml --format json");
  assert.equal(status, 2);
  assert.deepEqual(stderr.match(/^error: cannot read \S+: no such file or directory$/gm)?.length, 2);
  const { errors, failedFiles } = JSON.parse(stdout).summary;
  assert.deepEqual([errors, failedFiles], [1, 2]);
});

const patch = "apiVersion: ray.io/v1\nkind: RayCluster\nmetadata:\n  name: bounds\nspec:\n  suspend: true\n";
const overlay = {
  "kustomization.yml": "resources: [a.yaml]\npatchesStrategicMerge: [./patches/one.yaml]\n",
  "a.yaml": faulty,
  "patches/one.yaml": patch,
};

commandTest("patches in kustomize's older list are skipped too", overlay, (cli) => {
  assert.deepEqual(cli.findings("."), faultsIn("a.yaml"));
});

const values = "image:\n  tag: 2.56.0\nhead:\n  rayStartParams: {}\n";
commandTest("chart values are checked and rendered", { "my values.yaml": values }, (cli) => {
  for (const args of [["check"], ["check", "my values.yaml"], ["render", "my values.yaml"]]) {
    const { status, stdout } = cli.run(args);
    assert.equal(status, 0);
    assert.match(stdout, /Checked 1 object|RayCluster/);
  }
});

const saved = {
  "bom.yaml": `\ufeff${faulty}`,
  "crlf.yaml": faulty.replaceAll("\n", "\r\n"),
  "plain.yaml": faulty.trimEnd(),
  "utf16.yaml": Buffer.from(`\ufeff${faulty}`, "utf16le"),
};

commandTest("how a file was saved changes nothing", saved, (cli) => {
  const reports = Object.keys(saved).map((name) => cli.run(`check ${name}`).stdout.replace(name, ""));
  assert.equal(new Set(reports).size, 1);
  assert.match(reports[0], /--> :20:20/);
});

const skippedIn = (report) => report.skipped.map(({ file, reason }) => `${file} ${reason}`).sort();

const leftOut = {
  "elsewhere/deep/a.yaml": faulty,
  "repo/.gitignore": "env/\n*.local.yaml\n",
  "repo/rayward.yaml": "exclude: [vendor/, '*.old.yaml']",
  "repo/a.yaml": faulty,
  "repo/a.local.yaml": faulty,
  "repo/a.old.yaml": faulty,
  "repo/a.yaml.j2": faulty,
  "repo/env/other.yaml": other,
  "repo/env/prod/a.yaml": faulty,
  "repo/env/rayward.yaml": "unknown: setting",
  "repo/Chart.yaml": "name: other",
  "repo/kustomization.yaml": "kind: Component\npatches: [{path: patch.yaml}]",
  "repo/other.old.yaml": other,
  "repo/patch.yaml": patch,
  "repo/template.yaml": fixture("bad-helm-template"),
  "repo/values.yaml": values,
  "repo/vendor/ray/a.yaml": faulty,
};

commandTest("a Ray file that is skipped is named, with the reason", leftOut, (cli) => {
  const options = { cwd: "repo" };
  symlinkSync("../elsewhere", cli.path("repo/shared"));
  symlinkSync(".", cli.path("repo/loop"));
  symlinkSync("vendor", cli.path("repo/alias"));
  assert.deepEqual(skippedIn(cli.json("check", options)), [
    "a.local.yaml ignored",
    "a.old.yaml excluded",
    "a.yaml.j2 template",
    "env/prod/a.yaml ignored",
    "patch.yaml patch",
    "shared/deep/a.yaml linked",
    "template.yaml template",
    "values.yaml values",
    "vendor/ray/a.yaml excluded",
  ]);
  const { status, stdout } = cli.run("check", options);
  assert.equal(status, 1);
  assert.match(stdout, /^Not checked \(hidden by \.gitignore\): a\.local\.yaml, env\/prod\/a\.yaml\.$/m);
  assert.equal(stdout.match(/^Not checked/gm).length, 6);
  assert.doesNotMatch(stdout, /other\./);
  const named = cli.json("check . shared a.local.yaml a.yaml.j2", options);
  assert.equal(named.summary.errors, 4);
  assert.equal(named.skipped.length, 6);
});

const heaps = {
  ".gitignore": "data/\n.venv/\ntarget/\n",
  ".venv/pyvenv.cfg": "",
  ".venv/lib/example.yaml": faulty,
  "node_modules/a.yaml": faulty,
  "target/CACHEDIR.TAG": "",
  ...Object.fromEntries(Array.from({ length: 2000 }, (_, number) => [`data/a/${number}.csv`, ""])),
  ...Object.fromEntries(Array.from({ length: 7 }, (_, number) => [`data/z${number}.yaml`, faulty])),
};

commandTest("a hidden heap is not searched to its end, and the report says so", heaps, (cli) => {
  const { stdout } = cli.run("check --allow-empty");
  assert.match(stdout, /: data\/z0\.yaml, .*z4\.yaml and 2 more\.$/m);
  assert.match(stdout, /^Not fully searched for Ray files: \.venv, data, node_modules, target\.$/m);
  const { skipped, unsearched } = cli.json("check");
  assert.deepEqual([skipped.length, unsearched], [7, [".venv", "data", "node_modules", "target"]]);
});

const longName = `env/${"a".repeat(200)}.yaml`;
const forced = {
  ".gitignore": "env/\n*.local.yaml\n",
  "a.local.yaml": faulty,
  [longName]: other,
  "env/prod/tracked.yaml": faulty,
  "env/prod/untracked.yaml": faulty,
};

for (const [sort, init, index] of [
  ["the usual index", [], 2],
  ["a compressed index", [], 4],
  ["SHA-256", ["--object-format=sha256"], 2],
  ["its directory elsewhere", ["--separate-git-dir=store"], 2],
]) {
  commandTest(`.gitignore does not hide what git tracks, with ${sort}`, forced, (cli) => {
    const git = (...args) => assert.equal(run("git", args, { cwd: cli.folder }).status, 0);
    git("init", ...init);
    git("add", "--force", longName, "env/prod/tracked.yaml");
    git("update-index", `--index-version=${index}`);
    git("add", "--force", "--intent-to-add", "a.local.yaml");
    assert.deepEqual(cli.findings("."), faultsIn("a.local.yaml", "env/prod/tracked.yaml"));
    assert.deepEqual(skippedIn(cli.json("check")), ["env/prod/untracked.yaml ignored"]);
  });
}

const misspelt = {
  "anchored.yaml": "kind: &it RayCluser\nmetadata: {name: a}\n",
  "doubled.yaml": "kind: RayClluster\nmetadata: {name: b}\n",
  "spaced.yaml": "kind: Ray Job\nmetadata: {name: c}\n",
  "swapped.json": '{"kind":"RaySrevice","metadata":{"name":"d"}}',
  "vm.yaml": "auth: {ssh_user: ubuntu}\ndocker: {container_name: ray}\n",
  "other.yaml": "auth: {enabled: true}\ndocker: {host: worker}\n",
};

commandTest("a directory's files are not passed over for a slip in their one sign of Ray", misspelt, (cli) => {
  /** @type {{ file: string }[]} */
  const findings = JSON.parse(cli.run("check . --format json").stdout).findings;
  const files = [...new Set(findings.map(({ file }) => file))];
  assert.deepEqual(files, ["anchored.yaml", "doubled.yaml", "spaced.yaml", "swapped.json", "vm.yaml"]);
});
