//! Hunters look for the player. Each search is on its own, so they run on the workers.

use std::collections::VecDeque;

use event_core::prelude::*;
use hecs::{Entity, World};

use crate::events::{Step, Think};
use crate::grid::{Cell, Direction, HEIGHT, WIDTH};
use crate::world::{Body, Kind, player};

pub fn wake_hunters(world: &World, outbox: &mut impl Sends<Think>) {
    for (hunter, body) in world.query::<(Entity, &Body)>().iter() {
        if body.kind == Kind::Hunter {
            outbox.send(Think { hunter, from: body.at });
        }
    }
}

/// Searches outward from the player, around barrels, until it reaches the hunter.
pub fn find_path(world: &World, think: &Think, outbox: &mut impl Sends<Step>) {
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
    use crate::systems::sent_by;

    #[test]
    fn a_hunter_goes_around_a_barrel() {
        let mut world = World::new();
        let [.., who] = [(Kind::Player, 0), (Kind::Barrel, 1), (Kind::Hunter, 2)]
            .map(|(kind, x)| world.spawn((Body::new(kind, Cell { x, y: 0 }),)));
        let [think] = &sent_by(|thoughts| wake_hunters(&world, thoughts))[..] else { panic!() };
        assert_eq!(
            sent_by(|steps| find_path(&world, think, steps)),
            [Step { who, to: Cell { x: 2, y: 1 } }]
        );
    }
}
