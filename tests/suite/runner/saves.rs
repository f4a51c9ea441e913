//! A save and a recording open in a later build, or are refused with the cause.

use event_core::prelude::*;
use event_core::{RecordingError, Runner};
use serde::{Deserialize, Serialize};

use super::scripted::{Scripted, differences, outline, recorded, report, run};
use super::walk::{Step, stroll, walk};
use crate::support::{assert_contains, wire_events};

mod released {
    use super::*;

    wire_events! {
        pub struct Hit(pub u8);
        pub struct Heal(pub u8);
    }
    events!(pub struct Events<Hit, Heal>);

    #[derive(Default, Serialize, Deserialize)]
    pub struct World {
        pub health: u32,
        pub name: String,
        pub removed: u8,
        pub heroes: Vec<Hero>,
        pub plain: Timers<Hit>,
        #[serde(with = "event_core::save")]
        pub saved: Timers<Hit>,
    }

    #[derive(Serialize, Deserialize)]
    pub struct Hero {
        pub level: u8,
    }

    pub fn game() -> Scripted<World, Events> {
        let world =
            World { name: "Zoë".into(), heroes: vec![Hero { level: 1 }], ..World::default() };
        Scripted::new(world, |world, events| {
            world.health += events.read::<Hit>().iter().map(|hit| u32::from(hit.0)).sum::<u32>();
            world.removed += 1;
            world.heroes[0].level += 1;
            world.plain.after(3, Hit(1));
            world.saved.after(3, Hit(2));
            world.plain.tick(events);
            world.saved.tick(events);
        })
    }

    pub fn play(runner: &mut Runner<Scripted<World, Events>>) {
        runner.inputs().send(Hit(100));
        run(runner, 5);
        runner.inputs().send(Hit(50));
    }
}

mod patched {
    use super::*;

    wire_events! {
        #[event(version = 2, from = released::Hit)]
        pub struct Hit { pub amount: u32, pub is_critical: bool }
        pub struct Added;
    }
    pub use released::Heal;
    events!(pub struct Events<Added, Heal, Hit>);

    impl From<released::Hit> for Hit {
        fn from(old: released::Hit) -> Self {
            Self { amount: old.0.into(), is_critical: false }
        }
    }

    #[derive(Default, Serialize, Deserialize)]
    pub struct World {
        #[serde(with = "event_core::save")]
        pub saved: Timers<Hit>,
        pub plain: Timers<Hit>,
        #[serde(default)]
        pub added: u32,
        pub heroes: Vec<Hero>,
        pub name: String,
        pub health: u64,
    }

    #[derive(Serialize, Deserialize)]
    pub struct Hero {
        #[serde(default)]
        pub fame: u8,
        pub level: u8,
    }

    pub fn game<const LEVELS: u8, const LAST_FUSE: u32>() -> Scripted<World, Events, 1> {
        Scripted::patched(World::default(), |world, events| {
            world.health +=
                events.read::<Hit>().iter().map(|hit| u64::from(hit.amount)).sum::<u64>();
            world.added += 1;
            world.heroes[0].fame += 1;
            world.heroes[0].level += LEVELS;
            world.plain.after(3, Hit { amount: 1, is_critical: false });
            let amount = if world.added == 5 { LAST_FUSE } else { 2 };
            world.saved.after(3, Hit { amount, is_critical: false });
            world.plain.tick(events);
            world.saved.tick(events);
            events.send(Added);
        })
    }
}

fn released_save() -> Vec<u8> {
    let mut runner = Runner::new(released::game()).unwrap();
    released::play(&mut runner);
    runner.save().unwrap()
}

#[test]
fn a_save_opens_after_fields_and_events_were_added_reordered_and_migrated() {
    let mut runner = Runner::new(patched::game::<1, 2>()).unwrap();
    runner.load(&released_save()).unwrap();
    let world = &runner.state().state;
    assert_eq!(
        (world.health, &*world.name, world.added, world.heroes[0].level),
        (106, "Zoë", 0, 6)
    );
    run(&mut runner, 3);
    assert_eq!(runner.state().state.health, 106 + 50 + 3 * 3);
}

#[test]
fn a_playback_compares_what_both_builds_have_and_nothing_else() {
    let file = recorded(released::game(), released::play);
    assert_eq!(differences(patched::game::<1, 2>(), &file), []);
    assert_eq!(differences(patched::game::<2, 2>(), &file)[0].path, "heroes[0].level");
    assert_eq!(differences(patched::game::<1, 9>(), &file)[0].path, "saved::V2[1][1].amount");
}

