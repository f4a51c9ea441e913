//! Hunters look for the player. Each search is on its own, so they run on the workers.

use std::collections::VecDeque;

use arena_movement::{MovementEvents, Step};
use arena_world::{Body, Cell, Direction, HEIGHT, Kind, WIDTH, player};
use event_core::{Workers, prelude::*};
use hecs::{Entity, World};
use serde::{Deserialize, Serialize};

const TICKS_PER_STEP: u64 = 6;

/// A hunter wants a path. It is a job for the workers, in the next frame.
#[derive(Event, Clone, Serialize, Deserialize)]
struct Think {
    hunter: Entity,
    from: Cell,
}

events! {
    /// The events that this plugin owns, which are all private.
    #[event(group)]
    pub struct HuntingEvents<Think>
}

/// Steers the hunters of a game whose registry is `R`.
pub struct Hunting<R: Includes<HuntingEvents>> {
    workers: Workers<R>,
}

impl<R: Includes<HuntingEvents>> Default for Hunting<R> {
    fn default() -> Self {
        // There are few searches, but each is long.
        Self { workers: Workers::with_min_batch(2) }
    }
}

/// The workers hold nothing from one frame to the next, so a copy gets new ones.
impl<R: Includes<HuntingEvents>> Clone for Hunting<R> {
    fn clone(&self) -> Self {
        Self::default()
    }
}

impl<R: Includes<HuntingEvents> + Includes<MovementEvents>> Hunting<R> {
    /// Runs one frame. The bounds hold for any game whose events can cross threads.
    pub fn update(&mut self, frame: u64, world: &World, events: &mut R)
    where
        Deferred<R>: Send,
        for<'a> Inbox<'a, R>: Sync,
    {
        if frame.is_multiple_of(TICKS_PER_STEP) {
            let (_, mut outbox) = events.split();
            wake_hunters(world, &mut outbox);
        }
        self.workers.for_each(events, |think: &Think, _, out| find_path(world, think, out));
    }
}

fn wake_hunters(world: &World, outbox: &mut impl Sends<Think>) {
    for (hunter, body) in world.query::<(Entity, &Body)>().iter() {
        if body.kind == Kind::Hunter {
            outbox.send(Think { hunter, from: body.at });
        }
    }
}

/// Searches outward from the player, around barrels, until it reaches the hunter.
fn find_path(world: &World, think: &Think, outbox: &mut impl Sends<Step>) {
    let Some((_, prey)) = player(world) else { return };
    let mut closed = [[false; WIDTH as usize]; HEIGHT as usize];
    let mut close =
        |cell: Cell| !std::mem::replace(&mut closed[cell.y as usize][cell.x as usize], true);
    for body in world.query::<&Body>().iter().filter(|body| body.kind != Kind::Hunter) {
        close(body.at);
    }

    let mut frontier = VecDeque::from([prey.at]);
    while let Some(cell) = frontier.pop_front() {
        for next in Direction::ALL.map(|direction| cell.toward(direction)) {
            if next == think.from {
                return outbox.send(Step { who: think.hunter, to: cell });
            }
            if next.is_floor() && close(next) {
                frontier.push_back(next);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    events!(<..HuntingEvents, ..MovementEvents>);

    #[test]
    fn a_hunter_goes_around_a_barrel() {
        let mut world = World::new();
        let [.., who] = [(Kind::Player, 0), (Kind::Barrel, 1), (Kind::Hunter, 2)]
            .map(|(kind, x)| world.spawn((Body::new(kind, Cell { x, y: 0 }),)));
        let (mut events, mut hunting) = (Events::new(), Hunting::default());
        for frame in 0..2 {
            hunting.update(frame, &world, &mut events);
            events.swap_buffers();
        }
        assert_eq!(events.read::<Step>(), [Step { who, to: Cell { x: 2, y: 1 } }]);
    }
}
