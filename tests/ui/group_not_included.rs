use event_core::prelude::*;

#[derive(Event)]
struct Collision;
events!(#[event(group)] struct Physics<Collision>);

events!(struct Game<>);

fn step<R: event_core::Includes<Physics>>(_: &mut Outbox<'_, R>) {}

fn main() {
    step(&mut Game::new().split().1);
    Game::new().send(Collision);
}

//~ add `..Physics` to the `events!` list of `Game`
