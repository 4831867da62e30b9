//! What the commands write.

use std::process::ExitCode;

/// Prints a failure and gives the exit status for it.
pub fn report(error: &anyhow::Error) -> ExitCode {
    eprintln!("kcol: {error:#}");
    ExitCode::from(2)
}
