// --baseline and --update-baseline.

import assert from "node:assert/strict";
import { cpSync, mkdirSync, readFileSync, renameSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { commandTest, fixture } from "./support/command.js";

const faulty = fixture("replica-bounds");
const sound = fixture("sound-cluster");
const UPDATE = "check --baseline known.json --update-baseline";

const inNamespace = (namespace) => faulty.replace("metadata:", `$&\n  namespace: ${namespace}`);
const frozen = (version) => readFileSync(new URL(`../fixtures/baseline-v${version}.json`, import.meta.url), "utf8");
/** The file of each finding that the baseline lets through. */
const reported = (cli, args = ".", options = {}) =>
  cli.findings(`--baseline known.json ${args}`, options).map((finding) => finding.split(" ")[0]);
const recordedFiles = (cli) => JSON.parse(cli.read("known.json")).findings.map((entry) => entry.file);

const old = { "a.yaml": faulty, "b.yaml": fixture("group-labels"), "c.yaml": fixture("bad-spec-type") };

commandTest(
  "a baseline of version 1 hides what it hid, until it is updated",
  { ...old, "known.json": frozen(1) },
  (cli) => {
    const { status, stdout, stderr } = cli.run("check --baseline known.json");
    assert.equal(status, 0);
    assert.match(stdout, /The baseline hides 4 findings\./);
    assert.match(stderr, /has version 1.*`--update-baseline` writes version 2/);
    assert.deepEqual(reported(cli, "-", { input: inNamespace("other") }), []);
    assert.match(cli.run(`${UPDATE} a.yaml`).stderr, /dropping 3 findings of version 1/);
    assert.deepEqual(reported(cli, "a.yaml -", { input: inNamespace("other") }), ["<stdin>"]);
  },
);

const sampled = {
  ...old,
  "team/a.yaml": inNamespace("ml"),
  "team/large.yaml": sound,
  "team/rayward.yaml": "overrides: [{paths: [large.yaml], limits: {maxPods: 2}}]",
};

commandTest("a baseline of version 2 is read and written as it was frozen", sampled, (cli) => {
  writeFileSync(cli.path("known.json"), frozen(2));
  const { status, stdout, stderr } = cli.run("check --baseline known.json . -", { input: faulty });
  assert.deepEqual([status, stderr], [0, ""]);
  assert.match(stdout, /The baseline hides 7 findings\./);
  rmSync(cli.path("known.json"));
  cli.run(`${UPDATE} . -`, { input: faulty });
  assert.equal(cli.read("known.json"), frozen(2));
});

commandTest("an entry survives edits, but covers no other group or namespace", { "a.yaml": faulty }, (cli) => {
  cli.run(UPDATE);
  for (const [text, expected] of [
    [`# A new first line\nkind: ConfigMap\n---\n${faulty}`, []],
    [inNamespace("default"), []],
    [inNamespace("other"), ["a.yaml"]],
    [faulty.replace("groupName: workers", "groupName: others"), ["a.yaml"]],
    [`${faulty}---\n${faulty}`, ["a.yaml"]],
  ]) {
    writeFileSync(cli.path("a.yaml"), text);
    assert.deepEqual(reported(cli, "--rule duplicate-workload=off"), expected, text);
  }
});

commandTest(
  "an entry hides nothing graver or larger than it recorded",
  { "a.yaml": faulty, "b.yaml": sound },
  (cli) => {
    cli.run(`${UPDATE} a.yaml --rule min-above-max=warning`);
    assert.deepEqual(reported(cli, "a.yaml --rule min-above-max=info"), []);
    assert.deepEqual(reported(cli, "a.yaml"), ["a.yaml"]);
    const withWorkers = (number) =>
      writeFileSync(cli.path("b.yaml"), sound.replace(/(replicas|maxReplicas): \d+/g, `$1: ${number}`));
    withWorkers(6);
    cli.run(`${UPDATE} b.yaml --limit maxPods=2`);
    withWorkers(5);
    assert.deepEqual(reported(cli, "b.yaml --limit maxPods=2"), []);
    withWorkers(7);
    assert.deepEqual(reported(cli, "b.yaml --limit maxPods=2"), ["b.yaml"]);
  },
);

commandTest("a copy is new, and a move is not", { "staging/c.yaml": faulty }, (cli) => {
  cli.run(UPDATE);
  cpSync(cli.path("staging"), cli.path("prod"), { recursive: true });
  assert.deepEqual(reported(cli), ["prod/c.yaml"]);
  assert.deepEqual(reported(cli, "prod"), ["prod/c.yaml"]);
  // The object may still be in a file that is mended, or broken.
  for (const text of [faulty.replace("maxReplicas: 2", "maxReplicas: 5"), `${faulty}\t[`]) {
    writeFileSync(cli.path("staging/c.yaml"), text);
    assert.deepEqual(reported(cli, "prod"), ["prod/c.yaml"]);
  }
  for (const text of [sound, "kind: ConfigMap\n", ""]) {
    writeFileSync(cli.path("staging/c.yaml"), text);
    assert.deepEqual(reported(cli, "prod"), []);
  }
  rmSync(cli.path("staging/c.yaml"));
  mkdirSync(cli.path("z"));
  cpSync(cli.path("prod"), cli.path("z/staging"), { recursive: true });
  assert.deepEqual(reported(cli), ["prod/c.yaml"]);
});

const twins = { "old/a/c.yaml": faulty, "old/b/c.yaml": faulty.replace("groupName: workers", "groupName: others") };

commandTest("twins that move together keep their own entries", twins, (cli) => {
  cli.run(UPDATE);
  renameSync(cli.path("old"), cli.path("new"));
  assert.deepEqual(reported(cli), []);
  writeFileSync(cli.path("new/b/c.yaml"), faulty);
  assert.deepEqual(reported(cli, "new/b"), ["new/b/c.yaml"]);
  writeFileSync(cli.path("new/b/c.yaml"), twins["old/b/c.yaml"]);
  renameSync(cli.path("new/a"), cli.path("new/y"));
  renameSync(cli.path("new/b"), cli.path("new/x"));
  assert.deepEqual(reported(cli), []);
});

commandTest(
  "an object without a name is followed by the name of its file",
  { "a/c.yaml": readFileSync(new URL("../../examples/subnet-id.yaml", import.meta.url)) },
  (cli) => {
    cli.run(UPDATE);
    renameSync(cli.path("a"), cli.path("b"));
    assert.deepEqual(reported(cli), []);
    renameSync(cli.path("b/c.yaml"), cli.path("b/d.yaml"));
    assert.deepEqual(reported(cli), ["b/d.yaml"]);
  },
);

commandTest("neither the directory nor the spelling of a path matters", { "a/c.yaml": faulty, "ci/x": "" }, (cli) => {
  symlinkSync("a", cli.path("link"));
  for (const [cwd, baseline, path] of [
    [".", "ci/known.json", "./a//c.yaml"],
    ["a", "../ci/known.json", "."],
    ["ci", "known.json", "../link/../a"],
    ["ci", cli.path("ci/known.json"), cli.path("link/c.yaml")],
  ]) {
    assert.equal(cli.run(["check", "--baseline", baseline, "--update-baseline", path], { cwd }).status, 0);
    assert.deepEqual(
      JSON.parse(cli.read("ci/known.json")).findings.map((entry) => entry.file),
      ["../a/c.yaml"],
    );
  }
});

commandTest("standard input is a place of its own", { "a.yaml": faulty }, (cli) => {
  cli.run(`${UPDATE} - -n staging`, { input: faulty });
  assert.deepEqual(reported(cli, "- -n staging", { input: faulty }), []);
  assert.deepEqual(reported(cli, "- -n prod", { input: faulty }), ["<stdin>"]);
  assert.deepEqual(reported(cli, "a.yaml -n staging"), ["a.yaml"]);
  cli.run(UPDATE);
  assert.deepEqual(recordedFiles(cli), ["<stdin>", "a.yaml"]);
  assert.deepEqual(reported(cli, "-", { input: faulty }), ["<stdin>"]);
});

const teams = { "a/c.yaml": inNamespace("a"), "ab/c.yaml": inNamespace("b"), "c/c.yaml": inNamespace("c") };

commandTest("an update changes only the entries of its paths", teams, (cli) => {
  cli.run(UPDATE);
  writeFileSync(cli.path("a/c.yaml"), sound);
  cli.run(`${UPDATE} a`);
  assert.deepEqual(recordedFiles(cli), ["ab/c.yaml", "c/c.yaml"]);
  renameSync(cli.path("c"), cli.path("d"));
  cli.run(`${UPDATE} d`);
  assert.deepEqual(recordedFiles(cli), ["ab/c.yaml", "d/c.yaml"]);
  rmSync(cli.path("ab"), { recursive: true });
  cli.run(UPDATE);
  assert.deepEqual(recordedFiles(cli), ["d/c.yaml"]);
});

commandTest("an update overwrites only a baseline, and only after a whole run", { "a.yaml": faulty }, (cli) => {
  const report = cli.run("check --format json").stdout;
  for (const text of [faulty, report, '{"version": 1}', '{"version": "1.0.0"}', '{"version": 3, "findings": []}']) {
    writeFileSync(cli.path("known.json"), text);
    const { status, stderr } = cli.run(`${UPDATE} a.yaml`);
    assert.deepEqual([status, cli.read("known.json")], [2, text]);
    assert.match(stderr, /will not overwrite known\.json/);
  }
  assert.match(cli.run("check --baseline known.json").stderr, /version 3, and this rayward reads versions 1 to 2/);
  writeFileSync(cli.path("known.json"), "");
  assert.deepEqual([cli.run(`${UPDATE} a.yaml missing.yaml`).status, cli.read("known.json")], [2, ""]);
  assert.deepEqual([cli.run(`${UPDATE} a.yaml`).status, recordedFiles(cli)], [0, ["a.yaml"]]);
});

const known = sound.replace("maxReplicas", "maxReplica");

commandTest("--fix and --diff leave known findings alone", { "a.yaml": known }, (cli) => {
  cli.run(UPDATE);
  assert.equal(cli.run("check --baseline known.json --diff").stdout, "");
  // The new fault has the rule and the group of the known one, and comes before it.
  writeFileSync(cli.path("a.yaml"), known.replace("minReplicas", "minReplica"));
  assert.deepEqual(cli.run("check --baseline known.json --diff").stdout.match(/^\+ +\w+/gm), ["+      minReplicas"]);
  const { status, stdout } = cli.run("check --baseline known.json --fix");
  assert.deepEqual([status, cli.read("a.yaml")], [0, known]);
  assert.match(stdout, /Made 1 repair\.\nThe baseline hides 1 finding\./);
  cli.run("check --fix");
  assert.equal(cli.read("a.yaml"), sound);
});

const nested = { "a.yaml": sound.replace(/( +)- groupName: .*\n/, "$&$1  headGroupSpec: {a: b}\n") };

commandTest("a finding is known by the innermost group that it is in", nested, (cli) => {
  const misplaced = cli.json("check").findings.find(({ path }) => path.endsWith("[0].headGroupSpec"));
  assert.equal(misplaced.group, "headgroup");
});
