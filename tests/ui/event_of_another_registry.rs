use event_core::{EventOf, Registry, prelude::*};

#[derive(Event)]
struct A;
#[derive(Event)]
struct B;

events!(struct Other<A>);
events!(struct Game<B>);

fn plugin<R: Registry>(_: &mut Vec<R>)
where
    A: EventOf<R>,
    B: EventOf<R>,
{
}

fn main() {
    plugin(&mut vec![Game::new()]);
}

//~ `A` is not an event of `Game`
