// The `console` blocks of the manual that call rayward show what it really prints.
//
// Each line after `$ ` runs in bash, in a copy of examples/ and tests/fixtures/. In the output below it, a line that is
// only `…` stands for any lines. To put the real output where the shown one is stale:
//
//     cargo build && UPDATE=docs/cli.md node tests/e2e/docs.test.js     # or UPDATE=all

import assert from "node:assert/strict";
import { cpSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { PATH, root, run } from "./support/cli.js";
import { folderWith } from "./support/scratch.js";

const BLOCK = /^( *)```console\n(.*?)^\1```$/gms;
const CALLS_RAYWARD = /^ *\$ (.*[|;&] *)?(\w+=\S* +)*rayward\b/m;
const CALLS_A_TOOL = /(^|[|;&] *)(kubectl|helm|kustomize|cargo|npm|npx|docker) /;

/**
 * @param {string} shown
 * @param {string} real
 */
function shows(shown, real) {
  const parts = shown.split(/^…\n/m).map((part) => part.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"));
  return new RegExp(`^${parts.join("(?:[^\\n]*\\n)*")}$`).test(real);
}

/**
 * A session in which each stale output has given way to the real one.
 * @param {string} session
 */
function replay(session) {
  const cwd = folderWith({});
  for (const folder of ["examples", "tests/fixtures"])
    cpSync(join(root, folder), join(cwd, folder), { recursive: true });
  /** @type {number | null} */
  let status = 0;
  return session.replace(/^\$ (.*)\n((?:(?!\$ ).*\n)*)/gm, (_, command, shown) => {
    assert.doesNotMatch(command, CALLS_A_TOOL, `\`${command}\` cannot run in a test: put it in an \`sh\` block`);
    const ran = run("bash", ["-c", `exec 2>&1; (exit ${status}); ${command}`], { cwd, env: { PATH } });
    status = ran.status;
    const real = ran.stdout.replace(/ +$/gm, "").replace(/\n*$/, (end) => (ran.stdout ? "\n" : end));
    return `$ ${command}\n${shows(shown, real) ? shown : real}`;
  });
}

/** @param {string} text */
function refreshed(text) {
  return text.replace(BLOCK, (block, indent, session) => {
    if (!CALLS_RAYWARD.test(session)) return block;
    const replayed = replay(session.replace(new RegExp(`^${indent}`, "gm"), ""));
    return `\`\`\`console\n${replayed}\`\`\``.replace(/^(?=.)/gm, indent);
  });
}

const pages = [...readdirSync(root), ...readdirSync(join(root, "docs")).map((name) => `docs/${name}`)];

for (const page of pages.filter((name) => name.endsWith(".md"))) {
  const text = readFileSync(join(root, page), "utf8");
  if (!CALLS_RAYWARD.test(text)) continue;
  test(`${page} shows real output`, () => {
    if ([page, "all"].includes(process.env.UPDATE ?? "")) writeFileSync(join(root, page), refreshed(text));
    else assert.equal(text, refreshed(text));
  });
}

test("a stale session is noticed, and one with a gap is not", () => {
  const block = (/** @type {string} */ output) => `\`\`\`console\n$ rayward check nothing.yaml\n${output}\`\`\``;
  const real = block("error: cannot read nothing.yaml: no such file or directory\n");
  assert.equal(refreshed(block("all is well\n…\n")), real);
  assert.equal(refreshed(block("…\n$ echo $?\n2\n")), block("…\n$ echo $?\n2\n"));
});
