//! The native `rayward` binary.

mod native;

/// Trees are made of many small blocks, on which the system's allocator spends a fifth of a run.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    anstyle_query::windows::enable_ansi_colors();
    rayward::run(&native::Native, std::env::args_os().skip(1)).into()
}
