// The npm tarball, installed as a user would: alone, in an empty folder outside the checkout.

import assert from "node:assert/strict";
import { mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { root, run } from "./cli.js";

const scratch = realpathSync(mkdtempSync(join(tmpdir(), "rayward-")));
process.on("exit", () => rmSync(scratch, { recursive: true, force: true }));

/**
 * A new folder with these files in it.
 * @param {Record<string, string | Uint8Array>} files
 */
export function folderWith(files) {
  const folder = mkdtempSync(join(scratch, "case-"));
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), content);
  }
  return folder;
}

export const { version } = JSON.parse(readFileSync(join(root, "policy/npm/package.json"), "utf8"));

/** The folder whose `node_modules` holds the package. */
export const project = folderWith({ "package.json": "{}" });

const installed = run("npm", ["install", "--offline", join(root, `dist/rayward-${version}.tgz`)], { cwd: project });
assert.equal(installed.status, 0, `run \`cargo xtask dist npm\` first\n${installed.stderr}`);

/** What `npx rayward` runs. */
export const npmBinary = join(project, "node_modules/.bin/rayward");
