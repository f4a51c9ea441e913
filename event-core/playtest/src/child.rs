//! Runs a play that may abort the process in a child process, to find out whether it does.
//!
//! Only the user's program can make the game. So the child process is that same program, or only the
//! current test if it is a test binary. When the child reaches the first playtest with the same folder, it
//! plays the file and exits.

use std::convert::Infallible;
use std::ffi::OsString;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::{self, Command, Stdio};
use std::sync::Arc;
use std::{env, thread};

use crate::crew::Crew;
use crate::engine::Engine;
use crate::error::PlaytestResult;
use crate::failure::{Failure, Shrinking};
use crate::fault::{FaultKind, GameFault, Sighting};
use crate::folder::{PlayTrace, error_at};
use crate::play::Script;
use crate::story::narrate;

/// The environment variable that holds the path of the file for a child process to play. A process knows
/// that it is such a child because this variable is set.
pub const FILE: &str = "EVENT_PLAYTEST_CHILD";
/// The prefix of the lines in which a child process reports its progress. It is followed by the number of
/// frames that the child has begun, or by `SURVIVED`.
const PROGRESS: &str = "event-playtest has begun frames: ";
/// What a child process prints after `PROGRESS` if the play did not abort it.
const SURVIVED: &str = "all";
/// How many of the last lines of the child's stderr are included in the failure's message.
const SHOWN_LINES: usize = 6;

/// Runs in the child process: plays the file, prints its progress, and exits. A panic or a hang counts as
/// surviving, since only an abort needs a child process, and the parent can safely play the others itself.
pub fn play_and_exit(engine: &Arc<Engine>, path: &Path) -> PlaytestResult<Infallible> {
    let (Script { origin, play }, ticks) = PlayTrace::read(path, engine)?;
    // Write to stdout directly, because the test harness captures the output of `println!`.
    let tell = |progress: &str| _ = writeln!(io::stdout(), "\n{PROGRESS}{progress}");
    drop(Crew::new(engine, 1).run_one(move |seat| {
        seat.attempt(|seat| {
            tell("0");
            seat.begin(&origin)?;
            for (frames, steps) in (1..).zip(play.by_frame()) {
                tell(&frames.to_string());
                steps.iter().try_for_each(|step| seat.allows(&step.input, step.tag).map(drop))?;
                if frames <= ticks {
                    seat.send_all(steps).and_then(|()| seat.tick())?;
                }
            }
            seat.check_ending(None)
        })
    }));
    tell(SURVIVED);
    process::exit(0)
}

/// Plays the file at `path` in a child process, and returns a failure if the child aborts. `script` must be
/// the contents of that file.
pub fn try_file(
    engine: &Arc<Engine>,
    path: &Path,
    mut script: Script,
) -> PlaytestResult<Option<Failure>> {
    let run = |program: PathBuf| {
        let mut command = Command::new(&program);
        command.args(arguments(&program)).env(FILE, path).env("RUST_BACKTRACE", "0");
        command.stdin(Stdio::null()).output()
    };
    let output = env::current_exe().and_then(run).map_err(error_at(path))?;
    let [printed, errors] = [&output.stdout, &output.stderr].map(|it| String::from_utf8_lossy(it));
    // Remove the thread's name and id from the message of a stack overflow, since they differ from run to
    // run.
    let errors = errors.lines().map(|line| match line.ends_with("has overflowed its stack") {
        true => "a thread has overflowed its stack",
        false => line,
    });
    let errors = Vec::from_iter(errors.filter(|it| !it.is_empty() && !it.starts_with("note:")));
    let errors = errors[errors.len().saturating_sub(SHOWN_LINES)..].join("\n");
    let Some(progress) = printed.lines().rev().find_map(|line| line.strip_prefix(PROGRESS)) else {
        return Err(error_at(path)(format!(
            "this play may abort, and the child process that was to try it never came to the playtest; \
             give `keep_in` the same folder in each run, or delete the file\n{errors}"
        )));
    };
    let Ok(frames) = progress.parse() else { return Ok(None) };
    script.play = script.play.part(0..frames);
    let message = format!("the game ended the process ({})\n{errors}", output.status);
    let fault = GameFault::new(FaultKind::Abort, String::new(), message.trim_end().to_owned());
    narrate(engine, Sighting { fault, script }, Shrinking::Skipped).map(Some)
}

/// Returns the arguments for the child process: those that run only the current test, or else this
/// process's own arguments.
///
/// A test is recognized by two signs: Cargo builds test binaries into a folder named `deps`, and the test
/// harness names each thread after its test.
fn arguments(program: &Path) -> Vec<OsString> {
    let is_test = program.parent().is_some_and(|folder| folder.ends_with("deps"));
    match thread::current().name().filter(|&name| is_test && name != "main") {
        Some(test) => [test, "--exact", "--include-ignored"].map(OsString::from).into(),
        None => env::args_os().skip(1).collect(),
    }
}
