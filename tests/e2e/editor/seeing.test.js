// What the tabs show of a manifest, and the links between them and the text.

import assert from "node:assert/strict";
import { read } from "../support/browser.js";
import { scenario } from "../support/editor-suite.js";

const labelled = { fragment: "#example=group-labels" };

scenario("draws each group as a card, with Kubernetes labels beside Ray labels", labelled, async (editor) => {
  const card = editor.panel.getByRole("article", { name: "spot" });
  const chips = (name) => editor.texts(".chip", card.getByRole("group", { name }));
  assert.deepEqual(await editor.texts(".totals > span"), ["4 pods", "14 cpu", "56Gi memory"]);
  assert.deepEqual(await editor.texts(".count, .bound, .request", card), [
    "3 pods",
    "min 1",
    "max 10",
    "4 cpu",
    "16Gi memory",
  ]);
  assert.deepEqual(await chips("Ray labels"), ["ray.io/market-type spot", "ray.io/availability-zone us-west-2a"]);
  assert.deepEqual(await chips("Ray resources"), ["CPU 4", "decoder 2"]);
  assert.ok((await chips("Kubernetes labels")).includes("cost-centre video"));

  await card.getByRole("button", { name: /from KubeRay/ }).click();
  const rows = (name) => editor.texts(".row", editor.panel.getByRole("region", { name }));
  assert.ok((await rows("Labels")).includes("ray.io/group spot"));
  assert.ok((await rows("Annotations")).includes("example.com/owner media-team"));
});

scenario("totals the task groups", { fragment: "#example=rayjob" }, async (editor) => {
  await editor.tab("Task groups");
  assert.deepEqual(await editor.texts("tr", editor.panel), [
    "Task group Members cpu memory",
    "headgroup 1 2 8Gi",
    "trainers 4 8 32Gi",
    "submittergroup 1 500m 200Mi",
    "Whole gang 6 34.5 136.195Gi",
  ]);
});

scenario("shows the ray start line flag by flag, and copies it", labelled, async (editor) => {
  await editor.tab("ray start");
  await editor.button("spot").click();
  const flags = await editor.texts(".row .key", editor.panel);
  const line = await editor.copied("Copy the command");
  assert.match(line, /^ray start .*--num-cpus=4 /);
  assert.deepEqual(flags, line.match(/--[\w-]+/g));
});

scenario("shows every object as YAML, and the template against the pod", labelled, async (editor) => {
  await editor.tab("Objects");
  assert.deepEqual(await editor.texts(".pill", editor.panel), [
    "Pod headgroup",
    "Pod spot",
    "Service labelled-head-svc",
  ]);
  await editor.button(/^Service/).click();
  assert.match(await editor.copied("Copy the object"), /^apiVersion: v1\nkind: Service\n/);

  await editor.tab("Diff");
  await editor.button("spot").click();
  assert.ok((await editor.texts(".inserted")).includes("ray.io/market-type: spot"));
  assert.ok((await editor.texts(".same")).includes("cost-centre: video"));

  // Here a key comes to stand first in its item, and a number gets quotes.
  await editor.paste(
    read("examples/diff/old.yaml").replace('cpu: "2"', "cpu: 2").replace("memory: 8Gi", "memory: 8192Mi"),
  );
  for (const group of ["headgroup", "gpu"]) {
    await editor.button(group).click();
    await editor.shows("0 replaced");
    assert.match((await editor.texts(".same")).join("\n"), /image: rayproject/);
  }
});

scenario("keeps the last good picture, dimmed, while the text is broken", labelled, async (editor, page) => {
  await editor.type("replicas: 3", ": oops");
  await editor.shows("last good picture");
  assert.deepEqual(await editor.texts(".stale h4"), ["Head", "spot"]);
  assert.ok((await page.locator(".stale").evaluate((picture) => getComputedStyle(picture).opacity)) < 0.5);
  await page.keyboard.press("ControlOrMeta+z");
  await page.locator(".stale").waitFor({ state: "detached" });
});

scenario("highlights what the line with the cursor produces, in the group that it is in", labelled, async (editor) => {
  await editor.endOf("ray.io/market-type");
  assert.deepEqual(await editor.texts(".lit"), ["ray.io/market-type spot", "ray.io/market-type spot"]);
  await editor.tab("ray start");
  assert.match((await editor.texts(".lit")).join(), /^--labels /);
  await editor.endOf('CPU: "0"');
  assert.match((await editor.texts(".lit")).join(), /^--num-cpus 0 /);
  await editor.endOf('CPU: "4"');
  assert.match((await editor.texts(".lit")).join(), /^--num-cpus 4 /);
});

