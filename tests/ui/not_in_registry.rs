use event_core::prelude::*;

#[derive(Event)]
struct Damage;
#[derive(Event)]
struct Heal;

events!(struct GameEvents<Damage>);

fn healer(_: &mut impl Sends<Heal>) {}

fn main() {
    let mut events = GameEvents::new();
    events.send(Heal);
    let _ = events.read::<Heal>();
    let (inbox, mut outbox) = events.split();
    inbox.read::<Heal>();
    healer(&mut outbox);
}

//~ add `Heal` to the `events!` list of `GameEvents`
