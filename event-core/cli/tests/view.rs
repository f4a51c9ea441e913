//! Runs `eventlog view` on a terminal. Its screens are tested in the crate itself.
#![cfg(unix)]

use std::io::{self, Read, Write};
use std::os::fd::AsFd;
use std::os::unix::process::ExitStatusExt;
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;
use std::{fs, thread};

use event_core::Recorder;
use event_core::prelude::*;
use pty_process::Size;
use pty_process::blocking::{self, Pty};
use serde::{Deserialize, Serialize};
use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};
use tempfile::NamedTempFile;

const EVENTLOG: &str = env!("CARGO_BIN_EXE_eventlog");
/// Only a hang takes this long.
const HANG: Duration = Duration::from_secs(60);

#[derive(Event, Serialize, Deserialize)]
struct Tick(u32);

events!(<Tick>);

fn recording() -> Vec<u8> {
    of_length(1000)
}

fn of_length(frames: u32) -> Vec<u8> {
    let (mut recorder, mut events) = (Recorder::seekable(Vec::new(), &[]).unwrap(), Events::new());
    for frame in 0..frames {
        events.send(Tick(frame));
        events.swap_buffers();
        recorder.record(&events).unwrap();
    }
    recorder.finish().unwrap()
}

struct Terminal {
    pty: Arc<Pty>,
    output: Receiver<Vec<u8>>,
    parser: vt100::Parser,
    child: Child,
    settings: Vec<u8>,
}

fn settings(pty: &Pty) -> Vec<u8> {
    let pty = pty.as_fd().try_clone_to_owned().unwrap();
    let output = Command::new("stty").arg("-g").stdin(pty).output().unwrap();
    assert!(output.status.success());
    output.stdout
}

impl Terminal {
    fn view(file: &str, stdin: Option<Stdio>) -> Self {
        let (pty, pts) = blocking::open().unwrap();
        pty.resize(Size::new(24, 80)).unwrap();
        let (settings, mut command) = (settings(&pty), blocking::Command::new(EVENTLOG));
        if let Some(stdin) = stdin {
            command = command.stdin(stdin);
        }
        let child = command.args(["view", file]).spawn(pts).unwrap();
        let (pty, (sender, output)) = (Arc::new(pty), mpsc::channel());
        let (reader, mut bytes) = (pty.clone(), [0; 4096]);
        thread::spawn(move || {
            while let Ok(len @ 1..) = (&*reader).read(&mut bytes) {
                _ = sender.send(bytes[..len].to_vec());
            }
        });
        Self { pty, output, parser: vt100::Parser::new(24, 80, 0), child, settings }
    }

    #[track_caller]
    fn expect(&mut self, keys: &str, text: &str) {
        (&*self.pty).write_all(keys.as_bytes()).unwrap();
        while !self.parser.screen().contents().contains(text) {
            let Ok(bytes) = self.output.recv_timeout(HANG) else {
                _ = self.child.kill();
                panic!("no {text:?} in\n{}", self.parser.screen().contents());
            };
            self.parser.process(&bytes);
        }
    }

    /// Checks that the terminal is as it was found.
    fn finish(mut self, keys: &str) -> ExitStatus {
        (&*self.pty).write_all(keys.as_bytes()).unwrap();
        while let Ok(bytes) = self.output.recv_timeout(HANG) {
            self.parser.process(&bytes);
        }
        assert!(!self.parser.screen().alternate_screen() && !self.parser.screen().hide_cursor());
        assert_eq!(settings(&self.pty), self.settings);
        self.child.wait().unwrap()
    }
}

fn saved(bytes: &[u8]) -> NamedTempFile {
    let file = NamedTempFile::new().unwrap();
    fs::write(&file, bytes).unwrap();
    file
}

fn with_file(bytes: &[u8]) -> (Terminal, NamedTempFile) {
    let file = saved(bytes);
    (Terminal::view(file.path().to_str().unwrap(), None), file)
}

