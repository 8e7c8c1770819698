// The steps of the Plan tab and the Serve tab, each held against `rayward plan`.

import assert from "node:assert/strict";
import { read } from "../support/browser.js";
import { printed, scenario } from "../support/editor-suite.js";

const example = (path) => read(`examples/plan/${path}.yaml`);
const answer = async (editor) => (await editor.texts(".outcome h3", editor.panel)).join();
const steps = (editor, name) => editor.texts("li", editor.panel.getByRole("list", { name: `Steps of ${name}` }));
const card = (editor, name) => editor.panel.getByRole("group", { name, exact: true });

/** Every headline, reason and note on the tab is one that the CLI prints, and the tab lacks none of its reasons. */
async function agreesWithCli(editor, manifest, cluster, ...flags) {
  const files = { "manifest.yaml": manifest, "cluster.yaml": cluster };
  const output = printed(["plan", "manifest.yaml", "--cluster", "cluster.yaml", ...flags], files).replaceAll("`", "");
  const headlines = await editor.panel
    .locator("section:not([aria-label=Nodes]) .headline")
    .evaluateAll((all) => all.map(({ firstChild, lastChild }) => `${firstChild.data}: ${lastChild.textContent}`));
  assert.ok(headlines.length > 0);
  const reasons = await editor.panel.locator(".reason li").allTextContents();
  const notes = await editor.panel.locator(".notes li").allTextContents();
  const lines = output.split("\n");
  const after = (start) => lines.filter((line) => line.startsWith(start)).map((line) => line.slice(start.length));
  for (const headline of headlines) assert.ok(lines.includes(headline), `${headline}\n${output}`);
  assert.deepEqual(reasons.toSorted(), after("    - ").toSorted());
  assert.deepEqual(notes, after("note: "));
}

async function give(editor, document, text) {
  await editor.tab(document);
  await editor.paste(text);
}

scenario("shows whom Kueue stops, and then the later steps", { fragment: "#example=kueue" }, async (editor) => {
  const [jobs, queues] = [example("kueue/jobs"), example("kueue/queues")];
  assert.equal(await answer(editor), "5 of 10 pods do not get to run");
  assert.deepEqual(await steps(editor, "first"), ["first wants 5 pods", "Kueue lets 5 through"]);
  assert.match((await steps(editor, "second"))[1], /^Kueue stops 1 × headgroup, 3 × gpu, 1 × submitter /);
  await editor.shows("needs 3 · 3 left in all, yet short", card(editor, "second"));
  assert.equal(await editor.button("Maximum").count(), 0);
  await agreesWithCli(editor, jobs, queues);

  const limit = `apiVersion: v1
kind: LimitRange
metadata: {name: small, namespace: ml}
spec: {limits: [{type: Pod, max: {cpu: "8"}}]}
`;
  const cluster = [queues, limit, example("quotas/namespace"), example("serve/nodes")].join("---\n");
  await give(editor, "Cluster", cluster);
  const first = await steps(editor, "first");
  assert.deepEqual(
    first.map((step) => step.split(" ")[0]),
    ["first", "Kueue", "LimitRange", "ResourceQuota", "Nodes"],
  );
  assert.equal(first[2], "LimitRange lets 5 through");
  assert.match(first[3], /^ResourceQuota stops 2 × gpu, 1 × submitter /);
  assert.equal((await steps(editor, "second")).at(-1), "Nodes none get here");
  await agreesWithCli(editor, jobs, cluster);

  // A step whose input is refused must not look as if it had been passed.
  await editor.paste(queues.replace("nominalQuota: 64", "nominalQuota: lots"));
  await editor.panel.locator(".problem").first().waitFor();
  assert.equal(await answer(editor), "");
});

