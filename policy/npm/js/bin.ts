#!/usr/bin/env node
// The `rayward` command.

import { readFileSync } from "node:fs";
import { initSync, run } from "rayward-bindings";
import { host } from "./host.ts";
import { wasmUrl } from "./module.ts";

initSync({ module: readFileSync(wasmUrl()) });
process.exitCode = run(host, process.argv.slice(2));
