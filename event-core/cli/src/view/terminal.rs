//! Puts the terminal into raw mode, runs the viewer's main loop, and restores the terminal afterwards,
//! even after an error, a panic or a signal.

use std::io::{self, IsTerminal};
use std::mem::ManuallyDrop;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;
use std::{iter, panic, process};

use anyhow::{Context, Result, ensure};
use event_core::Limits;
use ratatui::backend::CrosstermBackend;
use ratatui::crossterm::event::{self, Event};
use ratatui::crossterm::terminal::{self, EnterAlternateScreen};
use ratatui::crossterm::{cursor, execute};
use ratatui::{DefaultTerminal, Terminal};
use signal_hook::{consts, flag, low_level};

use super::draw::draw;
use super::keys::press;
use super::model::Viewer;
use super::threads;
use crate::input::{check_one_stdin, name};
use crate::source::is_stdin;

/// How long the main loop waits for a key before it checks for other work. So the screen is redrawn
/// this often while files are being read.
const TICK: Duration = Duration::from_millis(40);
/// How long to wait for a worker thread's result before drawing without it. Most frames are read within
/// this time, so stepping through them does not flash an empty pane.
const PATIENCE: Duration = Duration::from_millis(8);
/// The exit code after a panic on any thread. Rust uses the same code for a panic on the main thread.
const PANICKED: i32 = 101;

/// Whether the viewer has changed the terminal's mode and still has to restore it.
static IS_TAKEN: AtomicBool = AtomicBool::new(false);

pub fn run(file: &Path, other: Option<&Path>, limits: Limits) -> Result<()> {
    ensure!(
        io::stdout().is_terminal(),
        "`view` needs a terminal, and standard output is not one; `dump` prints the events as text"
    );
    other.map(|other| check_one_stdin([file, other])).transpose()?;
    let paths: Vec<_> = iter::once(file).chain(other).collect();
    ensure!(
        !(paths.iter().copied().any(is_stdin) && io::stdin().is_terminal()),
        "standard input is a terminal; pipe a recording in, or name a file"
    );
    exit_on_panic();
    let mut viewer =
        Viewer::open(paths.into_iter().map(|path| (path, name(path))).collect(), limits)?;
    with_terminal(|terminal, signal| interact(&mut viewer, terminal, signal))
}

/// Installs a panic hook that restores the terminal, prints the message and exits the process. Without
/// it, after a panic on one thread the others would keep drawing, and wait forever for that thread's
/// results.
pub fn exit_on_panic() {
    let report = panic::take_hook();
    panic::set_hook(Box::new(move |panic| {
        let _no_more_drawing = io::stdout().lock();
        _ = give_back();
        report(panic);
        process::exit(PANICKED);
    }));
}

/// Switches the terminal to raw mode and to the alternate screen.
fn take() -> io::Result<DefaultTerminal> {
    // Hold the lock throughout, so that the panic hook cannot restore the terminal halfway through this
    // setup.
    let mut stdout = io::stdout().lock();
    IS_TAKEN.store(true, Relaxed);
    terminal::enable_raw_mode()?;
    execute!(stdout, EnterAlternateScreen)?;
    Terminal::new(CrosstermBackend::new(io::stdout()))
}

/// Restores the terminal, unless it was never changed or has been restored already.
fn give_back() -> io::Result<()> {
    let mut stdout = io::stdout().lock();
    if !IS_TAKEN.swap(false, Relaxed) {
        return Ok(());
    }
    ratatui::try_restore().and(execute!(stdout, cursor::Show))
}

/// Runs `body` with the terminal in raw mode, and then restores the terminal.
///
/// A signal such as SIGTERM only stores its number in the second argument of `body`. So `body` must
/// poll that value, and return soon after it is not 0. The signal ends the process once the terminal is
/// restored.
pub fn with_terminal(
    body: impl FnOnce(&mut DefaultTerminal, &AtomicUsize) -> Result<()>,
) -> Result<()> {
    let signal = Arc::new(AtomicUsize::new(0));
    let mut numbers = consts::TERM_SIGNALS.to_vec();
    #[cfg(unix)]
    numbers.push(consts::SIGHUP);
    for number in numbers {
        flag::register_usize(number, signal.clone(), number as usize)?;
    }

    let terminal = take().context("cannot use the terminal");
    // Never drop the `Terminal`: its `Drop` shows the cursor, and panics if the window has been closed.
    // `give_back` shows the cursor instead.
    let result = terminal.and_then(|terminal| body(&mut ManuallyDrop::new(terminal), &signal));
    let restored = give_back();

    if let number @ 1.. = signal.load(Relaxed) {
        low_level::emulate_default_handler(number as i32)?;
    }
    result.and(restored.context("cannot restore the terminal"))
}

/// The main loop: draws the screen and handles keys, until the user quits or a signal arrives.
fn interact(
    viewer: &mut Viewer,
    terminal: &mut DefaultTerminal,
    signal: &AtomicUsize,
) -> Result<()> {
    // Keys are read on a thread of their own, since crossterm's read never returns once the terminal
    // has been closed.
    let (sender, events) = mpsc::channel();
    threads::spawn("keys", move || while sender.send(event::read()).is_ok() {})?;

    let mut is_stale = true;
    while signal.load(Relaxed) == 0 {
        if is_stale || viewer.has_news() {
            let is_busy = viewer.update(PATIENCE);
            let columns = viewer.viewport.columns;
            terminal.draw(|frame| draw(viewer, frame))?;
            #[cfg(all(test, unix))]
            crate::view::tests::panics::panic_if_asked();
            is_stale = is_busy || columns != viewer.viewport.columns;
        }
        let first = match events.recv_timeout(TICK) {
            Err(RecvTimeoutError::Timeout) => continue,
            event => event?,
        };
        for event in iter::once(first).chain(events.try_iter()) {
            if let Event::Key(key) = event.context("cannot read the keys")?
                && !key.is_release()
            {
                if press(viewer, key).is_break() {
                    return Ok(());
                }
                // Update after each key, since the next key may depend on the result, such as where a
                // search ends.
                viewer.update(PATIENCE);
            }
        }
        is_stale = true;
    }
    Ok(())
}