scenario("plans at each size, and tells of a group at zero", { fragment: "#example=quotas" }, async (editor, page) => {
  const files = [example("quotas/cluster"), example("quotas/namespace")];
  assert.equal(await answer(editor), "All pods get to run; 1 group at zero could not start");
  await editor.shows("tuning, if the nodes have room");
  await editor.shows("first pod does not run", card(editor, "gpu"));
  await agreesWithCli(editor, ...files);

  await editor.button("Maximum").press("Enter");
  await editor.shows("7 of 13 pods do not get to run");
  assert.equal(await page.locator(":focus").getAttribute("aria-pressed"), "true");
  assert.match((await steps(editor, "tuning"))[1], /^ResourceQuota stops 5 × cpu, 2 × gpu /);
  assert.equal(await editor.panel.locator(".stream .stopped").count(), 7);
  await agreesWithCli(editor, ...files, "--at", "max");

  // What is drawn does not grow with the number of pods.
  await editor.type("maxReplicas: 10", "0000");
  assert.equal(await answer(editor), "99997 of 100003 pods do not get to run");
  assert.ok((await editor.panel.locator("i").count()) < 40);

  await editor.button("Minimum").click();
  await editor.shows("All pods get to run");
  await agreesWithCli(editor, files[0].replace("maxReplicas: 10", "$&0000"), files[1], "--at", "min");
  await editor.visit("#example=pools");
  assert.equal(await editor.button("Desired").getAttribute("aria-pressed"), "true");
});

scenario("tells new nodes from none, and certain from depends", { fragment: "#example=pools" }, async (editor) => {
  assert.equal(await answer(editor), "3 of 6 pods do not get to run (depends)");
  assert.match((await steps(editor, "training"))[1], /^Node pools stops 1 × gpu, 2 × spot depends /);
  assert.deepEqual(await editor.texts(".heading", card(editor, "gpu")), [
    "gpu on new nodes: 2 in gpu 1 pending depends",
  ]);
  assert.deepEqual(await editor.texts(".heading", card(editor, "spot")), ["spot 2 pending certain"]);
  await agreesWithCli(editor, example("pools/cluster"), example("pools/pools"));
});

scenario("leads with the answer, and folds equal nodes", { fragment: "#example=spread" }, async (editor) => {
  const node = (index) => `apiVersion: v1
kind: Node
metadata: {name: n-${index}, labels: {kubernetes.io/hostname: n-${index}}}
status: {allocatable: {cpu: ${index < 290 ? 4 : 8}, memory: 16Gi, pods: 110}}
`;
  await give(editor, "Cluster", Array.from({ length: 300 }, (_, index) => node(index)).join("---\n"));
  assert.deepEqual(await editor.texts(".picture > :first-child h3"), ["All pods get to run"]);
  const nodes = editor.panel.getByRole("region", { name: "Nodes", exact: true });
  assert.deepEqual(await editor.texts("h3", nodes), ["Nodes 300 of 2 kinds"]);
  assert.deepEqual((await editor.texts("strong", nodes)).toSorted(), ["n-0 and 289 more", "n-290 and 9 more"]);
  await editor.shows("One possible layout", nodes);
});

scenario("draws a queue against the parent that bounds it", { fragment: "#example=two-gangs" }, async (editor) => {
  const queues = `partitions:
  - name: default
    queues:
      - name: root
        queues:
          - name: lab
            submitacl: "*"
            resources: {max: {vcore: 5}}
            queues:
              - {name: one, resources: {max: {vcore: 4, memory: 16Gi}}}
              - {name: two, resources: {max: {vcore: 4, memory: 16Gi}}}
`;
  const names = ["one", "two"];
  await editor.paste(
    example("queues/cluster").replace(/(queue: )root\.research/g, (_, key) => `${key}root.lab.${names.shift()}`),
  );
  await give(editor, "Queues", queues);
  await editor.shows(/^needs 3 · 4 of 4 left$/, card(editor, "first"));
  await editor.shows("needs 3 · 2 of 5 left in root.lab", card(editor, "second"));
  await editor.shows(/^needs 6Gi · 16Gi of 16Gi left$/, card(editor, "second"));
});

