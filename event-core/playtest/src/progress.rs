//! Shows a progress bar on the terminal during a long playtest. Nothing is written if the output is a pipe
//! or a file.

use std::cell::LazyCell;
use std::sync::LazyLock;
use std::time::{Duration, Instant};

use indicatif::{MultiProgress, ProgressBar, ProgressStyle};

/// The bar appears only after this much time, so short playtests print nothing.
const QUIET_FOR: Duration = Duration::from_secs(2);

/// The bars of all playtests in the process. Tests run in parallel, and each gets a line of its own.
static LINES: LazyLock<MultiProgress> = LazyLock::new(MultiProgress::new);

pub struct Progress {
    started: Instant,
    /// The bar is created when it is first shown, and clears its line when it is dropped.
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
