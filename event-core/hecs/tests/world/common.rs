//! The components, the world and the game that the tests share.

use event_core::{RecordingError, Runner, Simulation};
use hecs::Entity;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Health {
    pub points: u32,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Name(pub String);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Frozen;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Target(pub Entity);

event_hecs::world! {
    pub struct World { name: Name, health: Health, target: Target, frozen: Frozen }
}

event_core::events!(pub struct NoEvents<>);

#[derive(Default, Serialize, Deserialize)]
pub struct Game<W> {
    pub world: W,
}

impl<W: Serialize + DeserializeOwned> Simulation for Game<W> {
    type Events = NoEvents;

    fn tick(&mut self, _: &mut NoEvents) {}
}

pub fn save(game: impl Simulation) -> Vec<u8> {
    Runner::new(game).unwrap().save().unwrap()
}

pub fn load<S: Simulation + Default>(save: &[u8]) -> Result<Runner<S>, RecordingError> {
    let mut runner = Runner::new(S::default())?;
    runner.load(save).map(|()| runner)
}

pub fn through_runner(world: &World) -> World {
    let runner = load::<Game<World>>(&save(Game { world: world.clone() })).unwrap();
    runner.state().world.clone()
}

pub fn through_postcard(world: &World) -> World {
    postcard::from_bytes(&postcard::to_stdvec(world).unwrap()).unwrap()
}

pub fn through_json(world: &World) -> World {
    serde_json::from_str(&serde_json::to_string(world).unwrap()).unwrap()
}

pub type Row = (Entity, Option<Name>, Option<Health>, Option<Target>, Option<Frozen>);

/// All that a query sees, in its order.
pub fn rows(world: &hecs::World) -> Vec<Row> {
    type All<'a> =
        (Entity, Option<&'a Name>, Option<&'a Health>, Option<&'a Target>, Option<&'a Frozen>);
    let mut query = world.query::<All<'_>>();
    (query.iter().map(|(id, a, b, c, d)| (id, a.cloned(), b.cloned(), c.cloned(), d.cloned())))
        .collect()
}

#[track_caller]
pub fn assert_says(error: impl ToString, expected: &str) {
    let message = error.to_string();
    assert!(message.contains(expected), "{expected:?} is not in: {message}");
}
