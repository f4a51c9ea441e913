//! A game with its pause menu, its source of input, and its recording if it has one.

use std::fs::File;

use anyhow::{Context, Result, bail, ensure};
use arena_menu::{Menu, Quit};
use arena_movement::Command;
use event_core::{Recorder, Replay};

use crate::autopilot;
use crate::events::ArenaEvents;
use crate::game::{Game, Rules};

/// Fifteen seconds, which is the most that a replay simulates to start from any frame.
const FRAMES_PER_CHECKPOINT: u64 = 300;

pub struct Session {
    pub game: Game,
    pub menu: Menu,
    mode: Mode,
}

enum Mode {
    Playing,
    /// The file is not buffered, so a crash loses at most the frame being written.
    Recording(Box<Recorder<ArenaEvents, File>>),
    Replaying(Box<Replay<ArenaEvents, File>>),
}

impl Session {
    pub fn play(seed: u64) -> Self {
        Self { game: Game::new(seed, Rules::default()), menu: Menu::default(), mode: Mode::Playing }
    }

    pub fn record(file: File, seed: u64) -> Result<Self> {
        let recorder = Recorder::seekable(file, &[("seed", &seed.to_string())])?;
        Ok(Self { mode: Mode::Recording(Box::new(recorder)), ..Self::play(seed) })
    }

    pub fn replay(file: File, rules: Rules) -> Result<Self> {
        let replay = Replay::new(file)?;
        let seed = replay.metadata().get("seed").and_then(|seed| seed.parse().ok());
        let game = Game::new(seed.context("the recording has no seed")?, rules);
        Ok(Self { game, menu: Menu::default(), mode: Mode::Replaying(Box::new(replay)) })
    }

    /// Takes a new replay to just before `frame`, from the nearest checkpoint or else from the start.
    pub fn skip_to(&mut self, frame: u64) -> Result<()> {
        let Mode::Replaying(replay) = &mut self.mode else {
            bail!("only a replay can skip frames")
        };
        // Passing over frames is far quicker than simulating them, so see first that this one exists.
        replay.seek(frame)?;
        replay.skip_frames(frame.saturating_sub(replay.frames()).saturating_add(1))?;
        let frames = replay.frames();
        ensure!(frame < frames, "the recording has only {frames} frames, numbered from 0");

        if let Some(checkpoint) = replay.seek(frame)? {
            self.game.load(&checkpoint.state).context("this build cannot read the checkpoint")?;
        }
        self.run_headless(frame)
    }

    pub fn is_replay(&self) -> bool {
        matches!(self.mode, Mode::Replaying(_))
    }

    /// Runs the game unless it is paused, and then the menu. Returns `false` when it is time to stop.
    pub fn tick(&mut self, commands: impl IntoIterator<Item = Command>) -> Result<bool> {
        if self.menu.selected().is_some() {
            // The other groups keep their events for when the game goes on, and nothing is recorded.
            self.game.events.menu.swap_buffers();
        } else if !self.run_frame(commands)? {
            return Ok(false);
        }
        self.menu.update(&mut self.game.events.menu);
        Ok(self.game.events.read::<Quit>().is_empty())
    }

    /// Returns `false` at the end of a replay, which ignores `commands`.
    fn run_frame(&mut self, commands: impl IntoIterator<Item = Command>) -> Result<bool> {
        if let Mode::Recording(recorder) = &mut self.mode
            && self.game.frame.is_multiple_of(FRAMES_PER_CHECKPOINT)
        {
            recorder.checkpoint(&self.game.save()?)?;
        }
        if let Mode::Replaying(replay) = &mut self.mode {
            if !replay.feed_inputs(&mut self.game.events)? {
                return Ok(false);
            }
        } else {
            self.game.events.send_batch(commands);
        }
        self.game.begin_frame()?;
        match &mut self.mode {
            Mode::Playing => {}
            Mode::Recording(recorder) => recorder.record(&self.game.events)?,
            Mode::Replaying(replay) => replay.verify(&self.game.events)?,
        }
        self.game.end_frame();
        Ok(true)
    }

    pub fn run_headless(&mut self, frames: u64) -> Result<()> {
        while self.game.frame < frames && self.tick(autopilot::command(&self.game))? {}
        Ok(())
    }

