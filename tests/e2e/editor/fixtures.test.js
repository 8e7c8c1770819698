// The browser gives the same findings as the CLI.

import assert from "node:assert/strict";
import { test } from "node:test";
import { binary, cliFindings, fixtures, run } from "../support/cli.js";
import { open } from "../support/editor-suite.js";

const editor = await open();
await editor.tab("Terminal");

/** The problem list, as it is on screen. */
function listed() {
  return editor.problems.locator(".problem").evaluateAll((problems) =>
    problems.map((problem) => {
      const [where, rule, message] = [".where", "summary", ".message"].map((part) => problem.querySelector(part));
      const severity = problem.querySelector(".severity").ariaLabel;
      return `${where.textContent} ${severity} ${rule.textContent}: ${message.textContent}`;
    }),
  );
}

for (const { name, path, text } of fixtures) {
  test(name, async () => {
    await editor.paste(text);
    const expected = cliFindings(path).map(({ line, column, severity, rule, message }) => {
      return `${line}:${column} ${severity} ${rule}: ${message.replaceAll("`", "")}`;
    });
    assert.deepEqual((await listed()).sort(), expected.sort());
    // Without an environment the CLI does not know of CI, where it would leave out the source lines.
    const printed = run(binary, ["check", path, "--infos"], { env: {} }).stdout.replaceAll(path, "manifest.yaml");
    assert.equal(await editor.panel.locator("pre.final").textContent(), printed);
    assert.deepEqual(editor.faults, []);
  });
}
