// What fails a run, and how much of the report is printed.

import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { commandTest, fixture } from "./support/command.js";

const graded = (severity) => `rules: {duplicate-key: ${severity}}\n`;
const twice = fixture("duplicate-key");
const bounds = fixture("replica-bounds");

commandTest(
  "the terminal counts infos, and a flag lists them",
  { "a.yaml": twice, "rayward.yaml": graded("info") },
  (cli) => {
    const usual = cli.run("check").stdout;
    assert.match(usual, /^Checked 1 object in 1 file: 1 info\.\n`--infos` lists the infos\.\n/);
    assert.match(cli.run("check --infos").stdout, /^info\[duplicate-key\]/);
    assert.deepEqual(cli.findings("."), ["a.yaml info duplicate-key"]);
  },
);

commandTest(
  "concise gives a line for each finding, and quiet only what fails",
  { "a.yaml": twice, "b.yaml": bounds },
  (cli) => {
    const lines = cli.run("check --format concise").stdout.split("\n");
    assert.match(lines[0], /^a\.yaml:\d+:\d+: warning\[duplicate-key\]: \S/);
    assert.match(lines[1], /^b\.yaml:\d+:\d+: error\[min-above-max\]: \S/);
    assert.match(lines[2], /^Checked 2 objects/);
    assert.equal(cli.run("check --format concise --quiet").stdout, `${lines[1]}\n`);
    assert.equal(cli.run("check --format concise -q --fail-on warning").stdout, `${lines[0]}\n${lines[1]}\n`);
    assert.deepEqual(cli.run("check a.yaml --quiet"), { status: 0, stdout: "", stderr: "" });
  },
);

commandTest(
  "failOn holds for the files of its rayward.yaml, and the flag wins",
  { "prod/a.yaml": twice, "prod/rayward.yaml": "failOn: warning\n", "dev/a.yaml": twice },
  (cli) => {
    const statuses = ["check", "check dev", "check prod/a.yaml", "check --fail-on error"].map(
      (it) => cli.run(it).status,
    );
    assert.deepEqual(statuses, [1, 0, 1, 0]);
    writeFileSync(cli.path("prod/rayward.yaml"), "failOn: warnings\n");
    assert.match(cli.run("check").stderr, /failOn.*warning/);
  },
);

commandTest(
  "each rayward.yaml names the baseline of its own files",
  {
    "a.yaml": bounds,
    "rayward.yaml": "baseline: known.json\n",
    "team/b.yaml": bounds,
    "team/rayward.yaml": "baseline: known.json\n",
  },
  (cli) => {
    assert.match(cli.run("check").stderr, /names a baseline, which `--update-baseline` writes/);
    assert.equal(cli.run("check --update-baseline").status, 0);
    const files = (name) => JSON.parse(cli.read(name)).findings.map(({ file }) => file);
    assert.deepEqual([files("known.json"), files("team/known.json")], [["a.yaml"], ["b.yaml"]]);
    assert.equal(cli.run("check b.yaml", { cwd: "team" }).status, 0);
    assert.equal(cli.findings("--no-baseline").length, 2);
    writeFileSync(cli.path("team/c.yaml"), bounds.replace(/name: .*/, "name: other"));
    assert.deepEqual(cli.findings("."), ["team/c.yaml error min-above-max"]);
  },
);

commandTest("--update-baseline needs a file to write", { "a.yaml": bounds }, (cli) => {
  const { status, stderr } = cli.run("check --update-baseline");
  assert.equal(status, 2);
  assert.match(stderr, /needs `--baseline FILE`, or `baseline:` in rayward\.yaml/);
});

commandTest("a fingerprint outlives a new group in front of its own", { "a.yaml": bounds }, (cli) => {
  const fingerprints = () => JSON.parse(cli.run("check --format gitlab").stdout).map((it) => it.fingerprint);
  const before = fingerprints();
  const [, indent] = bounds.match(/workerGroupSpecs:\n( *)- /);
  const group = "{groupName: first, replicas: 1, template: {spec: {containers: [{name: ray, image: ray}]}}}";
  writeFileSync(cli.path("a.yaml"), bounds.replace("workerGroupSpecs:\n", `$&${indent}- ${group}\n`));
  assert.equal(before.length, 1);
  assert.ok(fingerprints().includes(before[0]));
});
