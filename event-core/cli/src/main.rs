//! Inspects, compares and checks recordings and schema files, without the game's code.
//!
//! `args` declares the command line. The commands are in `info`, `dump`, `state`, `diff`, `check` and
//! `view`, and they share the other modules. Files are read through `input`, which builds on `source`
//! and `watched`.

mod args;
mod check;
mod checkpoints;
mod diff;
mod dump;
mod filter;
mod info;
mod input;
mod json;
mod kinds;
mod output;
mod source;
mod sparkline;
mod state;
mod view;
mod watched;

use std::io::Write;
use std::process::ExitCode;

use clap::Parser;

use args::{Args, Command};
use output::{ERROR, StandardOutput};

/// The exit code of a command. As with the Unix tools `diff` and `grep`, 1 means that the command found
/// something to report, such as a difference, and 2 means that it failed with an error.
#[derive(Clone, Copy)]
enum Status {
    Clean = 0,
    Finding = 1,
    Trouble = 2,
}

fn main() -> ExitCode {
    let args = Args::parse();
    let mut out = StandardOutput::stdout();
    let result = run(args, &mut out);
    // Flush before printing any error, so that the output that came before the error is shown first.
    let flushed = output::unless_closed(out.flush());
    let status = match result.and_then(|status| Ok(flushed.map(|()| status)?)) {
        Ok(status) => status,
        Err(error) if error.downcast_ref().is_some_and(output::is_closed) => Status::Clean,
        Err(error) => {
            _ = writeln!(anstream::stderr(), "{ERROR}error:{ERROR:#} {error:#}");
            Status::Trouble
        }
    };
    ExitCode::from(status as u8)
}

fn run(args: Args, out: &mut StandardOutput) -> anyhow::Result<Status> {
    let limits = args.limits.into();
    match args.command {
        Command::Info { file } => info::run(&file, limits, out),
        Command::View { file, other } => {
            view::run(&file, other.as_deref(), limits).map(|()| Status::Clean)
        }
        Command::Dump(dump) => dump::run(&dump, limits, out),
        Command::State(state) => state::run(&state, limits, out),
        Command::Diff { a, b } => diff::run([&a, &b], limits, out),
        Command::Schema { file } => {
            out.write_all(json::escape_hazards(&input::schema(&file)?.to_json()).as_bytes())?;
            Ok(Status::Clean)
        }
        Command::Check { old, new, deny } => check::run([&old, &new], deny, out),
    }
}
