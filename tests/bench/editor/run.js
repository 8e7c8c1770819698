// Times the built editor in Chromium, beside a bare CodeMirror that only highlights YAML.
//
//   cargo xtask bench editor

import { build } from "esbuild";
import { launch, read } from "../../e2e/support/browser.js";
import { root } from "../../e2e/support/cli.js";
import { installProbe } from "./probe.js";

const TABS = ["Cluster", "Labels", "Task groups", "ray start", "Objects", "Diff", "Plan", "Admission", "Terminal"];
const CHECKS_PER_TAB = 40;
const WARM_UP = 10;
/** A quick typist's pause between two keys. */
const KEY_MS = 80;
const SENTENCE = " # the quick brown fox jumps over the lazy dog";

/** The opening example, faults and all, with sound groups added until it has this many lines. */
function manifest(lines) {
  const tour = read("examples/tour.yaml");
  const group = tour.slice(tour.indexOf("    - groupName: loaders")).replace(/ *rayStartParams:\n.*\n/, "");
  let text = tour;
  for (let index = 0; text.split("\n").length <= lines; index++) text += group.replace("loaders", `loaders-${index}`);
  return text;
}

function row(title, times) {
  const sorted = times.toSorted((one, other) => one - other);
  const at = (share) => sorted[Math.ceil(sorted.length * share) - 1].toFixed(1);
  console.log(`| ${title} | ${times.length} | ${at(0.5)} | ${at(0.95)} | ${at(1)} |`);
}

const take = (page, kind) => page.evaluate((kind) => window.probe.take(kind), kind);

/** Puts the cursor after the first group's size. CodeMirror draws only the lines in view, so it starts from the top. */
async function toSize(page) {
  await page.locator(".cm-content").press("ControlOrMeta+Home");
  await page.locator(".cm-line", { hasText: "maxReplicas: 8" }).first().click();
  await page.keyboard.press("End");
}

/** Changes a group's size again and again, and waits for each check to be on screen. */
async function checks(page, count) {
  await toSize(page);
  await take(page, "check");
  for (let index = 0; index < count; index++) {
    await page.keyboard.press(index % 2 ? "Backspace" : "0");
    await page.evaluate((count) => window.probe.reached("check", count), index + 1);
  }
  return take(page, "check");
}

/** Types three sentences, and rests after each for long enough that a check runs. */
async function keys(page) {
  await toSize(page);
  await take(page, "key");
  for (let index = 0; index < 3; index++) {
    await page.keyboard.type(SENTENCE, { delay: KEY_MS });
    await page.waitForTimeout(1500);
  }
  return take(page, "key");
}

const site = await launch();
console.log("| In milliseconds | Samples | Median | p95 | Worst |\n|---|---|---|---|---|");

const editor = await site.open({ before: installProbe });
await editor.paste(manifest(300));
await checks(editor.page, WARM_UP);
const all = [];
for (const tab of TABS) {
  await editor.tab(tab);
  const times = await checks(editor.page, CHECKS_PER_TAB);
  row(`300 lines: analysis and redraw, ${tab}`, times);
  all.push(...times);
}
row("300 lines: analysis and redraw, all tabs", all);

const long = manifest(5000);
await editor.visit("#example=tour");
await editor.paste(long);
row("5,000 lines: analysis and redraw, after a pause", await checks(editor.page, WARM_UP));
row("5,000 lines: from key to paint", await keys(editor.page));

const bare = await editor.page.context().newPage();
const bundle = await build({ entryPoints: [`${root}tests/bench/editor/bare.js`], bundle: true, write: false });
await bare.evaluate(installProbe);
await bare.evaluate((text) => Object.assign(window, { text }) && undefined, long);
await bare.addScriptTag({ content: bundle.outputFiles[0].text });
row("5,000 lines: from key to paint, bare CodeMirror", await keys(bare));

await site.close();
if (editor.faults.length > 0) throw new Error(editor.faults.join("\n"));
