//! Tries a play that may abort the process, in a child process.
//!
//! Only the user's program can make the game. So the child is that program, or just the test that is running,
//! and it plays the file in place of the first playtest that has the same folder.

use std::convert::Infallible;
use std::ffi::OsString;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::{self, Command, Stdio};
use std::sync::Arc;
use std::{env, thread};

use crate::crew::Crew;
use crate::engine::Engine;
use crate::error::Result;
use crate::failure::{Failure, Shrinking};
use crate::fault::{Fault, FaultKind, Sighting};
use crate::folder::{Trace, error_at};
use crate::play::Script;
use crate::story::narrate;

/// The environment variable that gives a child its file, and so tells a process that it is one.
pub const FILE: &str = "EVENT_PLAYTEST_CHILD";
/// Starts each line in which the child tells how many frames it has begun, or that it has survived.
const PROGRESS: &str = "event-playtest has begun frames: ";
const SURVIVED: &str = "all";
const SHOWN_LINES: usize = 6;

/// What a child does. A panic or a hang is no abort, so the parent can play those itself.
pub fn play_and_exit(engine: &Arc<Engine>, path: &Path) -> Result<Infallible> {
    let (Script { origin, play }, ticks) = Trace::read(path, engine)?;
    // `println!` would go to the test harness, which holds it back.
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

/// Returns a failure if the play of this file, which is `script`, ends the child.
pub fn try_file(engine: &Arc<Engine>, path: &Path, mut script: Script) -> Result<Option<Failure>> {
    let run = |program: PathBuf| {
        let mut command = Command::new(&program);
        command.args(arguments(&program)).env(FILE, path).env("RUST_BACKTRACE", "0");
        command.stdin(Stdio::null()).output()
    };
    let output = env::current_exe().and_then(run).map_err(error_at(path))?;
    let [printed, errors] = [&output.stdout, &output.stderr].map(|it| String::from_utf8_lossy(it));
    // A thread's name and number differ from run to run.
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
    let fault = Fault::new(FaultKind::Abort, String::new(), message.trim_end().to_owned());
    narrate(engine, Sighting { fault, script }, Shrinking::Skipped).map(Some)
}

/// Cargo builds tests into `deps`, and their harness names each thread after its test.
fn arguments(program: &Path) -> Vec<OsString> {
    let is_test = program.parent().is_some_and(|folder| folder.ends_with("deps"));
    match thread::current().name().filter(|&name| is_test && name != "main") {
        Some(test) => [test, "--exact", "--include-ignored"].map(OsString::from).into(),
        None => env::args_os().skip(1).collect(),
    }
}
