//! Whatever dies comes back after a while.

use arena_combat::Died;
use arena_world::{Body, Cell, HEIGHT, Kind, WIDTH, body_at, player};
use event_core::prelude::*;
use fastrand::Rng;
use hecs::World;

use crate::events::{News, Spawn};

/// Nothing appears this close to the player.
const SAFE_DISTANCE: u8 = 6;

pub fn schedule_respawns(timers: &mut Timers<Spawn>, inbox: &impl Reads<Died>) {
    for died in inbox.read::<Died>() {
        let ticks = match died.kind {
            Kind::Player => 30,
            Kind::Hunter => 80,
            Kind::Barrel => 200,
        };
        timers.after(ticks, Spawn(died.kind));
    }
}

pub fn spawn(
    world: &mut World,
    rng: &mut Rng,
    inbox: &impl Reads<Spawn>,
    outbox: &mut impl Sends<News>,
) {
    for &Spawn(kind) in inbox.read::<Spawn>() {
        let at = free_cell(world, rng);
        world.spawn((Body::new(kind, at),));
        if kind == Kind::Player {
            outbox.send(News::PlayerEnters);
        }
    }
}

/// The arena has ten cells for each body, so this ends soon.
fn free_cell(world: &World, rng: &mut Rng) -> Cell {
    loop {
        let cell = Cell { x: rng.i8(0..WIDTH), y: rng.i8(0..HEIGHT) };
        let is_safe = player(world).is_none_or(|(_, body)| body.at.distance(cell) > SAFE_DISTANCE);
        if cell.is_floor() && is_safe && body_at(world, cell).is_none() {
            return cell;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::bare_queues::{readable, sent_by};

    #[test]
    fn the_player_comes_back_after_30_ticks() {
        let (mut timers, mut world) = (Timers::new(), World::new());
        schedule_respawns(
            &mut timers,
            &readable([Died { kind: Kind::Player, at: Cell { x: 0, y: 0 } }]),
        );
        assert_eq!(sent_by(|spawns| (0..29).for_each(|_| timers.tick(spawns))), []);

        let spawns = readable(sent_by(|spawns| timers.tick(spawns)));
        let news = sent_by(|news| spawn(&mut world, &mut Rng::with_seed(0), &spawns, news));
        assert_eq!((news, player(&world).is_some()), (vec![News::PlayerEnters], true));
    }
}
