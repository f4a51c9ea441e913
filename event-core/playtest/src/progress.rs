//! A line on the terminal while a long playtest runs. Nothing is written to a pipe or a file.

use std::cell::LazyCell;
use std::sync::LazyLock;
use std::time::{Duration, Instant};

use indicatif::{MultiProgress, ProgressBar, ProgressStyle};

const QUIET_FOR: Duration = Duration::from_secs(2);

/// Tests run side by side, and each gets a line.
static LINES: LazyLock<MultiProgress> = LazyLock::new(MultiProgress::new);

pub struct Progress {
    started: Instant,
    /// It clears its line as it is dropped.
    bar: LazyCell<ProgressBar, Box<dyn FnOnce() -> ProgressBar>>,
}

impl Progress {
    pub fn new(activity: &'static str, total: u64) -> Self {
        let template = "{prefix} {bar:24} {human_pos} of {human_len} frames, {msg}";
        let style = ProgressStyle::with_template(template).expect("the template is valid");
        let bar = move || ProgressBar::new(total).with_style(style).with_prefix(activity);
        Self { started: Instant::now(), bar: LazyCell::new(Box::new(move || LINES.add(bar()))) }
    }

    pub fn show(&mut self, ticks: u64, state: impl FnOnce() -> String) {
        if self.started.elapsed() >= QUIET_FOR {
            self.bar.set_position(ticks);
            self.bar.set_message(state());
        }
    }
}
