//! Walking and shooting.

use event_core::prelude::*;
use hecs::{Entity, World};

use crate::events::{Command, Fired, Hit, Step};
use crate::world::{Body, Bullet, Kind, body_at, player};

const BITE_DAMAGE: u8 = 1;

pub fn obey(
    world: &mut World,
    inbox: &impl Reads<Command>,
    outbox: &mut (impl Sends<Step> + Sends<Fired>),
) {
    let Some((who, _)) = player(world) else { return };
    let mut body = world.get::<&mut Body>(who).expect("it was just found");
    for command in inbox.read::<Command>() {
        match *command {
            Command::Move(direction) => {
                body.facing = direction;
                outbox.send(Step { who, to: body.at.toward(direction) });
            }
            Command::Fire => outbox.send(Fired { from: body.at, toward: body.facing }),
        }
    }
}

/// A hunter that walks into the player bites.
pub fn walk(world: &mut World, inbox: &impl Reads<Step>, outbox: &mut impl Sends<Hit>) {
    for step in inbox.read::<Step>().iter().filter(|step| step.to.is_floor()) {
        let obstacle = body_at(world, step.to).map(|(_, body)| body.kind);
        // It may have died since it chose this step.
        let Ok(mut walker) = world.get::<&mut Body>(step.who) else { continue };
        match (walker.kind, obstacle) {
            (_, None) => walker.at = step.to,
            (Kind::Hunter, Some(Kind::Player)) => {
                outbox.send(Hit { at: step.to, damage: BITE_DAMAGE });
            }
            _ => {}
        }
    }
}

pub fn fly_bullets(
    world: &mut World,
    damage: u8,
    inbox: &impl Reads<Fired>,
    outbox: &mut impl Sends<Hit>,
) {
    let mut spent = Vec::new();
    for fired in inbox.read::<Fired>() {
        world.spawn((Bullet { at: fired.from, toward: fired.toward },));
    }
    for (entity, bullet) in world.query::<(Entity, &mut Bullet)>().iter() {
        // Its own cell counts too, or a hunter that walks toward it would pass through.
        let path = [bullet.at, bullet.at.toward(bullet.toward)];
        let is_target =
            |&cell: &_| body_at(world, cell).is_some_and(|(_, body)| body.kind != Kind::Player);
        let target = path.into_iter().find(is_target);
        outbox.send_batch(target.map(|at| Hit { at, damage }));
        bullet.at = path[1];
        if target.is_some() || !bullet.at.is_floor() {
            spent.push(entity);
        }
    }
    for entity in spent {
        world.despawn(entity).expect("it was just found");
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::grid::{Cell, Direction};
    use crate::systems::{readable, sent_by};

    fn column(x: i8) -> Cell {
        Cell { x, y: 0 }
    }

    #[test]
    fn a_hunter_walks_up_to_the_player_and_bites() {
        let mut world = World::new();
        world.spawn((Body::new(Kind::Player, column(0)),));
        let who = world.spawn((Body::new(Kind::Hunter, column(2)),));
        let steps = readable([1, 0].map(|x| Step { who, to: column(x) }));
        assert_eq!(
            sent_by(|hits| walk(&mut world, &steps, hits)),
            [Hit { at: column(0), damage: 1 }]
        );
        assert_eq!(world.get::<&Body>(who).unwrap().at, column(1));
    }

    #[test]
    fn a_bullet_flies_until_it_hits() {
        let mut world = World::new();
        world.spawn((Body::new(Kind::Barrel, column(2)),));
        let mut shots = readable([Fired { from: column(0), toward: Direction::Right }]);
        assert_eq!(sent_by(|hits| fly_bullets(&mut world, 4, &shots, hits)), []);
        shots.swap_buffers();
        assert_eq!(
            sent_by(|hits| fly_bullets(&mut world, 4, &shots, hits)),
            [Hit { at: column(2), damage: 4 }]
        );
        assert_eq!(world.len(), 1);
    }
}
