//! The loop in a terminal: keys, a fixed tick, and drawing.

use std::time::{Duration, Instant};

use anyhow::Result;
use arena_menu::MenuKey;
use arena_movement::Command;
use arena_world::Direction;
use ratatui::DefaultTerminal;
use ratatui::crossterm::event::{self, KeyCode, KeyModifiers};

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
    let mut commands = Vec::new();
    let mut next_tick = Instant::now();
    loop {
        // A slow terminal draws once for several ticks. The display's reader still misses no news.
        let now = Instant::now();
        if now > next_tick + MAX_LAG {
            next_tick = now;
        }
        while next_tick <= now {
            next_tick += TICK;
            if !session.tick(commands.drain(..))? {
                return Ok(());
            }
        }
        terminal.draw(|frame| display.draw(frame, session))?;

        while event::poll(next_tick.saturating_duration_since(Instant::now()))? {
            let Some(key) = event::read()?.as_key_press_event() else { continue };
            let is_interrupt =
                key.code == KeyCode::Char('c') && key.modifiers.contains(KeyModifiers::CONTROL);
            if is_interrupt || matches!(key.code, KeyCode::Char('q') | KeyCode::Esc) {
                return Ok(());
            }
            commands.extend(command(key.code));
            session.game.events.send_batch(menu_key(key.code));
        }
    }
}

fn command(key: KeyCode) -> Option<Command> {
    Some(match key {
        KeyCode::Char('w') | KeyCode::Up => Command::Move(Direction::Up),
        KeyCode::Char('s') | KeyCode::Down => Command::Move(Direction::Down),
        KeyCode::Char('a') | KeyCode::Left => Command::Move(Direction::Left),
        KeyCode::Char('d') | KeyCode::Right => Command::Move(Direction::Right),
        KeyCode::Char(' ') => Command::Fire,
        _ => return None,
    })
}

fn menu_key(key: KeyCode) -> Option<MenuKey> {
    Some(match key {
        KeyCode::Char('p') => MenuKey::Toggle,
        KeyCode::Char('w') | KeyCode::Up => MenuKey::Up,
        KeyCode::Char('s') | KeyCode::Down => MenuKey::Down,
        KeyCode::Enter => MenuKey::Confirm,
        _ => return None,
    })
}
