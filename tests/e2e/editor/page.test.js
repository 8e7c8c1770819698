// The page as a whole: what it lets text do, and who can use it.

import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import axe from "axe-core";
import { read, screens } from "../support/browser.js";
import { root } from "../support/cli.js";
import { scenario, url } from "../support/editor-suite.js";

scenario("its security policy forbids inline script, inline style and markup from strings", async (editor, page) => {
  const outcome = await page.evaluate(() => {
    const attempt = (action) => {
      try {
        action();
        return "allowed";
      } catch {
        return "refused";
      }
    };
    const [div, script] = ["div", "script"].map((tag) => document.createElement(tag));
    document.body.setAttribute("style", "display: none");
    return {
      markup: attempt(() => Object.assign(div, { innerHTML: "<b>" })),
      script: attempt(() => Object.assign(script, { text: "0" })),
      display: getComputedStyle(document.body).display,
    };
  });
  assert.deepEqual(outcome, { markup: "refused", script: "refused", display: "block" });
  const policy = await page.locator("[http-equiv=Content-Security-Policy]").getAttribute("content");
  assert.match(policy, /^default-src 'none';/);
  assert.doesNotMatch(policy.replace("img-src 'self' data:;", ""), /'unsafe-|\*|https?:|data:/);
  assert.equal(editor.faults.splice(0).length, 3);
});

scenario("fetches all of itself at once, from any folder, and then works offline", async (editor, page) => {
  assert.notEqual(new URL(url).pathname, "/");
  await page.waitForLoadState("networkidle");
  const addresses = await page.evaluate(() => performance.getEntriesByType("resource").map(({ name }) => name));
  const fetched = new Set(["index.html", ...addresses.map((address) => address.replace(url, ""))]);
  const files = readdirSync(`${root}dist/web`, { recursive: true }).filter((name) => name.includes("."));
  assert.deepEqual([...fetched].toSorted(), files.toSorted());
  // No cache can hand one build's script to another's module.
  for (const file of files.filter((name) => /\.(js|wasm)$/.test(name))) assert.match(file, /^[0-9a-f]{16}\//);

  await page.context().setOffline(true);
  page.on("request", (request) => editor.faults.push(`request to ${request.url()}`));
  await editor.example("Label selectors with a fallback");
  await editor.type("maxReplicas: 10", "0");
  await editor.shows("at most 100");
  await editor.copied("Share");
  await editor.example("The ignored SubnetId");
  await editor.tab("Requests");
  await editor.shows("overwritten", editor.panel);
});

scenario("text from a manifest is never markup", async (editor, page) => {
  const markup = "<marquee>moving</marquee>";
  const labels = `groupName: ${markup}\n      labels: {team: ${markup}}`;
  await editor.paste(read("tests/fixtures/sound-gang.yaml").replace(/groupName: .*/, labels));
  await editor.endOf("labels: {team");
  for (const tab of ["Pods", "Labels", "Task groups", "ray start", "Objects", "Diff", "Admission", "Terminal"]) {
    await editor.tab(tab);
    await editor.shows(markup, editor.panel);
    assert.equal(await page.locator("marquee").count(), 0, tab);
  }
  await page.locator(".cm-lintRange-error").last().hover();
  await editor.shows(markup, page.locator(".cm-tooltip-hover"));
  assert.equal(await page.locator("marquee").count(), 0);
});

scenario("follows the system's theme until the user chooses one", { colorScheme: "dark" }, async (editor, page) => {
  const isDark = () => page.evaluate(() => getComputedStyle(document.body).backgroundColor.match(/\d+/)[0] < 128);
  assert.equal(await isDark(), true);
  await editor.button("Switch between light and dark").click();
  assert.equal(await isDark(), false);
  await editor.reload();
  assert.equal(await isDark(), false);
});

scenario("can be used by keyboard alone", async (editor, page) => {
  const press = (key) => page.keyboard.press(key);
  const hasFocus = (locator) => locator.evaluate((element) => element.matches(":focus"));
  async function tabTo(locator) {
    for (let presses = 0; !(await hasFocus(locator)); presses++) {
      assert.ok(presses < 80, `Tab never reaches ${locator}`);
      await press("Tab");
    }
  }

  await tabTo(editor.problems.locator(".message").first());
  await press("Enter");
  assert.equal(await editor.selection(), "gpu_workers");
  await page.keyboard.insertText("gpu");
  await editor.shows("1 error", editor.problems.getByRole("status"));
  await tabTo(editor.button("Fix all"));
  await press("Enter");
  await editor.shows("No problems");

  await tabTo(page.getByRole("tab", { name: "Pods" }));
  for (let presses = 0; presses < 5; presses++) await press("ArrowRight");
  await tabTo(editor.panel.locator(".line").first());
  await press("ArrowDown");
  await press("Enter");
  await editor.shows(/KubeRay/, page.locator(".origin"));
  await tabTo(editor.button("Close the explanation"));
  await press("Enter");
  await page.locator(".results :focus").waitFor();

  await tabTo(editor.button("Examples"));
  await press("Enter");
  await page.getByRole("dialog").waitFor();
  await press("Escape");
  await page.getByRole("dialog").waitFor({ state: "detached" });
  assert.ok(await hasFocus(editor.button("Examples")));
  await press("Enter");
  await tabTo(editor.button(/^A RayJob/));
  await press("Enter");
  await editor.shows("trainers", editor.panel);

  await press("Enter");
  await tabTo(editor.button("Start empty"));
  await press("Enter");
  for (const button of ["RayCluster", "GPU group", "Spread constraint"]) {
    await tabTo(editor.button(button));
    await press("Enter");
    await editor.settled();
  }
  await editor.says("Added to the group gpu.");
  await tabTo(page.getByRole("tab", { name: "Pods" }));
  await press("ArrowRight");
  await tabTo(editor.button("Mark the manifest as running"));
  await press("Enter");
  await editor.shows("Nothing happens.");
  assert.notEqual(await page.evaluate(() => document.activeElement.tagName), "BODY");
});

scenario("the line between the halves moves by pointer and by key", async (_, page) => {
  const width = async () => Math.round((await page.getByRole("region", { name: "Source" }).boundingBox()).width);
  await page.getByRole("separator").hover();
  await page.mouse.down();
  await page.mouse.move(720, 400);
  await page.mouse.up();
  assert.equal(await width(), 720);
  await page.getByRole("separator").press("ArrowLeft");
  assert.equal(await width(), 648);
});

for (const [colorScheme, width] of [
  ["light", 1440],
  ["dark", 390],
]) {
  const options = { colorScheme, viewport: { width, height: 900 } };
  scenario(`every screen fits and passes axe, ${colorScheme} at ${width} px`, options, async (editor, page) => {
    await page.evaluate(axe.source);
    const complaints = [];
    for await (const screen of screens(editor)) {
      const { violations } = await page.evaluate(() => window.axe.run({ resultTypes: ["violations"], preload: false }));
      const serious = violations.filter(({ impact }) => ["serious", "critical"].includes(impact));
      complaints.push(...serious.map(({ id, nodes }) => `${screen}: ${id} at ${nodes[0].target}`));
      const spills = (boxes) => boxes.some((box) => box.scrollWidth > box.clientWidth);
      if (await page.locator("html, .panel, .stages, .table, dialog").evaluateAll(spills))
        complaints.push(`${screen}: too wide`);
    }
    assert.deepEqual(complaints, []);
  });
}

const phone = { viewport: { width: 390, height: 800 } };
scenario("on a phone the hint in an empty document is not cut off", phone, async (editor, page) => {
  await editor.tab("Cluster");
  const { x, width } = await page.locator(".cm-placeholder").boundingBox();
  assert.ok(x + width <= 390);
});

scenario("on a phone no table cuts off a column", phone, async (editor) => {
  const resources = "ephemeral-storage: 100Gi, hugepages-2Mi: 1Gi, vpc.amazonaws.com/efa: 4, nvidia.com/gpu: 8";
  await editor.paste(
    read("examples/diff/old.yaml")
      .replace("name: chat", "$&\n  labels: {ray.io/gang-scheduling-enabled: 'true', yunikorn.apache.org/app-id: chat}")
      .replace('nvidia.com/gpu: "4"', resources),
  );
  for (const tab of ["Task groups", "Plan"]) {
    await editor.tab(tab);
    const { x, width } = await editor.panel.locator("[data-heading='nvidia.com/gpu']").first().boundingBox();
    assert.ok(x + width <= 390, tab);
    assert.ok(
      await editor.panel
        .locator(".table")
        .first()
        .evaluate((box) => box.scrollWidth <= box.clientWidth),
      tab,
    );
  }
});

const small = { viewport: { width: 1024, height: 700 } };
scenario("on a small laptop no tab and no snippet is cut off", small, async (_, page) => {
  const rows = page.locator(".tabs, .ready-made");
  const excess = await rows.evaluateAll((rows) => rows.map((row) => row.scrollWidth - row.clientWidth));
  assert.deepEqual(excess, [0, 0, 0]);
});
