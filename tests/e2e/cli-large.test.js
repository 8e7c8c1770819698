// Files above 4 MiB are read in batches, and give what they would give whole.

import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { list, manifestOfJob, node, OBJECTS_OF_RUN, pod, rayJob, running } from "../bench/sizes/dumps.js";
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

/** The jobs come last, so that no Pod's owner is known when it is read. */
const live = (format) => dump(format, 4 * OBJECTS_OF_RUN, (number) => running(4 * OBJECTS_OF_RUN - 1 - number));
const edited = manifestOfJob(1);
delete edited.spec.runtimeEnvYAML;
const edit = {
  "live.yaml": live("yaml"),
  "live.json": live("json"),
  "new/a.json": JSON.stringify(edited),
  "new/b.json": JSON.stringify(manifestOfJob(2)),
  "broken.yaml": "kind: RayJob\napiVersion: ray.io/v1\nspec: [\n",
  "prices.yaml": "currency: USD\nperHour: {cpu: 0.04}\n",
};

commandTest("diff gives the same answer against a large dump as against a small one", edit, (cli) => {
  const commands = [
    "diff live.yaml new",
    "diff live.json new",
    "diff live.yaml broken.yaml",
    "diff live.yaml new --prices prices.yaml",
  ];
  const answers = () => [
    ...commands.map((command) => cli.json(command)),
    cli.json("diff - new", { input: cli.read("live.yaml") }),
  ];
  const whole = answers();
  for (const name of ["live.yaml", "live.json"]) writeFileSync(cli.path(name), large(edit[name]));
  assert.deepEqual(answers(), whole);

  const [{ changes }, , broken, priced] = whole;
  const fates = changes.map(({ object, groups }) => [object, groups.gpu.kept, groups.gpu.deleted]);
  assert.deepEqual(fates, [
    ["RayJob/train-1", 29, 0],
    ["RayJob/train-2", 29, 0],
    ["RayJob/train-3", 0, 29],
    ["RayJob/train-0", 0, 29],
  ]);
  assert.deepEqual([changes[0].causes[0].side, changes[0].causes[0].path], ["old", "items[95].spec.runtimeEnvYAML"]);
  assert.ok(broken.changes.every(({ effect }) => effect !== "deleted"));
  assert.equal(priced.cost.resources.length, 2);
});

/** A cluster and a job that need the same Service. The one starts before line 1000, and the other after. */
function namesakes(metadata) {
  const job = manifestOfJob(0);
  Object.assign(job.metadata, metadata);
  const cluster = { ...job, kind: "RayCluster", spec: job.spec.rayClusterSpec };
  const filler = { apiVersion: "v1", kind: "ConfigMap", metadata };
  return `${"\n".repeat(980)}${dump("yaml", 3, (number) => [filler, cluster, job][number])}`;
}
const pair = { "new.yaml": namesakes({}), "live.yaml": large(namesakes({ resourceVersion: "1" })) };

commandTest("a warning about two resources of a large dump is not new", pair, (cli) => {
  assert.match(cli.run("check new.yaml").stdout, /service-name-taken/);
  const brought = cli.json("diff live.yaml new.yaml").changes.map(({ findings }) => findings);
  assert.deepEqual(brought, [[], []]);
});

commandTest("diff takes a dump past the limits of one text, and names a fault in it", edit, (cli) => {
  const filler = `---\nkind: Event\nmessage: ${"x".repeat(1 << 20)}\n`.repeat(33);
  const [first, rest] = [dump("yaml", 1, node), edit["live.yaml"]];
  const input = `${first}${filler}---\n${rest}`;
  assert.match(cli.run("diff - new", { input }).stdout, /^Compared 4 Ray resources/m);

  const { status, stderr } = cli.run("diff - new", { input: `${large(rest)}---\na: [\n` });
  assert.equal(status, 2);
  assert.match(stderr, new RegExp(`<stdin>:${large(rest).split("\n").length + 1}:`));
});

const operator = `apiVersion: apps/v1
kind: Deployment
metadata: {name: kuberay-operator}
spec: {template: {spec: {containers: [{name: kuberay-operator, image: quay.io/kuberay/operator:v1.5.1}]}}}
`;

commandTest("init finds the operator and the newest Node anywhere in a large dump", {}, (cli) => {
  const filler = `---\nkind: ConfigMap\ndata: {a: ${"x".repeat(1 << 20)}}\n`.repeat(33);
  const nodes = dump("yaml", 100, node);
  const input = `${nodes.replaceAll("v1.34.1", "v1.33.0")}${filler}---\n${operator}---\n${dump("yaml", 1, node)}`;
  const lineOf = (words) => input.split(words)[0].split("\n").length;
  const { stdout } = cli.run("init -", { input });
  assert.match(stdout, new RegExp(`1\\.5\\.1.*<stdin>:${lineOf("operator:v1.5.1")}\\b`));
  assert.match(stdout, new RegExp(`1\\.34.*<stdin>:${lineOf("v1.34.1")}\\b`));
});
