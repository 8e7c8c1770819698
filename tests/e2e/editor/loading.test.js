// What the page fetches and when, and what it does while its second wasm module is late or missing.

import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { root } from "../support/cli.js";
import { scenario, url } from "../support/editor-suite.js";

const REST = "split_rest.wasm";
const MISSING = /A part of the editor did not load/;
const files = readdirSync(`${root}dist/web`, { recursive: true }).filter((name) => name.includes("."));
const rest = files.find((name) => name.endsWith(REST));

/** The page and all that it has fetched, as paths in the site. */
async function fetched(page) {
  const addresses = await page.evaluate(() => performance.getEntriesByType("resource").map(({ name }) => name));
  return new Set(["index.html", ...addresses.map((address) => address.replace(url, ""))]);
}

/** Answers as a server does that has a newer build. The result mends it, and forgives the console's complaints. */
async function withhold(editor) {
  await editor.page.route(`**/${REST}`, (route) => route.fulfill({ status: 404 }));
  return async () => {
    await editor.page.unrouteAll({ behavior: "wait" });
    const unrelated = editor.faults
      .splice(0)
      .filter((fault) => !/404|HTTP status code is not ok|MIME type/.test(fault));
    assert.deepEqual(unrelated, []);
  };
}

// These are the files that `cargo xtask dist web` holds to the limit of the first load.
scenario("the first screen, with its problems and cards, takes every file but the rest", async (editor, page) => {
  assert.notEqual(new URL(url).pathname, "/");
  assert.match(await editor.verdict(), /error/);
  await editor.shows("Each pod", editor.panel);
  await page.waitForLoadState("networkidle");
  const first = [...(await fetched(page))];
  assert.deepEqual(first.toSorted(), files.filter((name) => name !== rest).toSorted());
});

for (const [name, use] of [
  ["click", (editor) => editor.endOf("kind:")],
  ["key", (editor) => editor.code.press("End")],
]) {
  scenario(`the first ${name} fetches the rest, and then all works offline`, async (editor, page) => {
    const [response] = await Promise.all([page.waitForResponse(url + rest), use(editor)]);
    await response.finished();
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
}

scenario("without the rest the text is still checked and kept, and the page can try again", async (editor, page) => {
  const mend = await withhold(editor);
  await editor.type("maxReplicas: 8", "0");
  await editor.shows("max 80", editor.panel);
  await editor.button("Fix all").click();
  await editor.says(MISSING);
  await editor.button("Dismiss").click();
  assert.match((await editor.downloaded("Download the text")).text, /maxReplicas: 80\n/);
  await editor.tab("Labels");
  await editor.shows(MISSING, editor.panel);

  await mend();
  await editor.button("Try again").click();
  await editor.shows("ray.io/cluster", editor.panel);
  await page.reload();
  await editor.shows("max 80", editor.panel);
});

scenario("a file for `ray up` gets no verdict until the rest is there", async (editor) => {
  const mend = await withhold(editor);
  await editor.paste(readFileSync(`${root}examples/subnet-id.yaml`, "utf8"));
  await editor.shows(MISSING);
  assert.equal(await editor.problems.count(), 0);

  await mend();
  await editor.button("Try again").click();
  await editor.shows("SubnetId", editor.problems);
});

scenario("a link to a rule says so when the rest is missing", async (editor) => {
  const mend = await withhold(editor);
  await editor.visit("#rule=min-above-max");
  await editor.says(MISSING);
  await editor.shows("Accepted, but wrong");
  await mend();
});

scenario("a click that comes before the rest takes effect once that is there", async (editor, page) => {
  const held = new Promise((hold) => page.route(`**/${REST}`, hold));
  await page.getByRole("tab", { name: "Labels" }).click();
  await editor.shows("Loading…", editor.panel);
  await editor.button("Fix all").click();
  await (await held).continue();
  await editor.says(/Made \d+ repairs?/);
  await editor.shows("ray.io/cluster", editor.panel);
});
