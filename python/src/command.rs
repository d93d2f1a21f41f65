//! The `callscope` command that the wheel installs.

fn main() -> std::process::ExitCode {
    callscope::run_natively()
}
