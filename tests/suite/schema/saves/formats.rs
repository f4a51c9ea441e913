//! Saves inside the formats that users write.

use event_core::Timers;
use event_core::save::{self, Saveable};
use serde::{Deserialize, Serialize};

use super::sample::{Game, played};
use crate::support::{AllKinds, Census, Plain, SendsAll, assert_contains, frame};

pub struct Out<'a, T>(pub &'a T);

impl<T: Saveable> Serialize for Out<'_, T> {
    fn serialize<S: serde::Serializer>(&self, output: S) -> Result<S::Ok, S::Error> {
        save::serialize(self.0, output)
    }
}

pub fn to_value(saved: &impl Saveable) -> serde_json::Value {
    serde_json::to_value(Out(saved)).unwrap()
}

pub fn from_value<T: Saveable>(value: serde_json::Value) -> Result<T, String> {
    save::deserialize(value).map_err(|error| error.to_string())
}

/// One save in postcard, in JSON and in RON.
pub struct Files {
    postcard: Vec<u8>,
    json: String,
    ron: String,
}

impl Files {
    pub fn of(saved: &impl Saveable) -> Self {
        Self {
            postcard: postcard::to_stdvec(&Out(saved)).unwrap(),
            json: serde_json::to_string(&Out(saved)).unwrap(),
            ron: ron::to_string(&Out(saved)).unwrap(),
        }
    }

    /// What a later build gets, which must be the same from each format.
    #[track_caller]
    pub fn open<T: Saveable>(&self) -> T {
        let first = self.load_postcard::<T>().unwrap();
        assert_eq!(to_value(&self.load_json::<T>().unwrap()), to_value(&first));
        assert_eq!(to_value(&self.load_ron::<T>().unwrap()), to_value(&first));
        first
    }

    fn load_postcard<T: Saveable>(&self) -> postcard::Result<T> {
        save::deserialize(&mut postcard::Deserializer::from_bytes(&self.postcard))
    }

    fn load_json<T: Saveable>(&self) -> serde_json::Result<T> {
        let mut input = serde_json::Deserializer::from_str(&self.json);
        let loaded = save::deserialize(&mut input)?;
        input.end()?;
        Ok(loaded)
    }

    fn load_ron<T: Saveable>(&self) -> ron::Result<T> {
        let mut input = ron::Deserializer::from_str(&self.ron)?;
        let loaded = save::deserialize(&mut input)?;
        input.end()?;
        Ok(loaded)
    }
}

/// What a later build gets from a save of `saved`.
#[track_caller]
pub fn reopen<T: Saveable>(saved: &impl Saveable) -> T {
    Files::of(saved).open()
}

#[track_caller]
pub fn assert_refused<T: Saveable>(saved: &impl Saveable, parts: &[&str]) {
    let files = Files::of(saved);
    // postcard drops the message of an error.
    assert!(files.load_postcard::<T>().is_err(), "it opened");
    let json = files.load_json::<T>().err().expect("it opened");
    let ron = files.load_ron::<T>().err().expect("it opened");
    for part in parts {
        assert_contains(&json, part);
        assert_contains(&ron, part);
    }
}

// Never regenerate the files.
pub const BINARY: &[u8] = include_bytes!("../../../data/v1.save.bin");
pub const JSON: &str = include_str!("../../../data/v1.save.json");
const RON: &str = include_str!("../../../data/v1.save.ron");
pub const BINARY_V2: &[u8] = include_bytes!("../../../data/v2.save.bin");
pub const JSON_V2: &str = include_str!("../../../data/v2.save.json");
const RON_V2: &str = include_str!("../../../data/v2.save.ron");

/// The plain form shows the counters too.
fn plain(game: Game) -> serde_json::Value {
    serde_json::to_value((game.events, game.timers, game.intervals, game.reader)).unwrap()
}

#[track_caller]
fn assert_is_played(game: Game) {
    assert_eq!(plain(game), plain(played()));
}

#[test]
fn the_samples_open_and_are_what_this_build_writes() {
    assert_is_played(postcard::from_bytes(BINARY_V2).unwrap());
    assert_is_played(serde_json::from_str(JSON_V2).unwrap());
    assert_is_played(ron::from_str(RON_V2).unwrap());
    assert_eq!(postcard::to_stdvec(&played()).unwrap(), BINARY_V2);
    assert_eq!(serde_json::to_string(&played()).unwrap(), JSON_V2.trim_end());
}

#[test]
fn the_first_form_opens_whole() {
    // That form counts the events that `retain` consumed as the last of their frame.
    let mut expected = plain(played());
    *expected.pointer_mut("/0/damage/V3/0/distances").unwrap() = serde_json::json!([3, 2]);
    let games: [Game; 3] = [
        postcard::from_bytes(BINARY).unwrap(),
        serde_json::from_str(JSON).unwrap(),
        ron::from_str(RON).unwrap(),
    ];
    games.into_iter().for_each(|game| assert_eq!(plain(game), expected));
}

#[test]
fn reformatted_text_reads_like_the_original() {
    let sorted = serde_json::to_value(played()).unwrap();
    let pretty = serde_json::to_string_pretty(&sorted).unwrap().replace('\n', "\r\n");
    assert_is_played(serde_json::from_reader(pretty.as_bytes()).unwrap());
    assert_is_played(serde_json::from_value(sorted).unwrap());

    let plain = ron::ser::PrettyConfig::new().new_line("\r\n");
    let terse = plain.clone().extensions(ron::extensions::Extensions::all()).struct_names(true);
    for style in [plain.clone().escape_strings(false), plain, terse] {
        let text = ron::ser::to_string_pretty(&played(), style).unwrap();
        assert_is_played(ron::from_str(&text).unwrap());
    }
}

#[test]
fn a_save_fits_in_a_tagged_or_flattened_struct() {
    #[derive(Serialize, Deserialize)]
    #[serde(tag = "kind")]
    enum File {
        Quick {
            #[serde(flatten)]
            game: Game,
        },
    }
    let json = serde_json::to_string(&File::Quick { game: played() }).unwrap();
    let File::Quick { game } = serde_json::from_str(&json).unwrap();
    assert_is_played(game);
}

#[test]
fn saves_and_snapshots_fit_in_a_tagged_enum_in_ron() {
    #[derive(Serialize, Deserialize)]
    #[serde(tag = "version")]
    enum File {
        First { game: Game, plain: AllKinds, timers: Timers<Plain> },
    }
    let (census, mut timers) = (Census::default(), Timers::new());
    let events = frame(|events: &mut AllKinds| events.send_each(1, &census));
    timers.after(3, Plain(1, census));
    let file = File::First { game: played(), plain: events.clone(), timers: timers.clone() };
    let File::First { game, plain, timers: loaded } =
        ron::from_str(&ron::to_string(&file).unwrap()).unwrap();
    assert_eq!((plain, loaded), (events, timers));
    assert_is_played(game);
}

#[test]
fn code_that_is_generic_over_registries_can_save() {
    fn copy<R: event_core::SerdeRegistry>(events: &R) -> R {
        reopen(events)
    }
    assert_is_played(Game { events: copy(&played().events), ..played() });
}
