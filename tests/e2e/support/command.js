// Runs one test of the command line on the native binary and on the npm bin.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { binary, fixtures, run } from "./cli.js";
import { npmBinary } from "./package.js";
import { folderWith } from "./scratch.js";

/** @param {string} name */
export function fixture(name) {
  const found = fixtures.find((each) => each.name === `${name}.yaml`);
  assert.ok(found, name);
  return found.text;
}

/** A folder of files, and one of the two programs to run in it. */
export class Workspace {
  /** @type {unknown[]} What the program has printed and returned so far. */
  transcript = [];

  /**
   * @param {string} program
   * @param {Record<string, string | Uint8Array>} files
   */
  constructor(program, files) {
    this.program = program;
    this.folder = folderWith(files);
  }

  /**
   * @param {string | string[]} args A string is split at its spaces.
   * @param {{ input?: string, cwd?: string, env?: Record<string, string> }} [options]
   */
  run(args, { input = "", cwd = ".", env } = {}) {
    const words = typeof args === "string" ? args.split(" ") : args;
    const result = run(this.program, words, { input, cwd: this.path(cwd), env: { PATH: process.env.PATH, ...env } });
    this.transcript.push(JSON.stringify(result).replaceAll(this.folder, "<folder>"));
    return result;
  }

  /**
   * @param {string} args
   * @param {Parameters<Workspace["run"]>[1]} [options]
   */
  json(args, options) {
    return JSON.parse(this.run(`${args} --format json`, options).stdout);
  }

  /**
   * Each finding of `check`, as `file severity rule`.
   * @param {string} args
   * @param {Parameters<Workspace["run"]>[1]} [options]
   * @returns {string[]}
   */
  findings(args, options) {
    /** @type {Record<string, string>[]} */
    const findings = this.json(`check ${args}`, options).findings;
    return findings.map(({ file, severity, rule }) => `${file} ${severity} ${rule}`);
  }

  /** @param {string} name */
  path(name) {
    return join(this.folder, name);
  }

  /** @param {string} name */
  read(name) {
    return readFileSync(this.path(name), "utf8");
  }
}

/**
 * Declares a test that both programs must pass, with the same output and exit status at every step.
 * @param {string} name
 * @param {Record<string, string | Uint8Array>} files
 * @param {(workspace: Workspace) => void | Promise<void>} body
 */
export function commandTest(name, files, body) {
  test(name, async () => {
    const [native, npm] = [new Workspace(binary, files), new Workspace(npmBinary, files)];
    await body(native);
    await body(npm);
    assert.deepEqual(npm.transcript, native.transcript);
  });
}
