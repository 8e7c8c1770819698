// Files above 4 MiB are read in batches, and give what they would give whole.

import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { list, node, pod, rayJob } from "../bench/sizes/dumps.js";
import { commandTest, fixture } from "./support/command.js";

/** Makes a few objects fill several batches, and a text pass the size at no cost to the parser. */
const padded = (object) => ({ ...object, metadata: { ...object.metadata, annotations: { a: "x".repeat(20_000) } } });
const large = (text) => `${text}---\n#${" ".repeat(4 << 20)}\n`;
const dump = (format, count, item) => [...list(format, count, item)].join("");

function job(number) {
  const object = padded(rayJob(number));
  if (number === 17) object.spec.rayClusterSpec.workerGroupSpecs[0].minReplicas = 9;
  if (number === 29) Object.assign(object.metadata, { name: "train-2", namespace: "team-2" });
  return object;
}

const brief = ({ findings, summary }) => ({
  checked: summary.checked,
  findings: findings.map(({ rule, document, path, line, column, related }) => ({
    ...{ rule, document, path, line, column },
    related: related.map(({ path, line }) => ({ path, line })),
  })),
});

const jobs = { "a.yaml": dump("yaml", 30, job), "a.json": dump("json", 30, job) };

commandTest("a large dump has its findings at their lines, from a file and from a pipe", jobs, (cli) => {
  for (const [name, text] of Object.entries(jobs)) {
    const whole = brief(cli.json(`check ${name}`));
    writeFileSync(cli.path(name), large(text));
    const inBatches = brief(
      name === "a.yaml" ? cli.json(`check ${name}`) : cli.json("check -", { input: large(text) }),
    );
    assert.deepEqual(inBatches, whole);
    const paths = inBatches.findings.map(({ path }) => path);
    assert.ok(paths.includes("items[17].spec.rayClusterSpec.workerGroupSpecs[0].minReplicas"), name);
    assert.ok(paths.includes("items[29].metadata.name"), name);
  }
  assert.match(cli.run("check a.yaml").stdout, /\d+ \| +minReplicas: 9\n/);

  const { stdout, stderr } = cli.run("plan a.yaml --format json");
  assert.match(JSON.parse(stdout).notes.join(), /leaves out 30 RayJobs/);
  const line = jobs["a.yaml"].split("minReplicas: 9")[0].split("\n").length;
  assert.match(stderr, new RegExp(`a.yaml:${line}:`));
});

const pods = (from, count, shape) => dump("yaml", count, (number) => shape(pod(from + number, 2)));
const cluster = {
  "a.yaml": fixture("sound-cluster"),
  "nodes.yaml": dump("yaml", 2, node),
  "small.yaml": pods(0, 30, (it) => it),
  "large.yaml": large(pods(0, 30, padded)),
  "first.yaml": pods(0, 20, (it) => it),
  "second.yaml": pods(10, 20, (it) => it),
};

commandTest("a plan is the same on a large dump, and on several that overlap", cluster, (cli) => {
  const used = (flags) => cli.json(`plan a.yaml --nodes nodes.yaml ${flags}`).nodes;
  const expected = used("--pods small.yaml");
  assert.notDeepEqual(expected, used("--at desired"));
  for (const flags of ["--pods large.yaml", "--cluster large.yaml", "--pods first.yaml --pods second.yaml"]) {
    assert.deepEqual(used(flags), expected, flags);
  }
  const { status, stderr } = cli.run("plan a.yaml --nodes large.yaml");
  assert.equal(status, 1);
  assert.match(stderr, /not a Node/);

  const broken = `${cluster["large.yaml"]}---\na: [\n`;
  const line = cluster["large.yaml"].split("\n").length + 1;
  assert.match(cli.run("check a.yaml --cluster -", { input: broken }).stderr, new RegExp(`<stdin>:${line}:`));
});
