// What the command prints for a person, and its exit status.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { text } from "node:stream/consumers";
import { run } from "./support/cli.js";
import { commandTest, fixture } from "./support/command.js";
import { version } from "./support/package.js";

const ESCAPE = "\u001b";
const files = { "a.yaml": fixture("replica-bounds"), "gang.yaml": fixture("sound-gang") };

commandTest("check shows the lines, the help, the fix and what it assumed", files, (cli) => {
  const { status, stdout, stderr } = cli.run("check a.yaml --kuberay 1.7");
  assert.deepEqual([status, stderr], [1, ""]);
  assert.match(stdout, /^error\[min-above-max\]: .*\n +--> a\.yaml:20:20\n/);
  assert.match(stdout, /20 \| {7}minReplicas: 5 .*\n {3}\| {20}\^\n21 \| {7}maxReplicas: 2\n {3}\| {20}- the maximum/);
  assert.match(stdout, /= help: .*\n.*= unsafe fix: /);
  assert.match(stdout, /Checked 1 object in 1 file: 1 error\.\n.*\n`rayward explain min-above-max` says more/);
  assert.match(stdout, /\nAssumed KubeRay 1\.7 with no batch scheduler\.\n$/);
  assert.match(cli.run("check gang.yaml").stdout, /no problems\.\nAssumed .* yunikorn \(inferred from labels\)\.\n$/);
});

const fillers = Array.from({ length: 250 }, (_, index) => [`more/${index}.yaml`, "a: 1\n"]);

commandTest(
  "among many files, whose texts are not kept, one gets the same lines and the same count of repairs",
  { "a.yaml": fixture("replica-bounds"), ...Object.fromEntries(fillers) },
  (cli) => {
    const withoutCounts = (/** @type {string} */ path) => cli.run(`check ${path}`).stdout.replace(/^Checked .*/m, "");
    assert.match(withoutCounts("."), /20 \| {7}minReplicas: 5 .*repairs 1,/s);
    assert.equal(withoutCounts(".").replace(/^Skipped .*\n/m, ""), withoutCounts("a.yaml"));
  },
);

commandTest("warnings fail only on request", { "a.yaml": fixture("duplicate-key") }, (cli) => {
  assert.equal(cli.run("check a.yaml").status, 0);
  assert.equal(cli.run("check a.yaml --fail-on warning").status, 1);
});

commandTest("colour follows the environment", files, (cli) => {
  /** @param {Record<string, string>} env */
  const isColoured = (env) => cli.run("check a.yaml", { env }).stdout.includes(ESCAPE);
  assert.equal(isColoured({}), false);
  assert.equal(isColoured({ CLICOLOR_FORCE: "1" }), true);
  assert.equal(isColoured({ CLICOLOR_FORCE: "1", NO_COLOR: "1" }), false);
});

commandTest("a manifest cannot steer the terminal", {}, (cli) => {
  const input = fixture("sound-gang").replace("example.com/zone: west", String.raw`zone: "\e[2J\x9b" # ${"\u202e"}`);
  for (const command of ["check -", "render -"]) {
    const { status, stdout, stderr } = cli.run(command, { input });
    assert.equal(status, 1);
    assert.deepEqual(
      [ESCAPE, "\u009b", "\u202e"].filter((each) => (stdout + stderr).includes(each)),
      [],
    );
  }
});

commandTest("a finding on a very long line names its place without the line", {}, (cli) => {
  const input = JSON.stringify({ apiVersion: "ray.io/v1", kind: "RayCluster", metadata: { name: "a" }, spec: 1 });
  const { stdout } = cli.run("check -", { input: " ".repeat(50_000) + input });
  assert.match(stdout, /--> <stdin>:1:500\d\d\n/);
  assert.ok(stdout.length < 1000);
});

commandTest("render sums up each group and the gang", files, (cli) => {
  const { status, stdout } = cli.run("render gang.yaml --namespace ml");
  assert.equal(status, 0);
  assert.match(stdout, /^RayCluster\/gang in namespace ml\n/);
  assert.match(stdout, /\nEvery pod\n {2}labels [^:]* ray\.io\/cluster=gang\n/);
  assert.match(stdout, /workers: 2 pods\n {2}labels .*example\.com\/zone=west.*command +ray start /s);
  assert.match(stdout, /NAME +MIN MEMBERS +EACH RESERVES\n +headgroup +1 +cpu=2 memory=8Gi\n +workers +2 +cpu=4 /);
});

