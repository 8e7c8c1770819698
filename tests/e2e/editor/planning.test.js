// Plans, admission, settings and the gallery.

import assert from "node:assert/strict";
import { read } from "../support/browser.js";
import { scenario } from "../support/editor-suite.js";

scenario(
  "draws pods on nodes by zone, and says why some are Pending",
  { fragment: "#example=spread" },
  async (editor) => {
    assert.deepEqual(await editor.texts(".zone h4"), ["zone-a", "zone-b", "zone-c"]);
    await editor.shows("1 × workers", editor.panel.getByRole("group", { name: "worker-3" }));
    await editor.shows("4 running, 6 pending", editor.panel);
    await editor.shows("One possible layout", editor.panel);
    assert.match((await editor.texts(".reason")).join(), /control-plane/);

    await editor.type("whenUnsatisfiable", "\nnodeTaintsPolicy: Honor");
    assert.deepEqual(await editor.texts("[aria-label^=Placement] h3"), ["Placement of spread 10 running, 0 pending"]);
  },
);

scenario("holds gangs against a quota, which can be edited", { fragment: "#example=two-gangs" }, async (editor) => {
  const verdicts = () => editor.texts("[aria-label=Queues] .node .badge");
  assert.deepEqual(await verdicts(), ["starts", "waits"]);
  await editor.shows("needs 3 · 1 of 4 left", editor.panel.getByRole("group", { name: "second" }));

  await editor.tab("Queues");
  await editor.paste(read("examples/plan/queues/queues.yaml").replace("vcore: 4", "vcore: 6"));
  assert.deepEqual(await verdicts(), ["starts", "starts"]);
});

scenario(
  "draws demands flowing to groups, with and without fallbacks",
  { fragment: "#example=fallback" },
  async (editor) => {
    await editor.shows("takes 4 × train", editor.panel.getByRole("group", { name: "h100" }));
    await editor.shows("takes 6 × train, as a fallback", editor.panel.getByRole("group", { name: "a100" }));
    await editor.shows("2 requests infeasible");
    await editor.button("First selector only").click();
    await editor.shows("8 requests infeasible");
  },
);

scenario("offers a preset for each side document, and every preset can be read", async (editor, page) => {
  await editor.tab("Plan");
  await editor.panel.getByRole("button", { name: "CPU and GPU pools" }).click();
  await editor.shows("One possible layout");
  await editor.button("Fix all").click();
  await editor.says(/Made/);
  for (const document of ["Cluster", "Queues", "Demands"]) {
    await editor.tab(document);
    const presets = await page.locator(".ready-made button").all();
    assert.ok(presets.length > 0);
    for (const preset of presets) {
      await preset.click();
      await editor.settled();
      assert.deepEqual(await editor.texts(".problem", editor.panel), []);
    }
  }
  for (const name of ["Placement", "Queues", "Demands"]) await editor.panel.getByRole("region", { name }).waitFor();
});

scenario(
  "underlines a fault in a side document, and leads to it",
  { fragment: "#example=fallback" },
  async (editor, page) => {
    await editor.tab("Demands");
    await editor.type("count: 10", "x");
    assert.equal(await page.locator(".cm-lintRange-error").innerText(), "10x");
    await editor.tab("Manifest");
    await editor.button(/^Demands, line 3/).click();
    assert.equal(await editor.selection(), "10x");
  },
);

scenario("gives the policy's message, and is kinder to an update", async (editor) => {
  await editor.paste(read("tests/fixtures/replica-bounds.yaml"));
  await editor.tab("Admission");
  const said = async (name) => (await editor.texts("li", editor.panel.getByRole("region", { name }))).join("\n");
  await editor.shows("Denied");
  assert.match(await said("Message"), /^\[min-above-max\] spec\.workerGroupSpecs\[0\]\.minReplicas: /);

  await editor.button("Go to what runs").click();
  await editor.button("The manifest").click();
  await editor.shows("Admitted");
  assert.match(await said("Warnings"), /min-above-max.*already stored/);

  await editor.tab("Manifest");
  await editor.type("  name: ", "\nnamespace: elsewhere");
  await editor.shows("Denied");
  await editor.shows("judged as new");

  await editor.type("replicas: 5", "x");
  await editor.shows("Never reaches the policy");
});

