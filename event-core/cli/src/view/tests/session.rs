//! Drives the viewer with keys, and reads its screen.

use std::fs;
use std::time::Duration;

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
    _folder: TempDir,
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
        let mut session = Self { viewer, terminal, _folder: folder };
        session.settle();
        session
    }

    fn settle(&mut self) {
        // Drawing tells the model how much room there is.
        for _ in 0..2 {
            while self.viewer.update(Duration::from_secs(60)) {
                std::thread::sleep(Duration::from_millis(1));
            }
            self.terminal.draw(|frame| draw(&mut self.viewer, frame)).unwrap();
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
