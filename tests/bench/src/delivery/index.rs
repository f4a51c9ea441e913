//! Each entity takes the damage that is aimed at it.

use bevy_ecs::prelude::{Component, Entity, EntityEvent, On, Query, World};
use event_core::EventIndex;
use foldhash::HashMap;

use super::workload::{Hit, with};
use crate::harness::{Contender, header, row};

const EVENTS: usize = 10_000;
/// Too many for the branch predictor to learn.
const FRAMES: usize = 32;

/// `frame` adds each hit to its target's wounds. The targets differ from call to call.
fn contender<S: 'static>(
    entities: u32,
    state: S,
    frame: impl Fn(&mut S, &[Hit], &mut [u32]) + 'static,
) -> Contender<'static> {
    let mut rng = fastrand::Rng::with_seed(1);
    let hit = |_| Hit { target: rng.u32(..entities), amount: rng.u32(1..10) };
    let hits = Vec::from_iter((0..EVENTS * FRAMES).map(hit));
    with((state, vec![0; entities as usize], 0), move |(state, wounds, turn)| {
        *turn = (*turn + 1) % FRAMES;
        wounds.fill(0);
        frame(state, &hits[*turn * EVENTS..][..EVENTS], wounds);
        (1_u32..).zip(&*wounds).map(|(place, wound)| u64::from(wound ^ place)).sum()
    })
}

fn map_of_vecs(entities: u32, empty: fn(&mut HashMap<u32, Vec<Hit>>)) -> Contender<'static> {
    contender(entities, HashMap::default(), move |map, hits, wounds| {
        empty(map);
        hits.iter().for_each(|&hit| map.entry(hit.target).or_default().push(hit));
        for (entity, wound) in (0..).zip(wounds) {
            if let Some(hits) = map.get(&entity) {
                *wound += hits.iter().map(|hit| hit.amount).sum::<u32>();
            }
        }
    })
}

fn observers(entities: u32) -> Contender<'static> {
    #[derive(EntityEvent)]
    struct Damage {
        entity: Entity,
        amount: u32,
    }
    #[derive(Component)]
    struct Wound(u32);

    fn hurt(damage: On<Damage>, mut wounds: Query<&mut Wound>) {
        wounds.get_mut(damage.entity).unwrap().0 += damage.amount;
    }

    let mut world = World::new();
    let ids = Vec::from_iter((0..entities).map(|_| world.spawn(Wound(0)).observe(hurt).id()));
    let query = world.query::<&mut Wound>();
    contender(entities, (world, query), move |(world, query), hits, wounds| {
        for hit in hits {
            world.trigger(Damage { entity: ids[hit.target as usize], amount: hit.amount });
        }
        for (&id, wound) in ids.iter().zip(wounds) {
            *wound = std::mem::take(&mut query.get_mut(world, id).unwrap().0);
        }
    })
}

fn by_target(entities: u32) {
    let ours = contender(entities, EventIndex::new(), |index, hits, wounds| {
        let by_target = index.group(hits, |hit| hit.target);
        for (entity, wound) in (0..).zip(wounds) {
            *wound += by_target.get(&entity).map(|hit| hit.amount).sum::<u32>();
        }
    });
    let cleared = map_of_vecs(entities, HashMap::clear);
    let kept = map_of_vecs(entities, |map| map.values_mut().for_each(Vec::clear));
    let plain = contender(entities, (), |(), hits, wounds| {
        hits.iter().for_each(|hit| wounds[hit.target as usize] += hit.amount);
    });
    row(&format!("{entities} entities"), [ours, cleared, kept, observers(entities), plain]);
}

pub fn run() {
    header(
        &format!("{EVENTS} events by target"),
        &[
            "foldhash map of `Vec`s",
            "the same, keeping its `Vec`s",
            "bevy_ecs observers",
            "plain loop",
        ],
    );
    by_target(10_000);
    by_target(100);
}
