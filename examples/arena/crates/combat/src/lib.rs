//! The chain from a hit to a death to an explosion, which makes more hits.

#![expect(missing_docs, reason = "the fields of an example explain themselves")]

use arena_world::{Body, Cell, Kind, body_at};
use event_core::prelude::*;
use hecs::World;
use serde::{Deserialize, Serialize};

const BLAST_RADIUS: i8 = 2;
const BLAST_DAMAGE: u8 = 3;

/// Whatever stands in a cell is hurt.
#[derive(Event, Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Hit {
    pub at: Cell,
    pub damage: u8,
}

#[derive(Event, Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Died {
    pub kind: Kind,
    pub at: Cell,
}

/// It is private: no other crate can name it, but the game's recordings and checksums cover it.
#[derive(Event, Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Explosion {
    at: Cell,
}

/// A flash on the screen. A long chain makes more than anyone can see, so a ring keeps the newest.
#[derive(Event, Clone, Debug, PartialEq)]
#[event(transient, capacity = 64, overflow = "drop_oldest")]
pub struct Spark(pub Cell);

events! {
    /// The events that this plugin owns.
    #[event(group)]
    pub struct CombatEvents<Hit, Died, Explosion, Spark>
}

/// Takes each chain one link further. Call it in `settle`, and a chain ends in the frame it began.
pub fn resolve<R: Includes<CombatEvents>>(
    world: &mut World,
    inbox: &Inbox<'_, R>,
    outbox: &mut Outbox<'_, R>,
) {
    take_hits(world, inbox, outbox);
    ignite_barrels(inbox, outbox);
    blast(inbox, outbox);
}

/// Shows each hit. Call it once a frame.
pub fn make_sparks(inbox: &impl Reads<Hit>, outbox: &mut impl Sends<Spark>) {
    outbox.send_batch(inbox.read::<Hit>().iter().map(|hit| Spark(hit.at)));
}

fn take_hits(world: &mut World, inbox: &impl Reads<Hit>, outbox: &mut impl Sends<Died>) {
    for hit in inbox.read::<Hit>() {
        let Some((entity, body)) = body_at(world, hit.at) else { continue };
        if body.health > hit.damage {
            world.get::<&mut Body>(entity).expect("it was just found").health -= hit.damage;
        } else {
            world.despawn(entity).expect("it was just found");
            outbox.send(Died { kind: body.kind, at: body.at });
        }
    }
}

fn ignite_barrels(inbox: &impl Reads<Died>, outbox: &mut impl Sends<Explosion>) {
    let barrels = inbox.read::<Died>().iter().filter(|died| died.kind == Kind::Barrel);
    outbox.send_batch(barrels.map(|barrel| Explosion { at: barrel.at }));
}

fn blast(inbox: &impl Reads<Explosion>, outbox: &mut impl Sends<Hit>) {
    for explosion in inbox.read::<Explosion>() {
        outbox.send_batch(
            explosion.at.around(BLAST_RADIUS).map(|at| Hit { at, damage: BLAST_DAMAGE }),
        );
    }
}

/// A group includes itself, so these need no game.
#[cfg(test)]
mod tests {
    use super::*;

    const AT: Cell = Cell { x: 0, y: 0 };

    fn hit(world: &mut World, times: usize) -> CombatEvents {
        let mut events = CombatEvents::new();
        events.send_batch((0..times).map(|_| Hit { at: AT, damage: 1 }));
        events.swap_buffers();
        events.settle(8, |inbox, outbox| resolve(world, &inbox, outbox)).unwrap();
        events
    }

    #[test]
    fn a_body_dies_once_however_often_it_is_hit() {
        let mut world = World::new();
        world.spawn((Body::new(Kind::Hunter, AT),));
        assert_eq!(hit(&mut world, 1).read::<Died>(), []);
        assert_eq!(hit(&mut world, 5).read::<Died>(), [Died { kind: Kind::Hunter, at: AT }]);
    }

    #[test]
    fn only_barrels_explode_and_a_blast_stays_in_the_arena() {
        let mut world = World::new();
        world.spawn((Body::new(Kind::Barrel, AT),));
        world.spawn((Body::new(Kind::Hunter, Cell { x: 1, y: 0 }),));
        let events = hit(&mut world, 1);
        assert_eq!(events.read::<Died>().len(), 2);
        assert_eq!(events.read::<Explosion>(), [Explosion { at: AT }]);
        assert_eq!(events.read::<Hit>().len(), 1 + 6);
    }
}
