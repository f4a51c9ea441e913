//! A tower defence that is played as real games are, with an input in nearly every frame.
//!
//! A click builds the chosen tower at the cursor. The wave reaches the bridge after 30 seconds, and the game
//! crashes if a mortar stands there. [`Controls`] lists the ways in which a front end may send such a play.

use std::ops::Range;
use std::panic::{self, AssertUnwindSafe};

use event_core::{Runner, Simulation, prelude::*};
use fastrand::Rng;
use serde::{Deserialize, Serialize};

use crate::{Planted, pick};

const BRIDGE: [Range<u16>; 2] = [300..320, 200..220];
const FRAME_MS: u32 = 17;
const WAVE_MS: u32 = 1_800 * FRAME_MS;
const LONGEST_FRAME_MS: u32 = 50;

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum Tower {
    #[default]
    Archer,
    Frost,
    Mortar,
}

#[derive(Event, Clone, Debug, Serialize, Deserialize)]
#[event(input)]
pub enum Command {
    Choose(Tower),
    /// A tower's hotkey is down, which overrides the choice for this frame.
    Hold(Tower),
    Click,
    Cursor(Cursor),
    Elapsed(u32),
}

#[derive(Event, Clone, Copy, Debug, Default, Serialize, Deserialize)]
#[event(input)]
pub struct Cursor {
    x: u16,
    y: u16,
}

/// The frame's time in milliseconds.
#[derive(Event, Clone, Debug, Serialize, Deserialize)]
#[event(input)]
pub struct Elapsed(u32);

/// The whole state of a gamepad. A choice counts from the next frame on.
#[derive(Event, Clone, Debug, Serialize, Deserialize)]
#[event(input)]
pub struct Pad {
    cursor: Cursor,
    choice: Option<Tower>,
    is_clicked: bool,
    ms: u32,
}

#[derive(Event, Serialize, Deserialize)]
pub struct Built(Tower, Cursor);

events!(pub struct Events<Command, Cursor, Elapsed, Pad, Built>);

/// What a front end sends in each frame.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum Controls {
    /// The cursor, in the nine frames of ten in which it moves.
    #[default]
    Cursor,
    FrameTime,
    /// The frame's time and the cursor. The game counts at most 50 ms for a frame.
    ClampedFrameTime,
    BothAsTypes,
    BothAsVariants,
    HeldKey,
    Pad,
    /// A pad's state, with the frame's time as one of its fields.
    TimedPad,
}

impl Controls {
    pub const ALL: [(Self, &str); 8] = [
        (Self::Cursor, "a cursor in most frames"),
        (Self::FrameTime, "the frame's time"),
        (Self::ClampedFrameTime, "a cursor, and a frame's time that is clamped"),
        (Self::BothAsTypes, "cursor and time, as two types"),
        (Self::BothAsVariants, "cursor and time, in one enum"),
        (Self::HeldKey, "a held key"),
        (Self::Pad, "a pad's whole state"),
        (Self::TimedPad, "a pad's whole state, with the time"),
    ];

    /// The fewest inputs that crash the game.
    pub fn minimum(self) -> usize {
        match self {
            Self::Pad | Self::TimedPad => 2,
            Self::Cursor | Self::HeldKey => 3,
            Self::FrameTime | Self::BothAsTypes | Self::BothAsVariants => 4,
            Self::ClampedFrameTime => 3 + WAVE_MS.div_ceil(LONGEST_FRAME_MS) as usize,
        }
    }

    /// The inputs of a frame in which the player does what `pad` says.
    fn inputs(self, pad: Pad, held: Tower, has_moved: bool) -> Vec<Input> {
        let (cursor, time) = (Input::Cursor(pad.cursor), Input::Elapsed(Elapsed(pad.ms)));
        let mut inputs = match self {
            Self::Pad | Self::TimedPad => return vec![Input::Pad(pad)],
            Self::Cursor => Vec::from_iter((has_moved || pad.is_clicked).then_some(cursor)),
            Self::FrameTime => pad.is_clicked.then_some(cursor).into_iter().chain([time]).collect(),
            Self::ClampedFrameTime | Self::BothAsTypes => vec![cursor, time],
            Self::BothAsVariants => {
                [Command::Cursor(pad.cursor), Command::Elapsed(pad.ms)].map(Input::Command).into()
            }
            Self::HeldKey => vec![cursor, Input::Command(Command::Hold(held))],
        };
        let choice = pad.choice.filter(|_| self != Self::HeldKey).map(Command::Choose);
        let commands = pad.is_clicked.then_some(Command::Click).into_iter().chain(choice);
        inputs.extend(commands.map(Input::Command));
        inputs
    }
}

/// An input of any of the game's types.
#[derive(Clone)]
pub enum Input {
    Command(Command),
    Cursor(Cursor),
    Elapsed(Elapsed),
    Pad(Pad),
}

