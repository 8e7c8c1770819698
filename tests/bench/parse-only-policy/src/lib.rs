//! A waPC policy that parses the request, and admits it.
#![cfg(target_arch = "wasm32")]

use wapc_guest::register_function;

/// Called by the host on each fresh instance.
#[allow(unsafe_code)]
#[unsafe(no_mangle)]
pub extern "C" fn wapc_init() {
    register_function("protocol_version", |_| Ok(br#""v1""#.to_vec()));
    register_function("validate", |payload| {
        std::hint::black_box(serde_json::from_slice::<serde_json::Value>(payload)?);
        Ok(br#"{"accepted":true}"#.to_vec())
    });
}
