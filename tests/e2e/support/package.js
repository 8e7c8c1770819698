// The npm tarball, installed as a user would: alone, in an empty folder outside the checkout.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { root, run } from "./cli.js";
import { folderWith } from "./scratch.js";

export const { version } = JSON.parse(readFileSync(join(root, "policy/npm/package.json"), "utf8"));

/** The folder whose `node_modules` holds the package. */
export const project = folderWith({ "package.json": "{}" });

const installed = run("npm", ["install", "--offline", join(root, `dist/rayward-${version}.tgz`)], { cwd: project });
assert.equal(installed.status, 0, `run \`cargo xtask dist npm\` first\n${installed.stderr}`);

/** What `npx rayward` runs. */
export const npmBinary = join(project, "node_modules/.bin/rayward");
