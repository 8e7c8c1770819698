#!/usr/bin/env node
// The `rayward` command.

import { readFileSync } from "node:fs";
import { sep } from "node:path";
import { setFlagsFromString } from "node:v8";
import { initSync, run } from "rayward-bindings";
import { host } from "./host.ts";
import { wasmUrl } from "./module.ts";

// Node waits at its exit for V8's optimising compiler, so only a long run should start that.
setFlagsFromString("--wasm-tiering-budget=100000000");
// A run calls few of the module's functions, so each is validated only when it is compiled.
setFlagsFromString("--wasm-lazy-validation");
initSync({ module: readFileSync(wasmUrl()) });
// In wasm, Rust knows only `/` between the parts of a path.
process.exitCode = run(
  host,
  process.argv.slice(2).map((word) => word.replaceAll(sep, "/")),
);
