// Times the built editor in Chromium, beside a bare CodeMirror that only highlights YAML.
//
//   cargo xtask bench editor

import { build } from "esbuild";
import { launch, read, TABS } from "../../e2e/support/browser.js";
import { root } from "../../e2e/support/cli.js";
import { dense, nodes, served, usual, values } from "./manifests.js";
import { firstFinding } from "./opening.js";
import { installProbe } from "./probe.js";

/** The lines that are typed into. The first group's name is in a problem and on nearly every tab. */
const [NAME, SIZE] = ["groupName: gpu_workers", "maxReplicas: 8"];
/** Of 20, the 95th percentile would be the second slowest, which one busy moment of the machine decides. */
const CHECKS_PER_TAB = 60;
const WARM_UP = 10;
const OPENINGS = 5;
/** A quick typist's pause between two keys. */
const KEY_MS = 80;
const SENTENCE = " # the quick brown fox jumps over the lazy dog";

function row(title, times) {
  const sorted = times.toSorted((one, other) => one - other);
  const at = (share) => sorted[Math.ceil(sorted.length * share) - 1].toFixed(1);
  console.log(`| ${title} | ${times.length} | ${at(0.5)} | ${at(0.95)} | ${at(1)} |`);
}

const take = (page, kind) => page.evaluate((kind) => window.probe.take(kind), kind);

/** Puts the cursor at the end of a line. CodeMirror draws only the lines in view, so it starts from the top. */
async function toEnd(page, line) {
  await page.locator(".cm-content").press("ControlOrMeta+Home");
  await page.locator(".cm-line", { hasText: line }).first().click();
  await page.keyboard.press("End");
}

/** Changes a line again and again, and waits for each check to be on screen. */
async function checks(page, line, count) {
  await toEnd(page, line);
  await take(page, "check");
  for (let index = 0; index < count; index++) {
    await page.keyboard.press(index % 2 ? "Backspace" : "0");
    await page.evaluate((count) => window.probe.reached("check", count), index + 1);
  }
  return take(page, "check");
}

/** Types three sentences, and rests after each for long enough that a check runs. */
async function keys(page) {
  await toEnd(page, SIZE);
  await take(page, "key");
  for (let index = 0; index < 3; index++) {
    await page.keyboard.type(SENTENCE, { delay: KEY_MS });
    await page.waitForTimeout(1500);
  }
  return take(page, "key");
}

const site = await launch();
console.log("| In milliseconds | Samples | Median | p95 | Worst |\n|---|---|---|---|---|");

row("From opening the page to its first finding, at 20 Mbit/s", await firstFinding(site, OPENINGS));

const faults = [];

/** Each text gets a fresh page, so that neither profits from code that the browser has optimised for the other. */
async function opened(text, sideDocuments = {}) {
  const editor = await site.open({ before: installProbe });
  faults.push(editor.faults);
  for (const [document, side] of Object.entries(sideDocuments)) {
    await editor.tab(document);
    await editor.paste(side);
  }
  await editor.tab("Manifest");
  await editor.paste(text);
  return editor;
}

/** With these the Edit, Plan and Admission tabs have their whole work to do. What runs has another image. */
const around = (text) => ({
  Running: text.replaceAll("2.56.0", "2.55.0"),
  Cluster: read("examples/presets/nodes.yaml"),
  Queues: read("examples/presets/queues.yaml"),
  Demands: read("examples/presets/demands.yaml"),
});

const size = (text) => `${text.match(/\n/g).length} lines, ${text.match(/groupName/g).length} groups`;

for (const [name, text, line, tabs] of [
  [size(usual), usual, NAME, TABS],
  [size(dense(300)), dense(300), SIZE, TABS],
  ["Chart values", values, SIZE, ["RayCluster", ...TABS]],
]) {
  const title = `${name}: analysis and redraw`;
  const editor = await opened(text, around(text));
  await checks(editor.page, line, WARM_UP);
  const all = [];
  for (const tab of tabs) {
    await editor.tab(tab);
    const times = await checks(editor.page, line, CHECKS_PER_TAB);
    row(`${title}, ${tab}`, times);
    all.push(...times);
  }
  row(`${title}, all tabs`, all);
  await editor.page.context().close();
}

const planned = (path) => read(`examples/plan/${path}.yaml`);
const everyStep = ["kueue/queues", "quotas/namespace", "serve/nodes", "pools/pools"].map(planned).join("---\n");

for (const [name, tab, text, line, cluster] of [
  ["A model on 3 or 30 pods", "Serve", served, "maxReplicas: 3", planned("serve/nodes")],
  ["Two jobs through Kueue, a quota, nodes and pools", "Plan", planned("kueue/jobs"), "maxReplicas: 3", everyStep],
  ["A spread over 100 nodes", "Plan", planned("nodes/cluster"), "maxReplicas: 12", nodes(100)],
]) {
  const editor = await opened(text, { Cluster: cluster });
  await editor.tab(tab);
  await checks(editor.page, line, WARM_UP);
  row(`${name}: analysis and redraw, ${tab}`, await checks(editor.page, line, CHECKS_PER_TAB));
  await editor.page.context().close();
}

const long = dense(5000);
const editor = await opened(long);
row("5,000 lines: analysis and redraw, after a pause", await checks(editor.page, SIZE, WARM_UP));
row("5,000 lines: from key to paint", await keys(editor.page));

const bare = await editor.page.context().newPage();
const bundle = await build({ entryPoints: [`${root}tests/bench/editor/bare.js`], bundle: true, write: false });
await bare.evaluate(installProbe);
await bare.evaluate((text) => Object.assign(window, { text }) && undefined, long);
await bare.addScriptTag({ content: bundle.outputFiles[0].text });
row("5,000 lines: from key to paint, bare CodeMirror", await keys(bare));

await site.close();
if (faults.flat().length > 0) throw new Error(faults.flat().join("\n"));
