//! A few turns in a dungeon. Run it with `cargo run --example dungeon`.
//!
//! The inventory consumes its key, so the world never sees it. Armour lowers damage before health
//! reads it, in the frame of the hit. Poison repeats until an antidote cancels it.

use event_core::{FeedbackLoop, TimerId, prelude::*};

const ARMOUR: u32 = 4;

#[derive(Event, Clone, Copy, Debug, PartialEq)]
enum Key {
    Forward,
    Antidote,
}

/// Something in the dungeon strikes the hero.
#[derive(Event, Clone, Copy, Debug)]
enum Hit {
    Rat,
    Spider,
    Troll,
}

#[derive(Event, Clone, Copy)]
struct Damage {
    amount: u32,
    is_poison: bool,
}

events!(struct DungeonEvents<Key, Hit, Damage>);

struct Hero {
    health: u32,
    steps: usize,
    poison: Option<TimerId>,
}

fn inventory(hero: &mut Hero, intervals: &mut Intervals<Damage>, inbox: &mut impl Edits<Key>) {
    inbox.retain::<Key>(|key| {
        let is_ours = *key == Key::Antidote;
        if let Some(poison) = hero.poison.take_if(|_| is_ours) {
            println!("  you drink the antidote");
            intervals.cancel(poison);
        }
        !is_ours
    });
}

/// Any key that gets this far is a step into the next room.
fn explore(hero: &mut Hero, inbox: &impl Reads<Key>, outbox: &mut impl Sends<Hit>) {
    for _ in inbox.read::<Key>() {
        println!("  you step forward");
        outbox.send_batch([Hit::Rat, Hit::Spider, Hit::Troll].get(hero.steps).copied());
        hero.steps += 1;
    }
}

fn wound(
    hero: &mut Hero,
    intervals: &mut Intervals<Damage>,
    inbox: &impl Reads<Hit>,
    outbox: &mut impl Sends<Damage>,
) {
    for hit in inbox.read::<Hit>() {
        let amount = match hit {
            Hit::Rat => 3,
            Hit::Spider => 5,
            Hit::Troll => 12,
        };
        println!("  a {hit:?} hits for {amount}");
        outbox.send(Damage { amount, is_poison: false });
        if matches!(hit, Hit::Spider) {
            hero.poison = Some(intervals.every(2, Damage { amount: 2, is_poison: true }));
        }
    }
}

/// Softens blows, and consumes those that it stops. It is no help against poison.
fn armour(inbox: &mut impl Edits<Damage>) {
    inbox.retain::<Damage>(|damage| {
        if !damage.is_poison {
            println!("  your armour takes {}", damage.amount.min(ARMOUR));
            damage.amount = damage.amount.saturating_sub(ARMOUR);
        }
        damage.amount > 0
    });
}

fn health(hero: &mut Hero, inbox: &impl Reads<Damage>) {
    for damage in inbox.read::<Damage>() {
        hero.health = hero.health.saturating_sub(damage.amount);
        let cause = if damage.is_poison { "poison" } else { "the blow" };
        println!("  {cause} costs you {}, which leaves {}", damage.amount, hero.health);
    }
}

fn main() -> Result<(), FeedbackLoop> {
    use Key::{Antidote, Forward};
    let turns: [&[Key]; 8] =
        [&[Forward], &[Forward], &[], &[], &[], &[], &[Antidote, Forward], &[]];

    let (mut events, mut intervals) = (DungeonEvents::new(), Intervals::new());
    let mut hero = Hero { health: 30, steps: 0, poison: None };
    let mut health_by_turn = Vec::new();
    for (turn, keys) in (1..).zip(turns) {
        println!("turn {turn}: {keys:?}");
        events.send_batch(keys.iter().copied());
        intervals.tick(&mut events);
        events.swap_buffers();

        // Each round reads what the last one sent: keys, then hits, then damage. Within a round,
        // a system sees what those above it left.
        events.settle_mut(8, |inbox, outbox| {
            inventory(&mut hero, &mut intervals, inbox);
            explore(&mut hero, inbox, outbox);
            wound(&mut hero, &mut intervals, inbox, outbox);
            armour(inbox);
            health(&mut hero, inbox);
        })?;
        health_by_turn.push(hero.health);
    }

    // The antidote's key was no step, the rat did no harm, and the poison struck only twice.
    assert_eq!(hero.steps, 3);
    assert_eq!(health_by_turn, [30, 29, 29, 27, 27, 25, 17, 17]);
    Ok(())
}

#[test]
fn the_hero_ends_as_expected() {
    main().unwrap();
}
