//! The chain from a hit to a death to an explosion, which makes more hits.

use event_core::prelude::*;
use hecs::World;

use crate::events::{Died, Explosion, Fired, Hit, News, Noise, Sound, Spark};
use crate::world::{Body, Kind, body_at};

const BLAST_RADIUS: i8 = 2;
const BLAST_DAMAGE: u8 = 3;

pub fn take_hits(world: &mut World, inbox: &impl Reads<Hit>, outbox: &mut impl Sends<Died>) {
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

pub fn ignite_barrels(inbox: &impl Reads<Died>, outbox: &mut impl Sends<Explosion>) {
    let barrels = inbox.read::<Died>().iter().filter(|died| died.kind == Kind::Barrel);
    outbox.send_batch(barrels.map(|barrel| Explosion { at: barrel.at }));
}

pub fn blast(inbox: &impl Reads<Explosion>, outbox: &mut impl Sends<Hit>) {
    for explosion in inbox.read::<Explosion>() {
        outbox.send_batch(
            explosion.at.around(BLAST_RADIUS).map(|at| Hit { at, damage: BLAST_DAMAGE }),
        );
    }
}

pub fn keep_score(score: &mut u32, inbox: &impl Reads<Died>, outbox: &mut impl Sends<News>) {
    for died in inbox.read::<Died>() {
        match died.kind {
            Kind::Hunter => {
                *score += 10;
                outbox.send(News::HunterDown { score: *score });
            }
            Kind::Player => outbox.send(News::PlayerDown),
            Kind::Barrel => {}
        }
    }
}

pub fn make_sparks(inbox: &impl Reads<Hit>, outbox: &mut impl Sends<Spark>) {
    outbox.send_batch(inbox.read::<Hit>().iter().map(|hit| Spark(hit.at)));
}

pub fn make_noise(inbox: &(impl Reads<Fired> + Reads<Died>), outbox: &mut impl Sends<Sound>) {
    outbox.send_batch(inbox.read::<Fired>().iter().map(|_| Sound::of(Noise::Pew)));
    for died in inbox.read::<Died>() {
        outbox.send(Sound::of(if died.kind == Kind::Barrel { Noise::Boom } else { Noise::Thud }));
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::grid::Cell;
    use crate::systems::{readable, sent_by};

    const AT: Cell = Cell { x: 0, y: 0 };

    #[test]
    fn a_body_dies_once_however_often_it_is_hit() {
        let mut world = World::new();
        world.spawn((Body::new(Kind::Hunter, AT),));
        let mut hit = |times| {
            let hits = readable((0..times).map(|_| Hit { at: AT, damage: 1 }));
            sent_by(|deaths| take_hits(&mut world, &hits, deaths))
        };
        assert_eq!(hit(1), []);
        assert_eq!(hit(5), [Died { kind: Kind::Hunter, at: AT }]);
    }

    #[test]
    fn only_barrels_explode_and_a_blast_stays_in_the_arena() {
        let deaths = readable([Kind::Hunter, Kind::Barrel].map(|kind| Died { kind, at: AT }));
        let explosions = readable(sent_by(|explosions| ignite_barrels(&deaths, explosions)));
        assert_eq!(explosions.read(), [Explosion { at: AT }]);
        assert_eq!(sent_by(|hits| blast(&explosions, hits)).len(), 6);
    }

    #[test]
    fn hunters_score() {
        let (deaths, mut score) = (readable([Died { kind: Kind::Hunter, at: AT }]), 5);
        assert_eq!(
            sent_by(|news| keep_score(&mut score, &deaths, news)),
            [News::HunterDown { score: 15 }]
        );
    }
}