scenario("draws Serve's bundles on GPUs, and what does not fit", { fragment: "#example=serve" }, async (editor) => {
  const service = example("serve/service");
  const model = card(editor, "LLMServer:chat");
  const replicasOn = (pod) => card(editor, pod).locator(".gpu").allTextContents();
  assert.equal(await answer(editor), "Every minimum fits; the autoscaler adds l4 +1");
  assert.deepEqual(await editor.texts("dd", model), ["3 to 8", "(1 CPU, 1 GPU, on L4) + (1 GPU, on L4)", "PACK"]);
  await editor.shows("room for 6 of 8", model);
  assert.deepEqual(await replicasOn("Pod 1"), ["1", "1", "2", "2"]);
  assert.deepEqual(await replicasOn("Pod 2"), ["3", "3", "", ""]);
  assert.deepEqual(await editor.texts(".heading", card(editor, "Pod 2")), ["Pod 2 added 2 of 4 GPU"]);

  const larger = service.replace("tensor_parallel_size: 2", "tensor_parallel_size: 8");
  await editor.paste(larger);
  assert.match(await answer(editor), /^1 of 2 deployments cannot start in full/);
  const output = printed(["plan", "manifest.yaml"], { "manifest.yaml": larger }).replaceAll("`", "");
  assert.ok(output.includes(`    - ${await model.locator(".reason li").textContent()}\n`), output);

  // Two applications, whose replicas share GPUs.
  const application = (name, gpus) => `
      - name: ${name}
        import_path: ${name}:app
        route_prefix: /${name}
        deployments: [{name: Model, num_replicas: 2, ray_actor_options: {num_gpus: ${gpus}}}]`;
  const applications = `applications:${application("small", 0.5)}${application("large", 1)}\n  rayClusterConfig`;
  await editor.paste(service.replace(/applications:.*rayClusterConfig/s, applications));
  assert.deepEqual(await editor.texts(".serve > h4"), ["Application small", "Application large"]);
  assert.deepEqual(await replicasOn("Pod 1"), ["1", "2", "12", ""]);

  await editor.paste(service.replace("nvidia-l4", "nvidia-t4"));
  await editor.button("Show what stops them").click();
  await editor.shows("2 of 3 pods do not get to run");

  // It needs no side document, and the Plan tab leads to it.
  await editor.visit("#example=rayservice");
  await editor.tab("Plan");
  assert.equal(await editor.panel.getByRole("region", { name: "Demands" }).count(), 0);
  await editor.button("Show the replicas").click();
  await editor.shows("room for 2 of 2", card(editor, "Translator"));
  await editor.visit("#example=rayjob");
  assert.equal(await editor.page.getByRole("tab", { name: "Serve" }).count(), 0);
});

scenario(
  "shows the end of a large deployment, and the last of its pods",
  { fragment: "#example=serve" },
  async (editor) => {
    const scaled = (least, most, pods) =>
      example("serve/service")
        .replace("min_replicas: 3", `min_replicas: ${least}`)
        .replace("max_replicas: 8", `max_replicas: ${most}`)
        .replace("maxReplicas: 3", `maxReplicas: ${pods}`);
    const pods = () => editor.texts(".hosts .heading");

    await editor.paste(scaled(21, 100, 30));
    await editor.shows("room for 60 of 100");
    const stretches = card(editor, "LLMServer:chat").locator(".meter rect");
    const widths = await stretches.evaluateAll((all) => all.map((it) => it.width.baseVal.valueInSpecifiedUnits));
    assert.deepEqual(widths, [21, 39, 40]);
    assert.deepEqual(await pods(), [
      "Pod 1 4 of 4 GPU",
      "Pod 2 and 7 more like it added 4 of 4 GPU",
      "Pod 10 added 4 of 4 GPU",
      "Pod 11 added 2 of 4 GPU",
    ]);
    await editor.shows("OpenAiIngress", card(editor, "Pod 10"));

    await editor.paste(
      scaled(1, 1, 900).replace("replicas: 1\n        minReplicas: 1", "replicas: 900\n        minReplicas: 900"),
    );
    await editor.shows("room for 1 of 1", card(editor, "LLMServer:chat"));
    assert.deepEqual(await pods(), ["Pod 1 2 of 4 GPU", "Pod 2 and 898 more like it 0 of 4 GPU"]);

    // Of pods whose bundles are not all known, none is said to be like another.
    await editor.paste(scaled(200, 200, 100));
    await editor.shows("Not every bundle is drawn");
    await editor.shows("and 94 more pods");
  },
);

scenario("on a phone no part of a plan is cut off", { viewport: { width: 390, height: 800 } }, async (editor) => {
  for (const name of ["serve", "kueue", "quotas", "pools"]) {
    await editor.visit(`#example=${name}`);
    await editor.panel.locator(".outcome").waitFor();
    const beyond = await editor.panel
      .locator(".picture *")
      .evaluateAll((all) => all.filter((it) => it.getBoundingClientRect().right > 390).map((it) => it.textContent));
    assert.deepEqual(beyond, [], name);
  }
});
