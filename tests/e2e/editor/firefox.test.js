// The main paths in Firefox. All other tests run in Chromium.

import assert from "node:assert/strict";
import { after, test } from "node:test";
import { launch, read, TABS } from "../support/browser.js";
import { FIREFOX } from "../support/firefox.js";

const site = await launch(FIREFOX);
after(site.close);

test("checks, fixes, completes, draws, compares, keeps and shares in Firefox", async () => {
  const editor = await site.open();
  const { page } = editor;
  assert.match(await page.evaluate(() => navigator.userAgent), /Firefox/);
  assert.equal(await page.locator(".cm-lintRange-error").first().innerText(), "gpu_workers");
  await editor.button("Fix all").click();
  await editor.shows("No problems");

  await editor.type("rayVersion", "\nenableIn");
  await page.getByRole("option", { name: "enableInTreeAutoscaling" }).click();
  await page.keyboard.type("true");
  await editor.settled();
  assert.match(await editor.text(), /^ {2}enableInTreeAutoscaling: true$/m);
  for (const tab of TABS) {
    await editor.tab(tab);
    await page.getByRole("tabpanel", { name: tab }).locator(".picture").waitFor();
  }

  await editor.paste(read("examples/chart-values.yaml"));
  await editor.shows("the chart does not read", editor.problems);
  await editor.tab("Edit");
  await editor.button("Mark the manifest as running").click();
  await editor.type("tag: 2.56.0", "-gpu");
  await editor.reload();
  assert.match(await editor.text(), /tag: 2.56.0-gpu/);

  await editor.visit("#example=second-cluster");
  const link = await editor.copied("Share this picture");
  await editor.visit("#example=spread");
  await editor.shows("6 Pending");
  await editor.visit(new URL(link).hash);
  await editor.shows("2 new", page.getByRole("group", { name: "Second cluster" }));
  await editor.panel.locator(".cause").click();
  await page.keyboard.press("ControlOrMeta+Shift+k");
  await editor.shows("Nothing happens.");
  assert.deepEqual(editor.faults, []);
});
