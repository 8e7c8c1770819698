//! The native `rayward` binary.

mod native;

fn main() -> std::process::ExitCode {
    anstyle_query::windows::enable_ansi_colors();
    rayward::run(&native::Native, std::env::args_os().skip(1)).into()
}
