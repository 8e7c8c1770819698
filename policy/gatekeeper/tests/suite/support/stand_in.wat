;; A waPC policy for the tests that need no rules, or a policy that misbehaves. It compiles at once.
;; It spins on a key of 4 bytes ("spin"), takes all memory on one of 5 ("hoard"), and admits any other.
(module
  (import "wapc" "__guest_response" (func $respond (param i32 i32)))
  (memory (export "memory") 1)
  (data (i32.const 0) "\"v1\"{\"accepted\":true}")
  (func (export "__guest_call") (param $name_length i32) (param $length i32) (result i32)
    (if (i32.eq (local.get $length) (i32.const 4))
      (then (loop $spin (br $spin))))
    (if (i32.eq (local.get $length) (i32.const 5))
      (then (if (i32.lt_s (memory.grow (i32.const 4096)) (i32.const 0)) (then (unreachable)))))
    (if (i32.eqz (local.get $length))
      (then (call $respond (i32.const 0) (i32.const 4)))
      (else (call $respond (i32.const 4) (i32.const 17))))
    (i32.const 1)))
