//! The `kcol` command.

mod commands;
mod input;
mod memory;
mod output;
mod threads;

use std::process::ExitCode;

use clap::{Parser, Subcommand};

/// Query, build, check and race on Mario Kart KCL files and other triangle meshes.
#[derive(Parser)]
#[command(name = "kcol", version, max_term_width = 110)]
#[command(
    after_help = "Exit status: 0 on success, 1 when `check` finds errors or denied kinds or `diff` a difference, 2 for bad input or usage."
)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    Info(commands::info::Args),
    Query(commands::query::Args),
    Cast(commands::cast::Args),
    Slide(commands::slide::Args),
    Build(commands::build::Args),
    Export(commands::export::Args),
    Check(commands::check::Args),
    Fix(commands::fix::Args),
    Diff(commands::diff::Args),
    View(commands::view::Args),
    Bench(commands::bench::Args),
    Race(commands::race::Args),
}

/// Parses the command line, or ends the process with a message.
fn parse_arguments() -> Cli {
    Cli::try_parse().unwrap_or_else(|error| {
        // The message may quote a path, so it is made again from arguments that have no control codes.
        let printable = std::env::args_os().map(|argument| kcol::printable(argument.as_ref()));
        Cli::try_parse_from(printable).err().unwrap_or(error).exit()
    })
}

fn main() -> ExitCode {
    let command = parse_arguments().command;
    let outcome = threads::run(|| match command {
        Command::Info(args) => args.run(),
        Command::Query(args) => args.run(),
        Command::Cast(args) => args.run(),
        Command::Slide(args) => args.run(),
        Command::Build(args) => args.run(),
        Command::Export(args) => args.run(),
        Command::Check(args) => args.run(),
        Command::Fix(args) => args.run(),
        Command::Diff(args) => args.run(),
        Command::View(args) => args.run(),
        Command::Bench(args) => args.run(),
        Command::Race(args) => args.run(),
    });
    outcome.unwrap_or_else(|error| output::report(&error))
}
