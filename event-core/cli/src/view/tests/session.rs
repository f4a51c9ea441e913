//! Drives the viewer with keys, and reads its screen.

use std::fs::{self, File};
use std::io::Write;
use std::path::Path;
use std::thread;
use std::time::{Duration, Instant};

use event_core::Limits;
use ratatui::Terminal;
use ratatui::backend::TestBackend;
use ratatui::crossterm::event::KeyCode;
use tempfile::TempDir;

use crate::view::draw::draw;
use crate::view::keys::press;
use crate::view::model::Viewer;

pub struct Session {
    pub viewer: Viewer,
    pub terminal: Terminal<TestBackend>,
    folder: TempDir,
}

impl Session {
    /// The files are called `a` and `b`.
    pub fn open(files: &[&[u8]]) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let paths = ["a", "b"].map(|name| folder.path().join(name));
        paths.iter().zip(files).for_each(|(path, bytes)| fs::write(path, bytes).unwrap());
        let paths = [paths[0].as_path(), &paths[1]];
        let files = paths.into_iter().zip(["a", "b"].map(str::to_owned)).take(files.len());
        let viewer = Viewer::open(files.collect(), Limits::default()).unwrap();
        let terminal = Terminal::new(TestBackend::new(72, 16)).unwrap();
        let mut session = Self { viewer, terminal, folder };
        session.settle();
        session
    }

    fn settle(&mut self) {
        // Drawing tells the model how much room there is.
        for _ in 0..2 {
            while self.viewer.update(Duration::from_secs(60)) {
                thread::sleep(Duration::from_millis(1));
            }
            self.terminal.draw(|frame| draw(&mut self.viewer, frame)).unwrap();
        }
    }

    /// Changes the file `a`, and waits until the viewer has seen that.
    pub fn change(&mut self, change: impl FnOnce(&Path)) {
        change(&self.folder.path().join("a"));
        let start = Instant::now();
        while !self.viewer.has_news() {
            assert!(start.elapsed().as_secs() < 60, "the change was never noticed");
            thread::sleep(Duration::from_millis(1));
        }
        self.settle();
    }

    /// Adds to the file `a` what it lacks of `bytes`.
    pub fn grow(&mut self, bytes: &[u8]) {
        let file = self.viewer.files.files[0].clone();
        let added = &bytes[file.bytes.len().unwrap() as usize..];
        self.change(|path| {
            File::options().append(true).open(path).unwrap().write_all(added).unwrap();
        });
        // A long write can be seen halfway.
        while file.bytes.len().unwrap() < bytes.len() as u64 {
            self.change(|_| ());
        }
    }

    pub fn resize(&mut self, width: u16, height: u16) {
        self.terminal.backend_mut().resize(width, height);
        self.settle();
    }

    /// Presses a key for each character, and returns the screen.
    pub fn keys(&mut self, keys: &str) -> String {
        for key in keys.chars() {
            _ = press(&mut self.viewer, code(key).into());
            self.settle();
        }
        self.screen()
    }

    #[track_caller]
    pub fn expect(&mut self, keys: &str, text: &str) {
        let screen = self.keys(keys);
        assert!(screen.contains(text), "after {keys:?}, no {text:?} in\n{screen}");
    }

    /// The frame and the row that the keys lead to.
    pub fn place(&mut self, keys: &str) -> (u64, usize) {
        self.keys(keys);
        (self.viewer.place.frame, self.viewer.place.row)
    }

    pub fn screen(&self) -> String {
        self.terminal.backend().to_string()
    }
}

fn code(key: char) -> KeyCode {
    match key {
        '⏎' => KeyCode::Enter,
        '⎋' => KeyCode::Esc,
        '⇥' => KeyCode::Tab,
        '⌫' => KeyCode::Backspace,
        '←' => KeyCode::Left,
        '→' => KeyCode::Right,
        '↑' => KeyCode::Up,
        '↓' => KeyCode::Down,
        '⇟' => KeyCode::PageDown,
        '⇱' => KeyCode::Home,
        '⇲' => KeyCode::End,
        _ => KeyCode::Char(key),
    }
}
