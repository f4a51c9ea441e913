//! The duel in a terminal: its keys and its picture.

use std::io;
use std::time::Duration;

use event_core::{Effect, Effects};
use ratatui::DefaultTerminal;
use ratatui::crossterm::event::{self, KeyCode, KeyModifiers};
use ratatui::widgets::Paragraph;

use crate::game::{Duel, LANES, Pad, Sound, WIDTH};

/// How many of the latest sounds are shown.
const CAPTIONS: usize = 8;

pub struct Screen {
    terminal: DefaultTerminal,
    /// A terminal has no sounds, so each is shown as a word, with its frame.
    captions: Vec<(u64, Sound)>,
}

impl Screen {
    pub fn open() -> io::Result<Self> {
        Ok(Self { terminal: ratatui::try_init()?, captions: Vec::new() })
    }

    /// The last key since the call before, or `None` if the player quits.
    pub fn pad(&mut self) -> io::Result<Option<Pad>> {
        let mut pad = Pad::Idle;
        while event::poll(Duration::ZERO)? {
            let Some(key) = event::read()?.as_key_press_event() else { continue };
            pad = match key.code {
                KeyCode::Up | KeyCode::Char('w') => Pad::Up,
                KeyCode::Down | KeyCode::Char('s') => Pad::Down,
                KeyCode::Char(' ') => Pad::Fire,
                KeyCode::Char('q') | KeyCode::Esc => return Ok(None),
                KeyCode::Char('c') if key.modifiers == KeyModifiers::CONTROL => return Ok(None),
                _ => pad,
            };
        }
        Ok(Some(pad))
    }

    pub fn play(&mut self, sounds: &mut Effects<Sound, Sound>) {
        for effect in sounds.drain() {
            match effect {
                Effect::Play { frame, event } => self.captions.push((frame, event)),
                Effect::Cancel { frame, event } => {
                    if let Some(at) = self.captions.iter().position(|&it| it == (frame, event)) {
                        self.captions.remove(at);
                    }
                }
            }
        }
        self.captions.drain(..self.captions.len().saturating_sub(CAPTIONS));
    }

    pub fn draw(&mut self, duel: &Duel, me: usize) -> io::Result<()> {
        let column = |owner: usize, distance| usize::from([distance, WIDTH - 1 - distance][owner]);
        let mut lanes = [[' '; WIDTH as usize]; LANES as usize];
        for bullet in &duel.bullets {
            lanes[usize::from(bullet.lane)][column(bullet.owner, bullet.distance)] = '-';
        }
        let mut text = String::new();
        for (player, fighter) in duel.fighters.iter().enumerate() {
            let (sign, name) = if player == me { ('@', "you") } else { ('X', "foe") };
            lanes[usize::from(fighter.lane)][column(player, 0)] = sign;
            text += &format!("{sign} {name}: health {}, ammo {}\n", fighter.health, fighter.ammo);
        }
        text.extend(lanes.map(|lane| format!("|{}|\n", String::from_iter(lane))));
        text.extend(self.captions.iter().map(|(_, sound)| format!("{sound:?}! ")));
        text += match duel.frame {
            0 => "\nwaiting for the other player; q quits",
            _ => "\nup and down move, space fires, q quits",
        };
        self.terminal
            .draw(|frame| frame.render_widget(Paragraph::new(text), frame.area()))
            .map(drop)
    }
}

impl Drop for Screen {
    fn drop(&mut self) {
        ratatui::restore();
    }
}
