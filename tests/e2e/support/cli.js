// The native CLI and the fixtures: the reference that every other front end is compared with.

import { spawnSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { delimiter, dirname, join, resolve } from "node:path";
import { fileURLToPath } from "node:url";

/** The root of the repository. */
export const root = fileURLToPath(new URL("../../..", import.meta.url));

/** The binary that `cargo build` makes. */
export const binary = resolve(root, process.env.CARGO_TARGET_DIR ?? "target", "debug/rayward");

/** A search path on which `rayward` is that binary. */
export const PATH = dirname(binary) + delimiter + process.env.PATH;

const folder = join(root, "tests/fixtures");

/** Manifests for the default settings. Each line with a finding says `# expect: rule`. */
export const fixtures = readdirSync(folder)
  .filter((name) => name.endsWith(".yaml"))
  .sort()
  .map((name) => ({ name, path: join(folder, name), text: readFileSync(join(folder, name), "utf8") }));

/**
 * Runs a program to its end.
 * @param {string} program
 * @param {string[]} args
 * @param {import("node:child_process").SpawnSyncOptions} [options]
 */
export function run(program, args, options) {
  const { error, status, stdout, stderr } = spawnSync(program, args, {
    maxBuffer: 1 << 28,
    ...options,
    encoding: "utf8",
  });
  if (error) throw error;
  return { status, stdout, stderr };
}

/**
 * The findings of `rayward check --format json` on a file.
 * @param {string} path
 */
export function cliFindings(path) {
  return JSON.parse(run(binary, ["check", "--format", "json", path]).stdout).findings;
}