commandTest("render folds a command into one that bash reads the same", {}, (cli) => {
  const params = `rayStartParams: {temp-dir: "'/${"long".repeat(20)}  --name'"}\n    template:`;
  const input = fixture("sound-cluster").replace("template:", params);
  const [, folded] = /command +(ray start.*?[^\\])\n/s.exec(cli.run("render -", { input }).stdout) ?? [];
  const [head] = cli
    .json("render -", { input })
    .items.filter((/** @type {{ kind: string }} */ { kind }) => kind === "Pod");
  const words = (/** @type {string} */ line) => run("bash", ["-c", `printf '%s\\n' ${line}`]).stdout;
  assert.match(folded, /\\\n/);
  assert.equal(words(folded), words(head.spec.containers[0].args[0].split(";").at(-1)));
});

commandTest("render gives one Pod per group, or all of them", files, (cli) => {
  /** @param {string} args */
  const pods = (args) => cli.run(`render gang.yaml --format yaml${args}`).stdout.match(/^kind: Pod$/gm)?.length;
  assert.deepEqual([pods(""), pods(" --all")], [2, 3]);
});

commandTest("render prints what it can of a faulty manifest, and its errors apart", files, (cli) => {
  const { status, stdout, stderr } = cli.run("render a.yaml --format json");
  assert.equal(status, 1);
  assert.ok(JSON.parse(stdout).items.length > 0);
  assert.match(stderr, /^error\[min-above-max\]/);
});

const huge = fixture("sound-cluster").replace(/eplicas: \d/g, "eplicas: 2147483647");
commandTest("billions of Pods stream until the reader leaves", { "huge.yaml": huge }, async (cli) => {
  const child = spawn(cli.program, ["render", "--all", "--format", "json", cli.path("huge.yaml")]);
  const [exit, stderr] = [once(child, "exit"), text(child.stderr)];
  await once(child.stdout, "data");
  child.stdout.destroy();
  assert.deepEqual([await exit, await stderr], [[0, null], ""]);
});

commandTest("a closed pipe does not hide a failure", files, async (cli) => {
  const child = spawn(cli.program, ["check", "-"]);
  const [exit, stderr] = [once(child, "exit"), text(child.stderr)];
  child.stdout.destroy();
  child.stdin.end(files["a.yaml"]);
  assert.deepEqual([await exit, await stderr], [[1, null], ""]);
});

commandTest("explain describes a rule, lists them, and suggests a name", {}, (cli) => {
  assert.match(cli.run("explain min-above-max").stdout, /^min-above-max\n.*Wrong.*\n {4}minReplicas: 5.*Right/s);
  assert.match(cli.run("explain").stdout, /^min-above-max +operator +error +A worker group/m);
  const { status, stderr } = cli.run("explain min-abve-max");
  assert.deepEqual([status, stderr], [2, "error: unknown rule `min-abve-max`; did you mean `min-above-max`?\n"]);
});

commandTest("help, version and bad usage", {}, (cli) => {
  assert.match(cli.run("--help").stdout, /Examples:\n {2}rayward check/);
  assert.equal(cli.run("--version").stdout, `rayward ${version}\n`);
  const overview = cli.run("--help").stdout;
  for (const command of ["check", "render", "plan", "init", "diff", "explain", "lsp", "completions"]) {
    const help = cli.run(`${command} --help`).stdout;
    assert.match(help, new RegExp(`Examples:\\n.*rayward ${command}`));
    assert.equal(help.split("\n")[0], overview.match(new RegExp(`^ {2}${command} +(.*)`, "m"))?.[1]);
  }
  assert.match(cli.run(".").stderr, /tip: to check it, run `rayward check \.`/);
  for (const args of [[], ["check", "--format", "xml"], ["check", "--fix", "--diff"], ["render"]]) {
    const { status, stdout, stderr } = cli.run(args);
    assert.deepEqual([status, stdout, stderr.length > 0], [2, "", true]);
  }
});

commandTest("bash completes flags, their values and the names of rules", {}, (cli) => {
  const script = cli.run("completions bash").stdout;
  /** @param {string} line */
  const completed = (line) => {
    const call = 'COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1)); _rayward $1 $last $before; echo $COMPREPLY';
    const [last, before] = line.split(" ").reverse();
    const env = { PATH: process.env.PATH, last, before };
    return run("bash", ["-s", ...line.split(" ")], { input: script + call, env }).stdout.trim();
  };
  const lines = ["rayward check --unsafe", "rayward check --scheduler yu", "rayward explain min-above-m"];
  assert.deepEqual(lines.map(completed), ["--unsafe-fixes", "yunikorn", "min-above-max"]);
});
