//! What the keys do. A pause is only a tick in which the game takes no step.

use std::fs::File;
use std::ops::Range;

use anyhow::Result;
use arena_menu::{Menu, MenuEvents, MenuKey, Quit};
use arena_movement::Command;
use arena_world::Direction;
use event_core::{Playback, RecordingError, Runner};
use ratatui::crossterm::event::KeyCode;

use crate::game::Game;
use crate::session::Session;
use crate::undo::Undo;

/// Ten seconds.
const JUMP: i64 = 200;

#[derive(Default)]
pub struct Controls {
    pub menu: Menu,
    /// The menu runs on while the game stands still, so it has a registry of its own.
    menu_events: MenuEvents,
    commands: Vec<Command>,
    undo: Undo,
    pub is_replay_paused: bool,
}

impl Controls {
    pub fn press(&mut self, key: KeyCode, session: &mut Session) -> Result<()> {
        let playback = match session {
            Session::Playing(runner, _) if key == KeyCode::Char('u') => {
                return Ok(self.undo.go_back(runner)?);
            }
            Session::Playing(..) => {
                self.commands.extend(command(key));
                self.menu_events.send_batch(menu_key(key));
                return Ok(());
            }
            Session::Replaying(playback) => playback,
        };
        match key {
            KeyCode::Char('t') => {
                let runner = Runner::from_save(playback.state().clone(), &playback.save()?)?;
                (*session, self.is_replay_paused) =
                    (Session::Playing(Box::new(runner), None), false);
            }
            KeyCode::Char('p' | ' ') => self.is_replay_paused ^= true,
            KeyCode::Left | KeyCode::Right => {
                self.is_replay_paused = true;
                jump(playback, if key == KeyCode::Left { -1 } else { 1 })?;
            }
            KeyCode::Up => jump(playback, -JUMP)?,
            KeyCode::Down => jump(playback, JUMP)?,
            _ => {}
        }
        Ok(())
    }

    /// Runs the game unless it is paused, and then the menu. Returns `false` when it is time to stop.
    pub fn tick(&mut self, session: &mut Session) -> Result<bool> {
        let commands = self.commands.drain(..);
        if self.menu.selected().is_none() && !self.is_replay_paused {
            if let Session::Playing(runner, _) = session {
                self.undo.remember(runner)?;
            }
            self.is_replay_paused = !session.step(commands)?;
        }
        self.menu_events.swap_buffers();
        self.menu.update(&mut self.menu_events);
        Ok(self.menu_events.read::<Quit>().is_empty())
    }
}

/// It stops at either end of the recording.
fn jump(playback: &mut Playback<Game, File>, frames: i64) -> Result<(), RecordingError> {
    let Range { start, end } = playback.frame_range()?;
    playback.seek(playback.frame().saturating_add_signed(frames).clamp(start, end))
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
