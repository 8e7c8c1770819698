// --fix, --unsafe-fixes and --diff.

import assert from "node:assert/strict";
import { chmodSync, lstatSync, readdirSync, readFileSync, statSync, symlinkSync } from "node:fs";
import { run } from "./support/cli.js";
import { commandTest, fixture } from "./support/command.js";

const sound = fixture("sound-cluster").replace("replicas: 2", "replicas: 2  # größe 🚀");
const misspelt = sound.replace("minReplicas", "minReplica");
const files = { "safe.yaml": misspelt, "guess.yaml": fixture("replica-bounds") };

commandTest("--fix applies the safe fixes, and --unsafe-fixes the rest", files, (cli) => {
  assert.deepEqual(cli.findings("--fix"), ["guess.yaml error min-above-max"]);
  assert.deepEqual([cli.read("safe.yaml"), cli.read("guess.yaml")], [sound, files["guess.yaml"]]);
  const { status, stdout } = cli.run("check --fix --unsafe-fixes");
  assert.equal(status, 0);
  assert.match(stdout, /Made 1 repair\./);
  assert.deepEqual(readdirSync(cli.folder), ["guess.yaml", "safe.yaml"]);
});

/** @param {string} text */
const untidy = (text) => text.replace("      maxRep", "\n$&").trimEnd().replaceAll("\n", "\r\n");
const patched = { "safe.yaml": misspelt, 'my "é".yaml': untidy(misspelt) };

commandTest("--diff writes nothing, and gives a patch that applies", patched, (cli) => {
  const texts = () => Object.keys(patched).map((name) => cli.read(name));
  const { status, stdout } = cli.run("check --diff");
  assert.deepEqual([status, texts()], [1, Object.values(patched)]);
  assert.equal(run("git", ["apply", "-p0"], { cwd: cli.folder, input: stdout }).status, 0);
  assert.deepEqual(texts(), [sound, untidy(sound)]);
});

commandTest("a fixed file keeps its mode and its links", files, (cli) => {
  chmodSync(cli.path("safe.yaml"), 0o640);
  symlinkSync("safe.yaml", cli.path("link.yaml"));
  cli.run("check link.yaml --fix");
  assert.equal(cli.read("safe.yaml"), sound);
  assert.equal(statSync(cli.path("safe.yaml")).mode & 0o777, 0o640);
  assert.ok(lstatSync(cli.path("link.yaml")).isSymbolicLink());
});

/** @param {string} text */
const powershell = (text) => Buffer.from(`\ufeff${text.replaceAll("\n", "\r\n")}`, "utf16le");
const latin = Buffer.from(misspelt.replace("🚀", ""), "latin1");

commandTest("a fixed file keeps every other byte", { "a.yaml": powershell(misspelt), "b.yaml": latin }, (cli) => {
  const { status, stderr } = cli.run("check --fix");
  assert.deepEqual(readFileSync(cli.path("a.yaml")), powershell(sound));
  assert.deepEqual(readFileSync(cli.path("b.yaml")), latin);
  assert.equal(status, 2);
  assert.match(stderr, /cannot fix b\.yaml/);
});

commandTest("--fix filters standard input, whatever it holds", {}, (cli) => {
  assert.equal(cli.run("check --fix -", { input: misspelt }).stdout, sound);
  for (const input of [sound, "kind: ConfigMap\n", fixture("bad-indentation")]) {
    assert.equal(cli.run("check --fix --skip-unrelated -", { input }).stdout, input);
  }
});
