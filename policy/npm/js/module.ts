// Where the wasm module is: beside each built entry point.

export const wasmUrl = (): URL => new URL("rayward_bg.wasm", import.meta.url);
