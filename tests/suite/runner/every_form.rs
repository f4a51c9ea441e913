//! A state with each form that a save can hold. The samples `v*.forms.evsave` in `tests/data` have it.

use std::collections::HashMap;

use event_core::Simulation;
use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

event_core::events!(pub struct NoEvents<>);

#[derive(Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct EveryForm {
    pub wide: (u128, i128, i128),
    pub in_order: IndexMap<u8, char>,
    pub markers: (Marker, Option<Marker>, ()),
    pub bytes: std::ffi::CString,
    pub spells: Vec<Spell>,
    #[serde(flatten)]
    pub purse: Purse,
    /// Format 1 could not store `Some(None)`.
    pub target: Option<Option<u8>>,
}

#[derive(Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Marker;

#[derive(Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind")]
pub enum Spell {
    Rest,
    Fire { damage: f64 },
}

#[derive(Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Purse {
    pub gold: i64,
    pub gems: HashMap<String, u16>,
}

impl EveryForm {
    pub fn new(target: Option<Option<u8>>) -> Self {
        Self {
            wide: (u128::MAX, i128::MIN, 1 << 63),
            in_order: [(2, 'é'), (1, 'a')].into(),
            markers: (Marker, Some(Marker), ()),
            bytes: c"sixteen bytes !!".into(),
            spells: vec![Spell::Rest, Spell::Fire { damage: 0.1 }],
            purse: Purse { gold: -900, gems: [("ruby".into(), 300), ("opal".into(), 1)].into() },
            target,
        }
    }
}

impl Simulation for EveryForm {
    type Events = NoEvents;

    fn tick(&mut self, _: &mut NoEvents) {}
}
