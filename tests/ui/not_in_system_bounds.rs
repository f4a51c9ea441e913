use event_core::prelude::*;

struct Damage;
struct Heal;

fn system(inbox: &impl Reads<Damage>, outbox: &mut impl Sends<Damage>) {
    inbox.read::<Heal>();
    outbox.send(Heal);
}

fn main() {}

//~ add the bound `Reads<Heal>`