impl Input {
    pub fn send(self, outbox: &mut Outbox<'_, Events>) {
        match self {
            Self::Command(command) => outbox.send(command),
            Self::Cursor(cursor) => outbox.send(cursor),
            Self::Elapsed(elapsed) => outbox.send(elapsed),
            Self::Pad(pad) => outbox.send(pad),
        }
    }
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Towers {
    controls: Controls,
    cursor: Cursor,
    chosen: Tower,
    on_bridge: Option<Tower>,
    ms: u32,
}

impl Towers {
    pub fn with(controls: Controls) -> Self {
        Self { controls, ..Self::default() }
    }

    fn build(&mut self, tower: Tower, outbox: &mut Outbox<'_, Events>) {
        if BRIDGE[0].contains(&self.cursor.x) && BRIDGE[1].contains(&self.cursor.y) {
            self.on_bridge = Some(tower);
        }
        outbox.send(Built(tower, self.cursor));
    }
}

impl Simulation for Towers {
    type Events = Events;

    fn tick(&mut self, events: &mut Events) {
        let (inbox, mut outbox) = events.split();
        let mut ms = inbox.read::<Elapsed>().last().map_or(0, |elapsed| elapsed.0);
        let mut held = None;
        self.cursor = inbox.read::<Cursor>().last().copied().unwrap_or(self.cursor);
        for command in inbox.read::<Command>() {
            match *command {
                Command::Choose(tower) => self.chosen = tower,
                Command::Hold(tower) => held = Some(tower),
                Command::Click => self.build(held.unwrap_or(self.chosen), &mut outbox),
                Command::Cursor(cursor) => self.cursor = cursor,
                Command::Elapsed(elapsed) => ms = elapsed,
            }
        }
        for pad in inbox.read::<Pad>() {
            (self.cursor, ms) = (pad.cursor, pad.ms);
            if pad.is_clicked {
                self.build(self.chosen, &mut outbox);
            }
            self.chosen = pad.choice.unwrap_or(self.chosen);
        }
        self.ms = self.ms.saturating_add(match self.controls {
            Controls::Cursor | Controls::HeldKey | Controls::Pad => FRAME_MS,
            Controls::ClampedFrameTime => ms.min(LONGEST_FRAME_MS),
            _ => ms,
        });
        let is_blocked = self.on_bridge == Some(Tower::Mortar);
        assert!(self.ms < WAVE_MS || !is_blocked, "the wave has no way past the mortar");
    }
}

impl Planted for Towers {
    type Input = Command;
    const NAME: &str = "a tower defence";
    const BUGS: usize = 1;
    const EPISODE: u64 = 2000;

    fn new(_: u64) -> Self {
        Self::default()
    }

    fn even(rng: &mut Rng) -> Command {
        let tower = [Tower::Archer, Tower::Frost, Tower::Mortar][rng.usize(..3)];
        let cursor = Cursor { x: rng.u16(..640), y: rng.u16(..480) };
        pick(rng, &[(1, Command::Choose(tower)), (1, Command::Click), (1, Command::Cursor(cursor))])
    }

    fn by_hand(&self, rng: &mut Rng) -> Vec<Command> {
        vec![Self::even(rng)]
    }
}

/// The inputs of each frame of a play, and its crash report. The player builds some 30 towers in about 1,800
/// frames, and one of them is a mortar on the bridge.
///
/// # Panics
///
/// If the runner cannot record the game.
pub fn long_crash(controls: Controls, seed: u64) -> (Vec<Vec<Input>>, Vec<u8>) {
    let (mut rng, mut play) = (Rng::with_seed(seed), Vec::new());
    let mut runner = Runner::new(Towers::with(controls)).unwrap();
    let chosen_at = rng.u32(100..1_500);
    let built_at = chosen_at + rng.u32(10..100);
    let (mut cursor, mut held) = (Cursor { x: 100, y: 100 }, Tower::Archer);
    for frame in 0.. {
        let has_moved = rng.u8(..10) > 0;
        if has_moved {
            cursor.x = cursor.x.saturating_add_signed(rng.i16(-9..=9)).min(639);
            cursor.y = cursor.y.saturating_add_signed(rng.i16(-9..=9)).min(BRIDGE[1].start - 1);
        }
        let choice = match frame {
            _ if frame == chosen_at => Some(Tower::Mortar),
            _ if (chosen_at..=built_at).contains(&frame) => None,
            _ => pick(&mut rng, &[(200, None), (1, Some(Tower::Archer)), (1, Some(Tower::Frost))]),
        };
        let (is_clicked, ms) = (rng.u8(..60) == 0, rng.u32(FRAME_MS - 3..=FRAME_MS + 3));
        let mut pad = Pad { cursor, choice, is_clicked, ms };
        if frame == built_at {
            let [x, y] = BRIDGE.map(|range| rng.u16(range));
            (pad.cursor, pad.is_clicked) = (Cursor { x, y }, true);
        }
        held = choice.unwrap_or(held);
        let inputs = controls.inputs(pad, held, has_moved);
        inputs.iter().for_each(|input| input.clone().send(&mut runner.inputs().split().1));
        play.push(inputs);
        if panic::catch_unwind(AssertUnwindSafe(|| runner.step().unwrap())).is_err() {
            break;
        }
    }
    (play, runner.reporter().write_to(Vec::new(), &[]).unwrap())
}