scenario("checks against the chosen release, scheduler and gates, and exports them", async (editor, page) => {
  await editor.shows("KubeRay 1.8 with yunikorn (inferred from labels)");
  await editor.tab("Settings");
  await page.getByRole("radio", { name: "volcano" }).check();
  await editor.tab("Objects");
  await editor.button(/^PodGroup/).waitFor();
  await page.getByRole("radio", { name: "1.7" }).check();
  await editor.shows("KubeRay 1.7 with volcano");
  await page.getByRole("checkbox", { name: /which gates/ }).check();
  await page.getByRole("checkbox", { name: "RayCronJob" }).click();

  const { name, text } = await editor.downloaded("Download");
  assert.equal(name, "rayward.yaml");
  assert.match(text, /^kuberay: ["']1\.7["']\nscheduler: volcano\nfeatureGates:\n {2}RayCronJob: true\n$/);
  await editor.button("Reset").click();
  await editor.shows("KubeRay 1.8 with yunikorn");

  await editor.tab("Manifest");
  await editor.paste(
    read("tests/fixtures/sound-cluster.yaml").replace("containers:", "resources: {limits: {cpu: 64}}\n        $&"),
  );
  await editor.tab("Settings");
  await page.getByRole("group", { name: "Kubernetes version" }).getByRole("radio").last().check();
  await editor.shows(/, on Kubernetes 1\.\d+$/);
  await editor.shows(/Kubernetes 1\.\d+/, editor.problems);
});

scenario("takes a pasted rayward.yaml, and names a fault in it", async (editor, page) => {
  await editor.paste(read("tests/fixtures/replica-bounds.yaml"));
  await editor.tab("Settings");
  const file = page.getByRole("textbox", { name: "rayward.yaml" });
  await file.fill("kuberay: 1.6\nrules:\n  min-above-max: off\n");
  await editor.shows("No problems");
  assert.ok(await page.getByRole("radio", { name: "1.6" }).isChecked());
  await file.fill("scheduler: yunicorn\n");
  await editor.says(/did you mean yunikorn/);

  // The CLI refuses both of these files.
  page.on("download", () => editor.faults.push("a file was saved"));
  for (const text of ["scheduler: yunicorn\n", "namespace: 123\n"]) {
    await file.fill(text);
    await editor.button("Download").click();
    await editor.says(/Nothing was saved/);
    await editor.button("Dismiss").click();
  }
  // Both in one task, before the page has drawn the first.
  const typeAndReset = (box, reset) => {
    box.value = "x: [";
    box.dispatchEvent(new InputEvent("input", { bubbles: true }));
    reset.click();
  };
  for (let round = 0; round < 2; round++) {
    await file.evaluate(typeAndReset, await editor.button("Reset").elementHandle());
    await page.waitForFunction(() => document.querySelector(".settings textarea").value === "");
  }
});

scenario("each example of the gallery has what its sentence promises", async (editor) => {
  for (const [title, verdict, sight] of [
    ["One empty map, eight more GPUs", /^No problems$/, "That does not fit"],
    ["Values for the Helm chart", /^1 error 1 warning$/, "ray-kuberay"],
    ["A cluster among its neighbours", /^2 warnings$/, "finetune"],
    ["Group labels and resources", /^No problems$/, "ray.io/market-type"],
    ["A model that outgrows its GPUs", /^No problems$/, "room for 6 of 8"],
    ["Three GPUs left, and Kueue waits", /^No problems$/, "3 left in all, yet short"],
    ["A quota with no room to grow", /^No problems$/, "1 group at zero could not start"],
    ["Nodes that Karpenter will not add", /^1 warning$/, "no pool suits it"],
    ["Two gangs in one small queue", /^No problems$/, "waits"],
    ["A spread that leaves pods Pending", /^No problems$/, "6 pending"],
    ["Label selectors with a fallback", /^No problems$/, "as a fallback"],
    ["The ignored SubnetId", /^1 warning$/, "Written, but never sent"],
    ["A RayJob", /^No problems$/, "trainers"],
    ["A RayService", /^No problems$/, "RayService"],
    ["A clean production cluster", /^No problems$/, "analytics"],
    ["Accepted, but wrong", /errors/, "loaders"],
  ]) {
    await editor.example(title);
    assert.match(await editor.verdict(), verdict, title);
    await editor.shows(sight, editor.panel);
    await editor.shows(title, editor.page.locator(".visit"));
  }
});
