// What `plan` reads: directories, and what the cluster holds.

import assert from "node:assert/strict";
import { commandTest, fixture } from "./support/command.js";

const cluster = (name) => `apiVersion: ray.io/v1
kind: RayCluster
metadata: {name: ${name}}
spec:
  headGroupSpec:
    template:
      spec:
        containers: [{name: ray, image: rayproject/ray, resources: {limits: {cpu: 2}}}]
`;
const node = (cpu) => `kind: Node\nmetadata: {name: node-a}\nstatus: {allocatable: {cpu: ${cpu}, pods: 110}}\n`;
const secret = "kind: Secret\nmetadata: {name: token}\n";

const files = {
  "apps/a.yaml": cluster("first"),
  "apps/deep/b.yaml": cluster("second"),
  "apps/secret.yaml": secret,
  "large.yaml": `${secret}---\n${node(4)}`,
  "small.yaml": node(3),
  "faulty.yaml": `${secret}---\n${node("lots")}`,
};

commandTest("a directory stands for its Ray files, each once", files, (cli) => {
  assert.deepEqual(Object.keys(cli.json("plan apps").sizes), ["first", "second"]);
  assert.deepEqual(Object.keys(cli.json("plan apps/deep/b.yaml apps apps/deep").sizes), ["second", "first"]);
});

commandTest("the Nodes of --cluster say what fits", files, (cli) => {
  assert.equal(cli.run("plan apps --cluster large.yaml --require-fit").status, 0);
  assert.equal(cli.run("plan apps --cluster small.yaml --require-fit").status, 1);
  assert.equal(cli.run("plan apps/a.yaml apps/deep --cluster - --require-fit", { input: node(4) }).status, 0);

  const { status, stderr } = cli.run("plan apps --cluster faulty.yaml");
  assert.equal(status, 1);
  assert.match(stderr, /invalid-nodes.*faulty\.yaml:6:/s);
});

commandTest("a flag that would do nothing is refused", { ...files, "pods.yaml": "items: []\n" }, (cli) => {
  for (const flags of ["--require-fit", "--require-fit --cluster apps/secret.yaml", "--pods pods.yaml"]) {
    const { status, stderr } = cli.run(`plan apps/a.yaml ${flags}`);
    assert.equal(status, 2, flags);
    assert.match(stderr, /needs --nodes/);
  }
  assert.equal(cli.run("plan apps --pods pods.yaml --cluster large.yaml").status, 0);
});

const config = "cluster: large.yaml\noverrides: [{paths: [apps/deep], cluster: small.yaml}]\n";

commandTest("rayward.yaml names the one cluster of a plan", { ...files, "rayward.yaml": config }, (cli) => {
  assert.equal(cli.json("plan apps/a.yaml").nodes["node-a"].allocatable.cpu, "4");
  const { status, stderr } = cli.run("plan apps");
  assert.equal(status, 2);
  assert.match(stderr, /differ in their `cluster`/);
});

const priced = {
  ...files,
  "apps/rayward.yaml": "prices: ../costs/list.yaml\n",
  "costs/list.yaml": "currency: EUR\nperHour: {cpu: 0.5}\n",
  "costs/other.yaml": "perHour: {memory: 1}\n",
  "costs/faulty.yaml": "perHour: {cpu: free}\n",
  "old/a.yaml": cluster("first").replace("cpu: 2", "cpu: 1"),
};

commandTest("the price list comes from the flag, or else from rayward.yaml", priced, (cli) => {
  assert.deepEqual(cli.json("plan apps").fleet.total.cost, { min: 2, desired: 2, max: 2, unpriced: [] });
  assert.match(cli.run("plan apps --prices costs/other.yaml").stdout, /0\.00 \+ cpu/);
  assert.equal(cli.json("plan old").fleet.total.cost, undefined);
  assert.equal(cli.run("plan apps --prices costs/faulty.yaml").status, 1);
});

commandTest("diff gives the change in cost in every format", priced, (cli) => {
  const { cost } = cli.json("diff old apps");
  assert.deepEqual([cost.currency, cost.old.max, cost.new.max], ["EUR", 0.5, 2]);
  assert.deepEqual(
    cost.resources.map((resource) => resource.object),
    ["RayCluster/first", "RayCluster/second"],
  );
  for (const format of ["human", "markdown"]) {
    assert.match(cli.run(`diff old apps --format ${format}`).stdout, /0\.50 to 2\.00 \(\+1\.50\)/);
  }
  assert.match(cli.run("diff old apps --prices costs/other.yaml").stdout, /no price for `cpu`/);
  assert.equal(cli.run("diff old apps --prices costs/faulty.yaml").status, 2);
});

const dump = [cluster("a"), cluster("b"), cluster("c"), node(4)].join("---\n");

commandTest("a dump can be both the workloads and what the cluster holds", { "dump.yaml": dump }, (cli) => {
  const { stdout } = cli.run("plan dump.yaml --cluster dump.yaml");
  assert.match(stdout, /^3 workloads: 1 in trouble\n.*\n {2}c +default +1, the head too/);
});

const limited = {
  "team/cluster.yaml": fixture("sound-cluster"),
  "team/quota.yaml": "apiVersion: v1\nkind: ResourceQuota\nmetadata: {name: team}\nspec: {hard: {pods: 1}}\n",
};

commandTest("a quota in a file of its own counts, in a directory or named", limited, (cli) => {
  for (const paths of ["team", "team/quota.yaml team/cluster.yaml"]) {
    assert.equal(cli.json(`plan ${paths}`).quotas.sound.headgroup.created, 1, paths);
    assert.equal(cli.run(`plan ${paths} --require-fit`).status, 1, paths);
  }
  assert.match(cli.run("plan team/quota.yaml").stderr, /holds no Ray resource/);
});
