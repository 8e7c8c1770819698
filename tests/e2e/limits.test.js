// Past a limit, the command refuses within a cap on memory and time.

import assert from "node:assert/strict";
import { run } from "./support/cli.js";
import { commandTest, fixture } from "./support/command.js";

const sound = fixture("sound-cluster");
const levels = [1, 2, 3, 4, 5, 6, 7, 8, 9].map((n) => `a${n}: &a${n} [${`*a${n - 1},`.repeat(10)}]\n`);
const files = {
  "bytes.yaml": `${sound}#${" ".repeat(33 << 20)}`,
  "nesting.yaml": `${sound}a: ${"[".repeat(1e6)}`,
  "aliases.yaml": `${sound}a0: &a0 x\n${levels.join("")}`,
  "documents.yaml": "kind: K\n---\n".repeat(30_000),
};

// 512 MiB of memory and a minute of CPU time: without its limits, the reader would take far more of either.
const CAPPED = 'ulimit -d 524288 -t 60; exec "$0" check "$1" --format json';

commandTest("input past a limit gets one refusal", files, (cli) => {
  for (const name of Object.keys(files)) {
    const { status, stdout } = run("bash", ["-c", CAPPED, cli.program, name], { cwd: cli.folder, env: process.env });
    assert.deepEqual([status, JSON.parse(stdout).findings.map(({ rule }) => rule)], [1, ["input-too-large"]], name);
  }
});
