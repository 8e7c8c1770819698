// Tests of the editor: one browser for a file, and a fresh profile for each test.

import assert from "node:assert/strict";
import { after, test } from "node:test";
import { launch } from "./browser.js";

const site = await launch();
after(site.close);

export const { open, url } = site;

/** A test that also fails if the page throws, breaks its security policy or asks another server. */
export function scenario(name, ...rest) {
  const run = rest.pop();
  test(name, async (t) => {
    const editor = await open(...rest);
    t.after(() => editor.page.context().close());
    await run(editor, editor.page);
    assert.deepEqual(editor.faults, []);
  });
}
