//! Hosts policy.wasm.
