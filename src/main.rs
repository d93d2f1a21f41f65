//! The `callscope` command as a native program.

#[cfg(unix)]
fn main() -> std::process::ExitCode {
    callscope::run_natively()
}

#[cfg(not(unix))]
fn main() -> std::process::ExitCode {
    eprintln!("The native command needs Linux or macOS. Here, use that of the npm package.");
    std::process::ExitCode::FAILURE
}
