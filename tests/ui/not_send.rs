use event_core::prelude::*;

#[derive(Event)]
struct Local(std::rc::Rc<u8>);
#[derive(Event)]
struct Job;

events!(<Local, Job>);

fn mailbox() {
    let _ = event_core::Mailbox::<Events>::new(8);
}

fn workers(events: &mut Events) {
    event_core::Workers::new().for_each(events, |_: &Job, _, _| {});
}

fn main() {}

//~ E0277