    pub fn finish(self) -> Result<()> {
        if let Mode::Recording(recorder) = self.mode {
            recorder.finish()?;
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use arena_combat::Hit;
    use arena_menu::MenuKey;
    use event_core::{RecordingError, Schema};

    use super::*;

    #[test]
    fn a_recording_from_before_the_plugins_has_the_same_fingerprint() {
        let file = include_bytes!("../../../tests/data/v1.arena.evlog");
        let replay = Replay::<ArenaEvents, _>::new(file.as_slice()).unwrap();
        let schema = Schema::of::<ArenaEvents>().unwrap();
        assert_eq!(replay.schema().fingerprint(), schema.fingerprint());
    }

    #[test]
    fn pauses_change_neither_the_game_nor_its_recording() {
        let record = |pauses: &[u64]| {
            let file = tempfile::NamedTempFile::new().unwrap();
            let mut session = Session::record(file.reopen().unwrap(), 5).unwrap();
            for &frame in pauses {
                session.run_headless(frame).unwrap();
                session.game.events.send(MenuKey::Toggle);
                session.run_headless(frame + 1).unwrap();
                for key in [MenuKey::Down, MenuKey::Up, MenuKey::Confirm] {
                    session.game.events.send(key);
                    assert!(session.tick([Command::Fire]).unwrap());
                }
                assert_eq!(session.game.frame, frame + 1);
            }
            session.run_headless(200).unwrap();
            let summary = session.game.summary().unwrap();
            session.finish().unwrap();
            (summary, std::fs::read(file).unwrap())
        };
        assert_eq!(record(&[0, 60, 61, 150]), record(&[]));
    }

    #[test]
    fn a_game_that_is_saved_and_loaded_at_every_frame_is_the_same_game() {
        let (mut original, mut copy) = (Session::play(3), Session::play(3));
        for frame in 1..400 {
            let state = copy.game.save().unwrap();
            copy = Session::play(0);
            copy.game.load(&state).unwrap();
            original.run_headless(frame).unwrap();
            copy.run_headless(frame).unwrap();
            assert_eq!(copy.game.summary().unwrap(), original.game.summary().unwrap());
        }
    }

    #[test]
    fn skipping_simulates_nothing_before_the_checkpoint() {
        let file = tempfile::NamedTempFile::new().unwrap();
        let mut session = Session::record(file.reopen().unwrap(), 5).unwrap();
        session.run_headless(FRAMES_PER_CHECKPOINT + 1).unwrap();
        session.finish().unwrap();

        // Under other rules, simulating a frame in which a bullet hits is an error.
        let skip_to = |frame| {
            Session::replay(file.reopen().unwrap(), Rules { bullet_damage: 7 })?.skip_to(frame)
        };
        skip_to(FRAMES_PER_CHECKPOINT - 1).unwrap_err();
        skip_to(FRAMES_PER_CHECKPOINT).unwrap();
    }

    #[test]
    fn a_changed_rule_is_caught_at_the_first_frame_that_it_changes() {
        let file = tempfile::NamedTempFile::new().unwrap();
        let mut session = Session::record(file.reopen().unwrap(), 5).unwrap();
        let is_by_bullet = |hit: &Hit| hit.damage == Rules::default().bullet_damage;
        while !session.game.events.read::<Hit>().iter().any(is_by_bullet) {
            assert!(session.game.frame < 500, "the autopilot hit nothing");
            session.run_headless(session.game.frame + 1).unwrap();
        }
        let first_hit = session.game.frame - 1;
        session.run_headless(500).unwrap();
        session.finish().unwrap();

        let replay =
            |rules| Session::replay(file.reopen().unwrap(), rules).unwrap().run_headless(u64::MAX);
        replay(Rules::default()).unwrap();
        let error = replay(Rules { bullet_damage: 7 }).unwrap_err();
        let Some(RecordingError::Mismatch(mismatch)) = error.downcast_ref() else {
            panic!("{error}")
        };
        assert_eq!((mismatch.frame, mismatch.path.as_str()), (first_hit, "Hit[0].damage"));
    }
}
