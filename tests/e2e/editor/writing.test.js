// Writing a manifest: problems, fixes, completion, hovers and snippets.

import assert from "node:assert/strict";
import { read } from "../support/browser.js";
import { scenario } from "../support/editor-suite.js";

const tour = read("examples/tour.yaml");
const sound = read("tests/fixtures/sound-cluster.yaml");

scenario("opens on a faulty example, with its problems by stage and its pods in view", async (editor, page) => {
  assert.deepEqual(await editor.texts(".stage h3", editor.problems), [
    "Pods as KubeRay creates them",
    "Ray as it starts and scales",
  ]);
  assert.match(await editor.verdict(), /^2 errors/);
  assert.equal(await page.locator(".cm-lintRange-error").first().innerText(), "gpu_workers");
  assert.deepEqual(await editor.texts("h4", editor.panel), ["Head", "gpu_workers", "loaders"]);
  await editor.paste(tour);
  assert.equal(await page.locator(".cm-lintRange-error").first().innerText(), "gpu_workers");
});

scenario("checks while typing, and leads from a problem to its text", async (editor, page) => {
  // Characters beyond ASCII come first, since the core counts bytes and the browser UTF-16 units.
  await editor.paste(`# größe 🦀\n${sound}`);
  assert.equal(await editor.verdict(), "No problems");
  await editor.type("minReplicas", "5");
  assert.equal(await editor.verdict(), "1 error");
  assert.equal(await page.locator(".cm-lintRange-error").innerText(), "25");
  await editor.problems.getByRole("button", { name: /^line 22/ }).click();
  assert.equal(await editor.selection(), "4");
  await editor.problems.locator(".message").click();
  assert.equal(await editor.selection(), "25");
});

scenario("an underline and its tooltip follow a faulty word as it is typed", async (editor, page) => {
  const underlined = page.locator(".cm-lintRange-error").first();
  await editor.type("groupName: gpu_workers", "xy");
  assert.equal(await underlined.textContent(), "gpu_workersxy");
  await underlined.hover();
  await editor.shows("training-gpu_workersxy-worker", page.locator(".cm-tooltip-hover"));
  await page.locator(".cm-diagnosticAction", { hasText: "Rename it to gpu-workersxy" }).click();
  await editor.shows("groupName: gpu-workersxy", editor.code);
});

scenario("applies one fix from the list, and another from its underline", async (editor, page) => {
  await editor.problems.getByRole("button", { name: /gpu-workers/ }).click();
  await editor.settled();
  assert.equal(await editor.text(), tour.replace("gpu_workers", "gpu-workers"));

  await editor.paste(sound.replace("maxReplicas", "maxReplica"));
  await page.locator(".cm-lintRange-error").hover();
  await page.locator(".cm-diagnosticAction").click();
  assert.equal(await editor.text(), sound);
});

scenario("a double click applies one fix, though the next has moved up under it", async (editor, page) => {
  await editor.paste(sound.replace("minReplicas", "minReplica").replace("maxReplicas", "maxReplica"));
  await editor.problems
    .getByRole("button", { name: /^Rename/ })
    .first()
    .click();
  await editor.shows("1 error");
  await editor.problems.getByRole("button", { name: /^Rename/ }).hover();
  await page.mouse.down({ clickCount: 2 });
  await page.mouse.up({ clickCount: 2 });
  assert.equal(await editor.text(), sound.replace("maxReplicas", "maxReplica"));
});

