// Tests of the editor: one browser for a file, and a fresh profile for each test.

import assert from "node:assert/strict";
import { after, test } from "node:test";
import { launch } from "./browser.js";
import { binary, run } from "./cli.js";
import { folderWith } from "./scratch.js";

const site = await launch();
after(site.close);

export const { open, url } = site;

/** What the CLI prints in a folder that holds just these files. */
export function printed(args, files) {
  // Without an environment the CLI does not know of CI, where it would leave out the source lines.
  const { stdout, stderr } = run(binary, args, { cwd: folderWith(files), env: {} });
  return stdout || stderr;
}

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
