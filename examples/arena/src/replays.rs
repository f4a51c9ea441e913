//! Tests of pausing, saving and replaying the arena.

use std::fs::File;

use arena_combat::Hit;
use arena_world::{Body, Direction, Kind};
use event_core::{Playback, RecordingError, Runner, Simulation};
use ratatui::crossterm::event::KeyCode;
use serde::{Deserialize, Serialize};
use tempfile::NamedTempFile;

use crate::autopilot;
use crate::controls::Controls;
use crate::events::ArenaEvents;
use crate::game::{Game, Rules};
use crate::session::Session;

const OTHER_RULES: Rules = Rules { bullet_damage: 7 };

pub fn playing(seed: u64) -> Session {
    Session::play(seed).unwrap()
}

fn runner(session: &mut Session) -> &mut Runner<Game> {
    let Session::Playing(runner, _) = session else { panic!("it is a replay") };
    runner
}

fn record(play: impl FnOnce(&mut Session)) -> NamedTempFile {
    let (file, mut session) = (NamedTempFile::new().unwrap(), playing(5));
    runner(&mut session).record_to(file.reopen().unwrap(), &[]).unwrap();
    play(&mut session);
    file
}

fn replay(file: &NamedTempFile, rules: Rules) -> Session {
    Session::replay(file.reopen().unwrap(), rules).unwrap()
}

fn summary(session: &Session) -> String {
    let (game, events) = session.view();
    game.summary(events).unwrap()
}

#[test]
fn pauses_change_neither_the_game_nor_its_recording() {
    let with_pauses = |pauses: &[u64]| {
        let file = record(|session| {
            let mut controls = Controls::default();
            for frame in 0..200 {
                let keys = [KeyCode::Char('p'), KeyCode::Down, KeyCode::Up, KeyCode::Enter];
                let count = if pauses.contains(&frame) { keys.len() } else { 0 };
                controls.press(KeyCode::Char(' '), session).unwrap();
                for &key in &keys[..count] {
                    controls.press(key, session).unwrap();
                    assert!(controls.tick(session).unwrap());
                }
                assert!(count > 0 || controls.tick(session).unwrap());
                assert_eq!(session.view().0.frame, frame + 1);
            }
        });
        std::fs::read(file).unwrap()
    };
    assert_eq!(with_pauses(&[0, 60, 61, 150]), with_pauses(&[]));
}

#[test]
fn a_game_that_is_saved_and_loaded_at_every_frame_is_the_same_game() {
    let [mut original, mut copy] = [3, 3].map(playing);
    for _ in 0..400 {
        let save = runner(&mut copy).save().unwrap();
        runner(&mut copy).load(&save).unwrap();
        autopilot::run(&mut original, 1).and(autopilot::run(&mut copy, 1)).unwrap();
        assert_eq!(summary(&copy), summary(&original));
    }
}

#[test]
fn a_full_disk_does_not_end_the_game() {
    let [mut recorded, mut plain] = [3, 3].map(playing);
    let disk = std::io::Cursor::new([0; 8000]);
    runner(&mut recorded).record_to(disk, &[]).unwrap();
    autopilot::run(&mut recorded, 300).and(autopilot::run(&mut plain, 300)).unwrap();
    assert_eq!(summary(&recorded), summary(&plain));
    assert!(matches!(recorded, Session::Playing(_, Some(RecordingError::Io(_)))));
}

#[test]
fn a_replay_pauses_steps_back_and_jumps() {
    let mut summaries = Vec::new();
    let file = record(|session| {
        summaries.push(summary(session));
        for _ in 0..700 {
            autopilot::run(session, 1).unwrap();
            summaries.push(summary(session));
        }
    });
    let (mut session, mut controls) = (replay(&file, Rules::default()), Controls::default());
    let (pause, [back, on, earlier, later]) =
        (KeyCode::Char('p'), [KeyCode::Left, KeyCode::Right, KeyCode::Up, KeyCode::Down]);
    let keys = [later, pause, back, on, later, later, back, later, on, earlier, pause, earlier];
    let frames = [201, 201, 200, 201, 401, 601, 600, 700, 700, 500, 501, 302];
    for (key, frame) in keys.into_iter().zip(frames) {
        controls.press(key, &mut session).unwrap();
        controls.tick(&mut session).unwrap();
        assert_eq!(summary(&session), summaries[frame]);
    }
}