scenario("applies no single fix that --fix would leave out", async (editor, page) => {
  // Under its right name, the field would have a value that is refused.
  const harmful = sound.replace("- name: head\n", "$&            imagePullPolicyy: Sometimes\n");
  await editor.paste(harmful);
  await editor.problems.getByRole("button", { name: /^Rename/ }).click();
  await editor.says(/would bring a new error/);
  await editor.button("Dismiss").click();
  await page.locator(".cm-lintRange-error").hover();
  await page.locator(".cm-diagnosticAction").click();
  await editor.says(/would bring a new error/);
  assert.equal(await editor.text(), harmful);
  await editor.tab("Terminal");
  assert.doesNotMatch(await editor.panel.locator("pre.final").textContent(), /` repairs/);
});

scenario("a single fix brings along the fixes that its value needs", async (editor) => {
  await editor.paste(sound.replace("maxReplicas: 4", "maxReplica: '4'"));
  await editor.problems.getByRole("button", { name: /^Rename/ }).click();
  await editor.shows("No problems");
  assert.equal(await editor.text(), sound);
});

scenario("leads to a related place in another object of the text", async (editor) => {
  const workload = sound.replace("- name: head\n", "$&            envFrom: [{secretRef: {name: model-tokens}}]\n");
  const secret = "apiVersion: v1\nkind: Secret\nmetadata: {annotations: {a: 🦀}, name: model-token}\n";
  await editor.paste(`${secret}---\n${workload}`);
  await editor.problems.getByRole("button", { name: /^line 3:/ }).click();
  assert.equal(await editor.selection(), "model-token");
  await editor.tab("Terminal");
  assert.match(await editor.panel.locator("pre.final").textContent(), /^ *3 \| metadata: .*model-token/m);
});

scenario("fixes everything at once, and undoes it in one step", async (editor, page) => {
  await editor.button("Fix all").click();
  await editor.shows("No problems");
  await page.keyboard.press("ControlOrMeta+z");
  await editor.shows("2 errors");
  assert.equal(await editor.text(), tour);
});

scenario("previews the fixed file, with or without guesses", async (editor, page) => {
  await editor.button("Preview").click();
  const dialog = page.getByRole("dialog");
  await editor.shows("groupName: gpu-workers", dialog.locator(".inserted"));
  await dialog.getByRole("checkbox").uncheck();
  assert.equal(await dialog.getByText("gpu-workers").count(), 0);
  await dialog.getByRole("checkbox").check();
  await editor.button("Make 2 repairs").click();
  await editor.shows("No problems");
});

scenario("completes fields, enum values, flags and well-known labels", async (editor, page) => {
  async function complete(typed, offer) {
    await page.keyboard.type(typed);
    await page.getByRole("option", { name: offer }).first().click();
  }
  await editor.paste(sound);
  await editor.type("rayVersion", "\n");
  await complete("autoscalerO", "autoscalerOptions");
  await complete("upsc", "upscalingMode");
  await complete("Cons", "Conservative");
  await editor.type("maxReplicas", "\n");
  await complete("rayS", "rayStartParams");
  await complete("num-c", "num-cpus");
  await page.keyboard.type('"2"');
  await editor.type("maxReplicas", "\n");
  await complete("lab", /^labels/);
  await complete("ray.io/acc", "ray.io/accelerator-type");
  await page.keyboard.type("A100");

  const options = "\n  autoscalerOptions:\n    upscalingMode: Conservative";
  const group = '\n      labels:\n        ray.io/accelerator-type: A100\n      rayStartParams:\n        num-cpus: "2"';
  assert.equal(await editor.text(), sound.replace('"2.56.0"', `$&${options}`).replace("maxReplicas: 4", `$&${group}`));
});

scenario(
  "Enter starts a new line after a value that is typed in full, and indents after a key",
  async (editor, page) => {
    await editor.paste("");
    for (const [start, end] of [
      ["apiVersion: ray.io/v", "1"],
      ["kind: RayJo", "b"],
      ["spec:\nsubmissionMode: HTTPMod", "e"],
    ]) {
      await page.keyboard.type(start);
      await page.getByRole("option", { selected: true }).waitFor();
      // CodeMirror lets Enter pass in the first moments of a list.
      await page.waitForTimeout(100);
      await page.keyboard.type(`${end}\n`);
    }
    assert.equal(await editor.text(), "apiVersion: ray.io/v1\nkind: RayJob\nspec:\n  submissionMode: HTTPMode\n  ");
  },
);

scenario("explains a field, a flag and a rule on hover", async (editor, page) => {
  for (const [word, explanation] of [
    ["maxReplicas", /maxReplicas takes/],
    ["num-cpus", /ray start --num-cpus/],
    ["gpu_workers", /invalid-object-name/],
  ]) {
    await editor.code.getByText(word, { exact: true }).first().hover();
    await editor.shows(explanation, page.locator(".cm-tooltip-hover"));
    await page.mouse.move(0, 0);
  }
});

scenario("adds each snippet, and the manifest stays free of errors", async (editor) => {
  await editor.paste(sound);
  for (const snippet of ["Worker group", "GPU group", "Spread constraint", "Gang"]) {
    await editor.button(snippet).click();
    await editor.settled();
    assert.doesNotMatch(await editor.verdict(), /error/, snippet);
  }
  assert.deepEqual(await editor.texts("h4", editor.panel), ["Head", "workers", "workers-2", "gpu"]);
  assert.match(await editor.text(), /gang-scheduling-enabled.*groupName: gpu.*topologySpreadConstraints/s);
  const text = await editor.text();
  for (const snippet of ["Gang", "Spread constraint"]) {
    await editor.button(snippet).click();
    await editor.says(/Nothing was added/);
    assert.equal(await editor.text(), text);
  }
});

scenario("explains a rule in the list, and opens its example", async (editor) => {
  await editor.paste(read("tests/fixtures/replica-bounds.yaml"));
  await editor.problems.getByText("min-above-max").click();
  await editor.button("Open the rule's example").waitFor();
  assert.deepEqual(await editor.texts(":focus"), ["min-above-max"]);
  await editor.button("Open the rule's example").click();
  await editor.settled();
  assert.match(editor.page.url(), /#rule=min-above-max$/);
  assert.equal(await editor.verdict(), "1 error");
});
