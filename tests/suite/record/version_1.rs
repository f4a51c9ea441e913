//! The files in `tests/data` are format 1 as it was released. Never regenerate them.

use std::collections::BTreeMap;

use event_core::prelude::*;
use event_core::{Recorder, Replay, Schema};

use crate::support::{frame, wire_events};

const RECORDING: &[u8] = include_bytes!("../../data/v1.evlog");
const SCHEMA: &str = include_str!("../../data/v1.schema.json");

wire_events! {
    #[event(input)]
    struct Join { name: String, id: uuid::Uuid, color: (u8, u8, u8) }
    #[event(name = "Damage")]
    struct DamageV1(u8);
    #[event(version = 2, from = DamageV1)]
    struct Damage { amount: i32, critical: bool, source: Source }
    enum Source { Fall, Trap(f32), Chain(Vec<Source>), Player { id: u64, weapon: Option<char> } }
    struct Scores(BTreeMap<String, u128>, (i8, i16, u16, u32, i64, i128, f64));
    struct Tick;
}
events!(#[derive(Debug, PartialEq)] struct Game<Join, Damage, Scores, Tick>);

impl From<DamageV1> for Damage {
    fn from(old: DamageV1) -> Self {
        Self { amount: old.0.into(), critical: false, source: Source::Fall }
    }
}

fn frames() -> [Game; 3] {
    let chain = Source::Chain(vec![Source::Fall, Source::Player { id: 7, weapon: Some('⚔') }]);
    [
        frame(|events: &mut Game| {
            events.send(Join {
                name: "Zoë\x1b[2J\u{9b}".into(),
                id: uuid::Uuid::from_u128(1),
                color: (255, 128, 0),
            });
            events.send(Tick);
        }),
        Game::new(),
        frame(|events: &mut Game| {
            events.send(Damage { amount: -300, critical: true, source: Source::Trap(1.5) });
            events.send(Damage { amount: 12, critical: false, source: chain });
            events.send(Scores(
                [("Zoë".into(), u128::MAX)].into(),
                (-1, -2, 3, 4, -5, i128::MIN, f64::INFINITY),
            ));
            events.send_batch([Tick, Tick]);
        }),
    ]
}

#[test]
fn the_recording_opens_whole() {
    let mut replay = Replay::<Game, _>::new(RECORDING).unwrap();
    assert_eq!(replay.metadata()["seed"], "42");
    for expected in frames() {
        assert_eq!(frame::<Game>(|events| assert!(replay.feed_all(events).unwrap())), expected);
    }
    assert!(!replay.feed_all(&mut Game::new()).unwrap());
}

#[test]
fn the_schema_file_opens_with_the_same_fingerprint() {
    let (committed, current) = (Schema::from_json(SCHEMA).unwrap(), Schema::of::<Game>().unwrap());
    assert_eq!(current, committed);
    assert_eq!([committed.fingerprint(), current.fingerprint()], [0x460d869d7b0a2deb; 2]);
}

#[test]
fn this_build_still_writes_these_bytes() {
    let mut recorder = Recorder::with_metadata(Vec::new(), [("seed", 42)]).unwrap();
    frames().iter().for_each(|events| recorder.record(events).unwrap());
    let (recording, schema) = (recorder.finish().unwrap(), Schema::of::<Game>().unwrap().to_json());
    assert_eq!((recording.as_slice(), schema.as_str()), (RECORDING, SCHEMA));
}
