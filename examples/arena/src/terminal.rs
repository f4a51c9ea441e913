//! The loop in a terminal: keys, a fixed tick, and drawing.

use std::time::{Duration, Instant};

use anyhow::Result;
use ratatui::DefaultTerminal;
use ratatui::crossterm::event::{self, KeyCode, KeyModifiers};

use crate::controls::Controls;
use crate::session::Session;
use crate::ui::Display;

const TICK: Duration = Duration::from_millis(50);
/// After a longer stall, the game slows down rather than rushes.
const MAX_LAG: Duration = Duration::from_millis(250);

pub fn run(session: &mut Session) -> Result<()> {
    // This also sets a panic hook that restores the terminal.
    let mut terminal = ratatui::try_init()?;
    let result = play(&mut terminal, session);
    ratatui::restore();
    result
}

fn play(terminal: &mut DefaultTerminal, session: &mut Session) -> Result<()> {
    let mut display = Display::default();
    let mut controls = Controls::default();
    let mut next_tick = Instant::now();
    loop {
        // A slow terminal draws once for several ticks. The display's reader still misses no news.
        let now = Instant::now();
        if now > next_tick + MAX_LAG {
            next_tick = now;
        }
        while next_tick <= now {
            next_tick += TICK;
            if !controls.tick(session)? {
                return Ok(());
            }
        }
        terminal.draw(|frame| display.draw(frame, session, &controls))?;

        while event::poll(next_tick.saturating_duration_since(Instant::now()))? {
            let Some(key) = event::read()?.as_key_press_event() else { continue };
            let is_interrupt =
                key.code == KeyCode::Char('c') && key.modifiers.contains(KeyModifiers::CONTROL);
            if is_interrupt || matches!(key.code, KeyCode::Char('q') | KeyCode::Esc) {
                return Ok(());
            }
            controls.press(key.code, session)?;
        }
    }
}