#[test]
fn keys_and_a_resize_reach_the_viewer() {
    for quit in ["q", "/\x03"] {
        let (mut terminal, _file) = with_file(&recording());
        terminal.expect("", "15 frames a column");
        terminal.expect("412\r\x1b[C", "Tick(413)");
        terminal.pty.resize(Size::new(24, 52)).unwrap();
        terminal.expect("", "25 frames a column");
        assert!(terminal.finish(quit).success());
    }
}

#[test]
fn a_signal_ends_it_with_the_terminal_restored() {
    for signal in [SIGTERM, SIGINT, SIGHUP] {
        let (mut terminal, _file) = with_file(&recording());
        terminal.expect("", "Tick(0)");
        assert_ne!(settings(&terminal.pty), terminal.settings);
        let kill = format!("kill -{signal} {}", terminal.child.id());
        assert!(Command::new("sh").args(["-c", &kill]).status().unwrap().success());
        assert_eq!(terminal.finish("").signal(), Some(signal));
    }
}

#[test]
fn closing_the_window_ends_it() {
    let ((mut pty, pts), file) = (blocking::open().unwrap(), saved(&recording()));
    pty.resize(Size::new(24, 80)).unwrap();
    let command = blocking::Command::new(EVENTLOG).arg("view").arg(file.path());
    let mut child = command.spawn(pts).unwrap();
    pty.read_exact(&mut [0; 100]).unwrap();
    drop(pty);
    // The signal may come after the first failed write.
    let status = child.wait().unwrap();
    assert!(status.signal() == Some(SIGHUP) || status.code() == Some(2), "{status}");
}

#[test]
fn a_pipe_is_shown_as_it_arrives_and_keys_do_not_wait_for_it() {
    let (recording, (reader, mut writer)) = (recording(), io::pipe().unwrap());
    let (start, rest) = recording.split_at(recording.len() / 2);
    writer.write_all(start).unwrap();
    let mut terminal = Terminal::view("-", Some(reader.into()));
    terminal.expect("", "Tick(0)");
    terminal.expect("/Tick(990)\r", "Esc stops");
    terminal.expect("7\r", "Tick(7)");
    terminal.expect("900\r", "frame 900 reading");
    writer.write_all(rest).unwrap();
    terminal.expect("", "Tick(900)");
    terminal.expect("n", "frame 990");
    assert!(terminal.finish("q").success());
}

#[test]
fn what_cannot_be_viewed_gets_an_error() {
    for (bytes, error) in [(&b""[..], "the file is empty"), (b"hello", "not a recording")] {
        let (mut terminal, _file) = with_file(bytes);
        terminal.expect("", error);
        assert_eq!(terminal.finish("").code(), Some(2));
    }
    let mut terminal = Terminal::view("-", None);
    terminal.expect("", "standard input is a terminal");
    assert_eq!(terminal.finish("").code(), Some(2));

    let piped = Command::new(EVENTLOG).args(["view", "game.evlog"]).output().unwrap();
    assert_eq!((piped.status.code(), piped.stdout.len()), (Some(2), 0));
    assert!(String::from_utf8(piped.stderr).unwrap().contains("`view` needs a terminal"));
}

#[test]
fn a_growing_file_is_followed_and_one_written_over_is_noticed_with_no_key() {
    let whole = recording();
    let (start, rest) = whole.split_at(whole.len() / 2);
    let (mut terminal, file) = with_file(start);
    terminal.expect("", "truncated");
    terminal.expect("G", "is truncated");
    fs::File::options().append(true).open(&file).unwrap().write_all(rest).unwrap();
    terminal.expect("", "Tick(999)");
    fs::write(&file, of_length(10)).unwrap();
    terminal.expect("", "replaced");
    terminal.expect("r", "10 frames");
    assert!(terminal.finish("q").success());
}
