//! Walking and shooting. It builds on the combat plugin, whose hits it sends.

#![expect(missing_docs, reason = "the fields of an example explain themselves")]

use arena_combat::{CombatEvents, Hit};
use arena_world::{Body, Bullet, Cell, Direction, Kind, body_at, player};
use event_core::prelude::*;
use hecs::{Entity, World};
use serde::{Deserialize, Serialize};

const BITE_DAMAGE: u8 = 1;

/// All that comes from outside the simulation, so all that a replay feeds. It is an enum because
/// the order of a move and a shot matters.
#[derive(Event, Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[event(input)]
pub enum Command {
    Move(Direction),
    Fire,
}

/// Someone tries to walk to a neighbouring cell.
#[derive(Event, Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Step {
    pub who: Entity,
    pub to: Cell,
}

#[derive(Event, Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Fired {
    pub from: Cell,
    pub toward: Direction,
}

events! {
    /// The events that this plugin owns.
    #[event(group)]
    pub struct MovementEvents<Command, Step, Fired>
}

/// Moves bodies and bullets by one frame.
pub fn update<R: Includes<MovementEvents> + Includes<CombatEvents>>(
    world: &mut World,
    bullet_damage: u8,
    inbox: &Inbox<'_, R>,
    outbox: &mut Outbox<'_, R>,
) {
    walk(world, inbox, outbox);
    obey(world, inbox, outbox);
    fly_bullets(world, bullet_damage, inbox, outbox);
}

fn obey(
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
fn walk(world: &mut World, inbox: &impl Reads<Step>, outbox: &mut impl Sends<Hit>) {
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

fn fly_bullets(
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

    events!(<..MovementEvents, ..CombatEvents>);

    fn column(x: i8) -> Cell {
        Cell { x, y: 0 }
    }

    fn hits_of_a_frame(world: &mut World, events: &mut Events) -> Vec<Hit> {
        events.swap_buffers();
        let (inbox, mut outbox) = events.split();
        update(world, 4, &inbox, &mut outbox);
        events.combat_events.swap_buffers();
        events.drain::<Hit>().collect()
    }

    #[test]
    fn a_hunter_walks_up_to_the_player_and_bites() {
        let (mut world, mut events) = (World::new(), Events::new());
        world.spawn((Body::new(Kind::Player, column(0)),));
        let who = world.spawn((Body::new(Kind::Hunter, column(2)),));
        events.send_batch([1, 0].map(|x| Step { who, to: column(x) }));
        assert_eq!(hits_of_a_frame(&mut world, &mut events), [Hit { at: column(0), damage: 1 }]);
        assert_eq!(world.get::<&Body>(who).unwrap().at, column(1));
    }

    #[test]
    fn a_bullet_flies_until_it_hits() {
        let (mut world, mut events) = (World::new(), Events::new());
        world.spawn((Body::new(Kind::Barrel, column(2)),));
        events.send(Fired { from: column(0), toward: Direction::Right });
        assert_eq!(hits_of_a_frame(&mut world, &mut events), []);
        assert_eq!(hits_of_a_frame(&mut world, &mut events), [Hit { at: column(2), damage: 4 }]);
        assert_eq!(world.len(), 1);
    }
}
