// What else can be pasted: chart values, releases, neighbours and what the cluster holds.

import assert from "node:assert/strict";
import { read } from "../support/browser.js";
import { printed, scenario } from "../support/editor-suite.js";

const values = read("examples/chart-values.yaml");
const repository = (path) => read(`tests/e2e/samples/repositories/${path}`);

/** The Terminal tab holds what the command above it prints for these files. */
async function agreesWithCli(editor, files) {
  await editor.tab("Terminal");
  const command = await editor.panel.locator(".heading code").textContent();
  const output = await editor.panel.locator("pre.final").textContent();
  assert.equal(output, printed(command.replace("$ rayward ", "").split(" "), files));
  return output;
}

scenario("checks chart values, shows their RayCluster and leads back from it", async (editor, page) => {
  await editor.paste(values);
  assert.match(await agreesWithCli(editor, { "manifest.yaml": values }), /unread-chart-value/);
  assert.equal(await page.locator(".cm-lintRange-warning").innerText(), "nodeSelectors");
  await page.getByRole("combobox", { name: "Version" }).selectOption("1.3.2");
  await page.getByRole("textbox", { name: "Release" }).fill("vision");
  await editor.shows("--chart 1.3.2 --release-name vision");
  await agreesWithCli(editor, { "manifest.yaml": values });

  await editor.tab("RayCluster");
  assert.match(await editor.copied("Copy the object"), /kind: RayCluster.*name: vision-kuberay/s);
  await editor.button(/^minReplicas: 6/).click();
  assert.equal(await editor.selection(), "6");
  assert.deepEqual(await editor.texts(".lit"), ["minReplicas: 6"]);
  await editor.button(/^maxReplicas: /).click();
  await editor.shows("The chart writes this", page.locator(".origin"));

  await editor.problems.getByRole("button", { name: /^Rename/ }).click();
  await editor.settled();
  assert.equal(await editor.text(), values.replace("nodeSelectors", "nodeSelector"));

  // The version stays chosen, and must not turn a manifest into values.
  await editor.paste(read("tests/fixtures/sound-cluster.yaml"));
  assert.equal(await editor.verdict(), "No problems");
  await page.getByRole("combobox").waitFor({ state: "detached" });
});

scenario("offers to read a text as values if it is too short to tell", async (editor) => {
  await editor.paste("image:\n  tag: 2.56.0\n");
  await editor.button("Read it as chart values").click();
  await editor.shows("ray-kuberay", editor.panel);
});

scenario("checks releases and streams as the CLI does, and fixes them in place", async (editor) => {
  const release = repository("flux-inline-values/repo/clusters/prod/vision.yaml");
  const application = repository("argo-values-string/repo/argocd/nlp.yaml");
  for (const text of [release, application, read("examples/neighbours.yaml")]) {
    await editor.paste(text);
    assert.match(await agreesWithCli(editor, { "manifest.yaml": text }), /^(error|warning)/);
    await editor.tab("Pods");
    await editor.shows("Head", editor.panel);
  }
  await editor.paste(release.replace("  values:\n", "$&    nameOverrides: ray\n"));
  await editor.button("Fix all").click();
  await editor.says(/Made/);
  assert.match(await editor.text(), /^ {4}nameOverride: ray$/m);
});

scenario("the Cluster document feeds the check and the plan, but not the policy", async (editor) => {
  const [secret, configMap, manifest] = read("examples/neighbours.yaml").split("---\n");
  const operator =
    "apiVersion: helm.toolkit.fluxcd.io/v2\nkind: HelmRelease\nmetadata: {name: kuberay}\nspec: {chart: {spec: {chart: kuberay-operator, version: 1.6.2}}}\n";
  const cluster = [secret, configMap, operator, read("examples/diff/nodes.yaml")].join("---\n");
  await editor.paste(manifest);
  assert.equal(await editor.verdict(), "No problems");
  await editor.tab("Cluster");
  await editor.paste(cluster);
  const output = await agreesWithCli(editor, { "manifest.yaml": manifest, "cluster.yaml": cluster });
  assert.match(output, /hub-token.*Assumed KubeRay 1\.6/s);
  await editor.tab("Plan");
  await editor.shows("1 running", editor.panel);
  await editor.tab("Admission");
  await editor.shows("Admitted");
  assert.deepEqual(await editor.texts(".said li"), []);

  await editor.tab("Manifest");
  await editor.problems.getByRole("button", { name: /^Cluster, line 5/ }).click();
  assert.equal(await editor.selection(), "hub-token");
  await editor.paste("kind: [");
  await editor.shows("Checked without the Cluster document", editor.problems);
  await agreesWithCli(editor, { "manifest.yaml": manifest, "cluster.yaml": "kind: [" });
});

scenario("opens the examples of rules about charts, variables, overlays and the operator", async (editor) => {
  for (const rule of [
    "unread-chart-value",
    "unknown-chart-version",
    "unchecked-values",
    "unset-variable",
    "unchecked-reference",
    "setting-contradicts-operator",
  ]) {
    await editor.visit(`#rule=${rule}`);
    assert.deepEqual(await editor.texts("summary", editor.problems), [rule]);
  }
});
