#!/usr/bin/env node
// The `rayward` command.

import { readFileSync } from "node:fs";
import { sep } from "node:path";
import { initSync, run } from "rayward-bindings";
import { host } from "./host.ts";
import { wasmUrl } from "./module.ts";

initSync({ module: readFileSync(wasmUrl()) });
// In wasm, Rust knows only `/` between the parts of a path.
process.exitCode = run(
  host,
  process.argv.slice(2).map((word) => word.replaceAll(sep, "/")),
);