scenario("selects the source of a label, a flag and a field, or says why it is added", labelled, async (editor) => {
  await editor.button(/^cost-centre/).click();
  assert.equal(await editor.selection(), "cost-centre: video");

  await editor.tab("Objects");
  await editor.button(/^Pod spot/).click();
  await editor.button(/^[- ]*name: worker$/).click();
  assert.equal(await editor.selection(), "name: worker");

  await editor.tab("ray start");
  await editor.button("spot").click();
  await editor.button(/^--num-cpus/).click();
  await editor.shows(/KubeRay/, editor.page.locator(".origin"));
  await editor.button(/^line \d+: .*resources/).click();
  assert.equal(await editor.selection(), 'CPU: "4"');
});

scenario("says how a number is worked out, unless it is the one in the text", async (editor, page) => {
  const sidecar = "$&\n              - {name: logs, image: busybox, resources: {limits: {cpu: 1}}}";
  const gang = "$&\n  labels: {ray.io/gang-scheduling-enabled: 'true', yunikorn.apache.org/app-id: chat}";
  const service = read("examples/diff/old.yaml").replace("name: chat", gang);
  await editor.paste(service.replace(/.*nvidia.*/, sidecar).replace("maxReplicas: 2", "$&\n        numOfHosts: 3"));
  async function explains(within, value, explanation) {
    await within.getByRole("button", { name: value, exact: true }).click();
    await editor.shows(explanation, page.locator(".origin"));
  }
  const card = editor.panel.getByRole("article", { name: "gpu" });
  await explains(card, "6 pods", "multiplies it by");
  await explains(card, "64Gi memory", "comes from your text");
  await explains(card, "17 cpu", "all of the pod's containers");
  await editor.tab("Task groups");
  await explains(editor.panel.locator("tbody"), "6", "KubeRay works this out");
  await explains(editor.panel.locator("tbody"), "17", "KubeRay adds up");
});

scenario("a card that an edit leaves alone still leads to its source, which has moved", async (editor, page) => {
  await editor.type("name: training", " # a remark that moves all below it");
  await page.getByRole("article", { name: "loaders" }).getByRole("button", { name: "max 12" }).click();
  assert.equal(await editor.selection(), "maxReplicas: 12");
});

scenario("lets the user choose among several resources", { fragment: "#example=two-gangs" }, async (editor) => {
  await editor.tab("Pods");
  await editor.button("RayCluster/second").click();
  assert.deepEqual(await editor.texts(".overview h3"), ["RayCluster second"]);
});

scenario("says why there is nothing to draw", async (editor) => {
  await editor.paste("");
  await editor.shows("Paste a manifest", editor.panel);
  await editor.paste("kind: [");
  await editor.shows("Nothing to draw yet", editor.panel);
  await editor.paste("apiVersion: v1\nkind: ConfigMap\n");
  await editor.shows("No Ray resource here", editor.panel);
});

scenario("checks, renders and plans a file for ray up", { fragment: "#example=subnet-id" }, async (editor) => {
  assert.deepEqual(await editor.texts(".stage h3"), ["Launcher as ray up starts machines"]);
  assert.deepEqual(await editor.texts(".results [role=tab]"), ["Machines", "Requests", "Plan", "Terminal"]);
  assert.deepEqual(await editor.texts(".card header"), ["head the head", "worker 0 to 4 workers"]);
  assert.deepEqual(await editor.texts(".lost"), ["SubnetId"]);

  await editor.tab("Requests");
  const source = (field) =>
    editor
      .button(new RegExp(`^${field} `))
      .locator(".badge")
      .innerText();
  const fields = ["InstanceType", "SubnetId", "MinCount", "SecurityGroupIds"];
  assert.deepEqual(await Promise.all(fields.map(source)), ["yours", "overwritten", "default", "account"]);
  await editor.button(/^InstanceType /).click();
  assert.equal(await editor.selection(), "InstanceType: m5.large");

  await editor.button("Fix all").click();
  await editor.settled();
  assert.equal(await source("SubnetId"), "yours");

  await editor.paste(read("examples/launcher/pinned-subnet.yaml"));
  await editor.tab("Plan");
  await editor.button("Many small tasks").click();
  await editor.shows("+4 nodes", editor.panel.getByRole("group", { name: "worker" }));
});