#[test]
fn a_field_with_an_alias_is_compared_and_a_new_one_beside_a_removed_one_is_not() {
    #[derive(Default, Serialize, Deserialize)]
    struct Renamed {
        #[serde(default)]
        added: u8,
        #[serde(default, alias = "heroes")]
        party: Vec<patched::Hero>,
        #[serde(default)]
        guests: Vec<u8>,
        #[serde(alias = "health")]
        life: u32,
    }
    fn game<const LEVELS: u8, const LIFE: u32>() -> Scripted<Renamed, released::Events, 1> {
        Scripted::patched(Renamed::default(), |world, _| {
            (world.added, world.life) = (9, LIFE);
            world.party[0].level += LEVELS;
            world.guests.push(1);
        })
    }
    // In this frame, `health` has the default of `added`, and `removed` a number too.
    let file = recorded(released::game(), |runner| run(runner, 1));
    assert_eq!(differences(game::<1, 0>(), &file), []);
    assert_eq!(differences(game::<2, 0>(), &file)[0].path, "party[0].level");
    assert_eq!(differences(game::<1, 7>(), &file).len(), 1);

    let file = recorded(released::game(), |runner| {
        runner.inputs().send(released::Hit(7));
        run(runner, 1);
    });
    assert_eq!(differences(game::<1, 7>(), &file), []);
    assert_eq!(differences(game::<1, 8>(), &file)[0].path, "life");
}

#[test]
fn a_load_that_fails_names_the_cause() {
    fn refusal<
        S: Default + Serialize + serde::de::DeserializeOwned,
        R: event_core::SerdeRegistry,
    >() -> RecordingError {
        Runner::new(Scripted::<S, R>::new(S::default(), |_, _| {}))
            .unwrap()
            .load(&released_save())
            .unwrap_err()
    }
    #[derive(Default, Serialize, Deserialize)]
    struct Heroes<H> {
        heroes: Vec<H>,
    }
    #[derive(Default, Serialize, Deserialize)]
    struct Famous {
        fame: u8,
    }
    #[derive(Default, Serialize, Deserialize)]
    struct Named {
        name: u8,
    }
    wire_events!(
        struct Hit(i8);
    );
    events!(struct Changed<Hit>);
    events!(struct Lacking<released::Heal>);

    assert_contains(
        refusal::<Heroes<Famous>, released::Events>(),
        "`heroes[0]`: missing field `fame`; give a new field a `#[serde(default)]`",
    );
    assert_contains(
        refusal::<Named, released::Events>(),
        "the save cannot be loaded: `name`: invalid type: string",
    );
    assert_contains(
        refusal::<released::World, Changed>(),
        "`Hit`: since the save was written: type changed",
    );
    assert_contains(refusal::<released::World, Lacking>(), "`Hit`: the save holds this event");
}

#[test]
fn a_save_that_is_cut_or_changed_at_any_byte_is_refused_and_changes_nothing() {
    let mut runner = Runner::new(walk()).unwrap();
    let save = runner.save().unwrap();
    stroll(&mut runner, [3]);
    runner.inputs().send(Step(4));
    let before = (runner.save().unwrap(), outline(&report(&runner)));

    for at in 0..save.len() {
        let mut changed = save.clone();
        changed[at] ^= 1 << (at % 8);
        assert_contains(runner.load(&changed).unwrap_err(), "damaged");
        assert_contains(
            runner.load(&save[..at]).unwrap_err(),
            if at == 0 { "empty" } else { "cut short" },
        );
    }
    assert_contains(runner.load(&[&save[..], b"\n"].concat()).unwrap_err(), "damaged");
    assert_contains(runner.load(&report(&runner)).unwrap_err(), "it is a recording");
    assert_eq!((runner.save().unwrap(), outline(&report(&runner))), before);
}

/// A save in the layout of format 1, with a right checksum and with its contents not compressed.
fn sealed(format: u32, len: u32, contents: &[u8]) -> Vec<u8> {
    let stored = contents.len() as u16;
    let block = [&[1], &stored.to_le_bytes()[..], &(!stored).to_le_bytes(), contents].concat();
    let checked = [&format.to_le_bytes()[..], &len.to_le_bytes(), &block].concat();
    [b"\x89EVSAV\r\n", &crc32fast::hash(&checked).to_le_bytes()[..], &checked].concat()
}

#[test]
fn a_hostile_save_is_refused() {
    let mut runner = Runner::new(walk()).unwrap();
    let mut refusal =
        |contents: &[u8]| runner.load(&sealed(1, contents.len() as u32, contents)).unwrap_err();
    assert_contains(refusal(&[0x91; 60_000]), "deeper than the limit of 256");
    assert_contains(refusal(&b"\x81\xa1A".repeat(20_000)), "deeper than the limit of 256");
    assert_contains(refusal(b"\xdd\xff\xff\xff\xff"), "malformed");
    assert_contains(refusal(b"\xc6\xff\xff\xff\xff"), "malformed");
    assert_contains(
        runner.load(&sealed(1, u32::MAX, b"")).unwrap_err(),
        "over the limit of 268435456",
    );
    assert_contains(runner.load(&sealed(2, 200 << 20, &[0xff; 30])).unwrap_err(), "damaged");
    assert_contains(runner.load(&sealed(1, 1, b"\xc0\xc0")).unwrap_err(), "damaged");
    assert_contains(
        runner.load(&sealed(3, 0, b"")).unwrap_err(),
        "has format 3, but this build reads only formats 1 to 2",
    );
}