#[test]
fn a_seek_simulates_nothing_before_its_checkpoint() {
    let file = record(|session| autopilot::run(session, 601).unwrap());
    // Under other rules, simulating a frame in which a bullet hits is an error.
    let Session::Replaying(mut playback) = replay(&file, OTHER_RULES) else { unreachable!() };
    playback.seek(599).unwrap_err();
    playback.seek(600).unwrap();
}

#[test]
fn a_changed_rule_is_caught_at_the_first_frame_that_it_changes() {
    let mut first_hit = None;
    let file = record(|session| {
        let is_by_bullet = |hit: &Hit| hit.damage == Rules::default().bullet_damage;
        for frame in 0..500 {
            autopilot::run(session, 1).unwrap();
            if session.view().1.read::<Hit>().iter().any(is_by_bullet) {
                first_hit.get_or_insert(frame);
            }
        }
    });
    autopilot::run(&mut replay(&file, Rules::default()), u64::MAX).unwrap();
    let error = autopilot::run(&mut replay(&file, OTHER_RULES), u64::MAX).unwrap_err();
    let Some(RecordingError::Mismatch(mismatch)) = error.downcast_ref() else { panic!("{error}") };
    assert_eq!((Some(mismatch.frame), mismatch.path.as_str()), (first_hit, "Hit[0].damage"));
}

#[test]
fn an_undo_goes_back_by_whole_seconds_and_is_in_the_recording() {
    let mut ending = String::new();
    let file = record(|session| {
        let (mut controls, mut summaries) = (Controls::default(), Vec::new());
        for _ in 0..70 {
            summaries.push(summary(session));
            controls.press(KeyCode::Char(' '), session).unwrap();
            controls.tick(session).unwrap();
        }
        for frame in [40, 20, 0, 0] {
            controls.press(KeyCode::Char('u'), session).unwrap();
            assert_eq!(summary(session), summaries[frame]);
            controls.tick(session).unwrap();
        }
        ending = summary(session);
    });
    let mut session = replay(&file, Rules::default());
    autopilot::run(&mut session, u64::MAX).unwrap();
    assert_eq!(summary(&session), ending);
}

#[test]
fn a_key_takes_over_a_replay_and_plays_on_as_the_recorded_game_did() {
    let mut recorded = playing(7);
    autopilot::run(&mut recorded, 400).unwrap();
    for release in ["v1", "v3"] {
        let file = File::open(format!("../../tests/data/{release}.arena.evlog")).unwrap();
        let mut session = Session::replay(file, Rules::default()).unwrap();
        autopilot::run(&mut session, 250).unwrap();
        Controls::default().press(KeyCode::Char('t'), &mut session).unwrap();
        assert_eq!(runner(&mut session).frame(), 250);
        autopilot::run(&mut session, 150).unwrap();
        assert_eq!(summary(&session), summary(&recorded));
    }
}

#[test]
fn the_worlds_of_a_recording_in_the_old_form_are_compared() {
    /// It turns the barrels, which no event shows.
    #[derive(Serialize, Deserialize)]
    struct Turning(Game);

    impl Simulation for Turning {
        type Events = ArenaEvents;

        fn tick(&mut self, events: &mut ArenaEvents) {
            self.0.tick(events);
            let bodies = self.0.world.query_mut::<&mut Body>().into_iter();
            bodies
                .filter(|body| body.kind == Kind::Barrel)
                .for_each(|it| it.facing = Direction::Up);
        }
    }

    let file = File::open("../../tests/data/v3.arena.evlog").unwrap();
    let mut playback = Playback::new(Turning(Game::new(0, Rules::default())), file).unwrap();
    let error = (0..700).find_map(|_| playback.step().err()).unwrap();
    let RecordingError::Mismatch(mismatch) = error else { panic!("{error}") };
    assert_eq!((mismatch.frame, mismatch.path.as_str()), (600, "world::V1.body[1].facing"));
}
