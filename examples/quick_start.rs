//! Two events, one system and a loop. Run it with `cargo run --example quick_start`.

use event_core::prelude::*;

#[derive(Event)]
struct Damage {
    amount: u32,
}

#[derive(Event)]
struct PlayerDied;

events!(struct GameEvents<Damage, PlayerDied>);

fn combat(health: &mut u32, inbox: &impl Reads<Damage>, outbox: &mut impl Sends<PlayerDied>) {
    for damage in inbox.read::<Damage>() {
        if (1..=damage.amount).contains(health) {
            outbox.send(PlayerDied);
        }
        *health = health.saturating_sub(damage.amount);
    }
}

fn main() {
    let mut events = GameEvents::new();
    let mut health = 100;

    while events.read::<PlayerDied>().is_empty() {
        events.send(Damage { amount: 40 });
        events.swap_buffers();

        let (inbox, mut outbox) = events.split();
        combat(&mut health, &inbox, &mut outbox);
        println!("health: {health}");
    }
    println!("the player died\n\n{}", events.stats());
}
