// The commands that the pre-commit hook and the GitHub Action run.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { PATH, root, run } from "./support/cli.js";
import { fixture } from "./support/command.js";
import { folderWith } from "./support/scratch.js";

const cwd = folderWith({
  "my clusters/a.yaml": fixture("replica-bounds"),
  "twice.yaml": fixture("duplicate-key"),
  "other/template.yaml": fixture("bad-helm-template"),
  "other/package.json": "{}",
});

test("the hook passes what is not its business, and fails a fault", () => {
  const [, entry] = /entry: (.*)/.exec(readFileSync(join(root, ".pre-commit-hooks.yaml"), "utf8")) ?? [];
  const [program, ...flags] = entry.split(" ");
  const hook = (/** @type {string[]} */ ...files) => run(program, [...flags, ...files], { cwd, env: { PATH } });
  const { status, stderr } = hook("other/template.yaml", "other/package.json");
  assert.deepEqual([status, stderr], [0, ""]);
  assert.equal(hook("other/package.json", "my clusters/a.yaml").status, 1);
});

/** @param {Record<string, string>} inputs */
const action = (inputs) => run("bash", [join(root, ".github/action/check.sh")], { cwd, env: { PATH, ...inputs } });

test("the Action annotates, fails, and still writes SARIF", () => {
  const { status, stdout } = action({ INPUT_PATHS: "my clusters\n\ntwice.yaml\n", INPUT_SARIF_FILE: "a b.sarif" });
  assert.equal(status, 1);
  assert.match(stdout, /^::error title=min-above-max,file=my clusters\/a\.yaml,.*\n::warning title=duplicate-key/);
  assert.equal(JSON.parse(readFileSync(join(cwd, "a b.sarif"), "utf8")).runs[0].results.length, 2);
});

test("the Action passes on its flags, and accepts a folder with nothing to check", () => {
  assert.equal(action({ INPUT_PATHS: "twice.yaml" }).status, 0);
  assert.equal(action({ INPUT_PATHS: "twice.yaml", INPUT_ARGS: "--kuberay 1.7\n--fail-on warning" }).status, 1);
  assert.equal(action({ INPUT_PATHS: "other" }).status, 0);
});

test("the Action's inputs stay text", () => {
  const { status, stderr } = action({ INPUT_PATHS: "$(echo twice.yaml)\n*.yaml\n--fix" });
  assert.equal(status, 2);
  assert.deepEqual(stderr.match(/(?<=cannot read ).*(?=:)/g), ["$(echo twice.yaml)", "*.yaml", "--fix"]);
});
