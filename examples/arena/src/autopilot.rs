//! Plays when no one else does. Like a player, it only looks and sends commands.

use std::collections::HashSet;

use anyhow::Result;
use arena_movement::Command;
use arena_world::{Body, Cell, Direction, Kind, body_at, player};

use crate::game::Game;
use crate::session::Session;

const TICKS_PER_COMMAND: u64 = 2;

/// Plays so many frames at full speed, or to the end of a replay.
pub fn run(session: &mut Session, frames: u64) -> Result<()> {
    for _ in 0..frames {
        if !session.step(command(session.view().0))? {
            break;
        }
    }
    Ok(())
}

/// Faces the nearest hunter and shoots if it is in line, or else lines up with it. If barrels wall
/// it in, no hunter ever comes, so it shoots the one in its way.
pub fn command(game: &Game) -> Option<Command> {
    let (_, me) = player(&game.world).filter(|_| game.frame.is_multiple_of(TICKS_PER_COMMAND))?;
    let mut bodies = game.world.query::<&Body>();
    let hunters = bodies.iter().filter(|body| body.kind == Kind::Hunter);
    let target = hunters.min_by_key(|hunter| hunter.at.distance(me.at))?.at;

    let (dx, dy) = (target.x - me.at.x, target.y - me.at.y);
    let horizontal = if dx < 0 { Direction::Left } else { Direction::Right };
    let vertical = if dy < 0 { Direction::Up } else { Direction::Down };
    let (along, across) =
        if dx.abs() > dy.abs() { (horizontal, vertical) } else { (vertical, horizontal) };
    let is_in_line = dx == 0 || dy == 0;
    let way = if is_in_line { along } else { across };
    let is_barred = || has_barrel(game, me.at.toward(way)) && is_cut_off(game, me.at, target);
    Some(if me.facing == way && (is_in_line || is_barred()) {
        Command::Fire
    } else {
        Command::Move(way)
    })
}

fn has_barrel(game: &Game, cell: Cell) -> bool {
    body_at(&game.world, cell).is_some_and(|(_, body)| body.kind == Kind::Barrel)
}

fn is_cut_off(game: &Game, from: Cell, to: Cell) -> bool {
    let (mut reached, mut open) = (HashSet::from([from]), vec![from]);
    while let Some(cell) = open.pop().filter(|_| !reached.contains(&to)) {
        let around = Direction::ALL.map(|direction| cell.toward(direction)).into_iter();
        open.extend(
            around.filter(|&it| it.is_floor() && !has_barrel(game, it) && reached.insert(it)),
        );
    }
    !reached.contains(&to)
}
