// The main paths in Firefox. All other tests run in Chromium.

import assert from "node:assert/strict";
import { after, test } from "node:test";
import { read, serve, TABS } from "../support/browser.js";
import { launchFirefox } from "../support/firefox.js";

const browser = await launchFirefox();
const site = await serve();
after(() => Promise.all([browser.close(), site.close()]));
const page = await browser.newPage();

/** Waits for an element with some text in it. The code editor is in a shadow root. */
function find(selector, text = "") {
  const search = (selector, text) => {
    const roots = [document, document.querySelector(".code")?.shadowRoot];
    const elements = roots.flatMap((root) => [...(root?.querySelectorAll(selector) ?? [])]);
    return elements.find((element) => element.textContent.includes(text));
  };
  return page.waitForFunction(search, { polling: 50 }, selector, text);
}

const click = async (selector, text) => (await find(selector, text)).click();
const settled = () => find(".output[aria-busy=false]");

async function pressWithControl(key) {
  const modifier = process.platform === "darwin" ? "Meta" : "Control";
  await page.keyboard.down(modifier);
  await page.keyboard.press(key);
  await page.keyboard.up(modifier);
}

async function type(line, text) {
  await click(".cm-line", line);
  await page.keyboard.press("End");
  await page.keyboard.type(text);
}

test("checks, fixes, completes, draws, compares, plans, keeps and shares in Firefox", async () => {
  const faults = [];
  page.on("pageerror", (error) => faults.push(String(error)));
  await page.goto(site.url);
  await find(".cm-lintRange-error", "gpu_workers");
  await click("button", "Fix all");
  await find(".verdict", "No problems");

  await type("rayVersion", "\nenableIn");
  await click("[role=option]", "enableInTreeAutoscaling");
  await page.keyboard.type("true");
  await find(".cm-line", "  enableInTreeAutoscaling: true");
  await settled();
  for (const tab of TABS) {
    await click(".results [role=tab]", tab);
    await find(`.panel[aria-label="${tab}"] .picture:not(.stale)`);
  }

  const values = `${read("examples/chart-values.yaml")}  maxReplicas: 8\n`;
  await page.evaluate((text) => navigator.clipboard.writeText(text), values);
  await click(".cm-content");
  await pressWithControl("a");
  await pressWithControl("v");
  await find(".problem", "the chart does not read");
  await click(".results [role=tab]", "Edit");
  await click("button", "Mark the manifest as running");
  await find(".outcome");
  await type("tag: 2.56.0", "-gpu");
  await find(".tiles", "1 stale");
  await page.reload();
  await find(".tiles", "1 stale");

  await page.evaluate(() => location.assign("#example=second-cluster"));
  await find(".outcome", "A second cluster");
  await click("button", "Share this picture");
  await find(".toast", "Link copied");
  const link = await page.evaluate(() => navigator.clipboard.readText());
  await page.goto("about:blank");
  await page.goto(link);
  await find("[aria-label='Second cluster']", "2 new");
  await click(".cause");
  await find(".cm-focused .cm-activeLine", "rayStartParams");

  await page.evaluate(() => location.assign("#example=quotas"));
  await find(".outcome", "All pods get to run");
  await click("button", "Maximum");
  await find(".outcome", "7 of 13 pods do not get to run");

  await page.evaluate(() => location.assign("#example=serve"));
  await find(".outcome", "Every minimum fits");
  await find("[aria-label='Pod 2'] .gpu", "3");
  await type("tensor_parallel_size: 2", "0");
  await find(".outcome", "1 of 2 deployments cannot start in full");
  assert.deepEqual(faults, []);
});
