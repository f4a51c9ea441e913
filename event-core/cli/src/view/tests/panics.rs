//! Checks that the viewer restores the terminal after a panic or an error. No input makes the real binary
//! panic, so each test starts its own executable again on a pseudo-terminal, and fails on purpose in there.

use std::io::{Read, Write};
use std::os::fd::AsFd;
use std::process::{self, Child};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::sync::{Arc, OnceLock};
use std::time::Duration;
use std::{env, fs, thread};

use anyhow::bail;
use clap::Parser;
use pty_process::Size;
use pty_process::blocking::{Command, Pty, open};

use super::recordings::game;
use crate::args::Args;
use crate::output::StandardOutput;
use crate::view::terminal::{exit_on_panic, with_terminal};

/// The environment variable that tells a child process how to fail. It is not set in the parent.
const FAILURE: &str = "EVENTLOG_TEST_FAILURE";
/// The environment variable with the path of the recording that a child process views.
const RECORDING: &str = "EVENTLOG_TEST_RECORDING";
/// A child process that prints nothing for this long is taken to hang.
const HANG: Duration = Duration::from_secs(60);

/// The name of the viewer's thread that should panic. It is set only in a child process.
static THREAD_TO_PANIC: OnceLock<String> = OnceLock::new();

/// Panics if a test has chosen the current thread. In test builds, the viewer's threads call this as they work.
pub fn panic_if_asked() {
    if let Some(name) = THREAD_TO_PANIC.get() {
        assert!(thread::current().name() != Some(name), "the cause");
    }
}

/// The current test, running again in a child process on a pseudo-terminal.
struct Rerun {
    child: Child,
    pty: Arc<Pty>,
    output: Receiver<Vec<u8>>,
    parser: vt100::Parser,
    settings_before: Vec<u8>,
}

impl Rerun {
    fn start(variables: &[(&str, &str)]) -> Self {
        let (pty, pts) = open().unwrap();
        pty.resize(Size::new(40, 80)).unwrap();
        let settings_before = settings(&pty);
        let child = Command::new(env::current_exe().unwrap())
            .args([thread::current().name().unwrap(), "--exact", "--nocapture"])
            .envs(variables.iter().copied())
            .env("RUST_BACKTRACE", "0")
            .spawn(pts)
            .unwrap();
        let pty = Arc::new(pty);
        let (sender, output) = mpsc::channel();
        let reader = pty.clone();
        thread::spawn(move || {
            let mut bytes = [0; 4096];
            // Once the child has exited, a read gives an error and not an end of file.
            while let Ok(len @ 1..) = (&*reader).read(&mut bytes) {
                _ = sender.send(bytes[..len].to_vec());
            }
        });
        Self { child, pty, output, parser: vt100::Parser::new(40, 80, 0), settings_before }
    }

    fn text(&self) -> String {
        self.parser.screen().contents()
    }

    /// Puts the child's next output on the screen. Returns `false` if the child has exited.
    fn read_more(&mut self) -> bool {
        let bytes = self.output.recv_timeout(HANG);
        if bytes == Err(RecvTimeoutError::Timeout) {
            _ = self.child.kill();
            panic!("the child hangs at\n{}", self.text());
        }
        bytes.map(|bytes| self.parser.process(&bytes)).is_ok()
    }

    /// Waits for the child to exit, and checks that it has restored the terminal. Returns its exit code and
    /// the text on the screen.
    fn finish(mut self) -> (Option<i32>, String) {
        while self.read_more() {}
        let (screen, text) = (self.parser.screen(), self.text());
        assert!(!screen.alternate_screen() && !screen.hide_cursor(), "not restored:\n{text}");
        assert_eq!(settings(&self.pty), self.settings_before, "{text}");
        (self.child.wait().unwrap().code(), text)
    }
}

/// Returns the terminal's settings, which include whether it is in raw mode.
fn settings(pty: &Pty) -> Vec<u8> {
    let pty = pty.as_fd().try_clone_to_owned().unwrap();
    let output = process::Command::new("stty").arg("-g").stdin(pty).output().unwrap();
    assert!(output.status.success());
    output.stdout
}

#[test]
fn a_panic_or_an_error_is_shown_on_the_restored_terminal() {
    if let Ok(failure) = env::var(FAILURE) {
        exit_on_panic();
        let result = with_terminal(|terminal, _| {
            terminal.hide_cursor()?;
            match failure.as_str() {
                "panic" => panic!("the cause"),
                "thread" => _ = thread::spawn(|| panic!("the cause")).join(),
                _ => bail!("the cause"),
            }
            Ok(())
        });
        return println!("{result:?} and went on");
    }
    for failure in ["panic", "thread", "error"] {
        let (code, text) = Rerun::start(&[(FAILURE, failure)]).finish();
        assert_eq!(code == Some(0), failure == "error");
        assert!(text.contains("the cause"), "{text}");
        assert_eq!(text.contains("went on"), failure == "error", "{text}");
    }
}

#[test]
fn a_panic_in_any_thread_is_printed_on_the_restored_terminal_and_fails() {
    if let Ok(name) = env::var(FAILURE) {
        THREAD_TO_PANIC.set(name).unwrap();
        let args = Args::parse_from(["eventlog", "view", &env::var(RECORDING).unwrap()]);
        // Like `main`, this holds a `StandardOutput` while the viewer runs. That must not block the panic hook.
        let view = || _ = crate::run(args, &mut StandardOutput::stdout());
        // If the panic hook does not end the process, the child's test passes and its exit code is 0.
        _ = thread::Builder::new().name("main".to_owned()).spawn(view).unwrap().join();
        return;
    }
    // The recording is so long that zooming in gives the thread `count` work to do.
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, game(false, 20_000)).unwrap();
    for name in ["main", "scan", "read", "count"] {
        let mut rerun =
            Rerun::start(&[(FAILURE, name), (RECORDING, file.path().to_str().unwrap())]);
        if name == "count" {
            while !rerun.text().contains("20000 frames") {
                assert!(rerun.read_more(), "{}", rerun.text());
            }
            (&*rerun.pty).write_all(b"++++++++++++").unwrap();
        }
        let (code, text) = rerun.finish();
        assert!(text.contains(&format!("thread '{name}'")) && text.contains("the cause"), "{text}");
        assert_eq!(code, Some(101), "{name}");
    }
}
