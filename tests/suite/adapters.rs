//! Types of the user's own, and trait objects, in place of an inbox and an outbox.

use event_core::prelude::*;
use event_core::{Adapter, BufferedWriter, EventSink, EventSource, Readable};

use crate::support::{frame, wire_events};

wire_events! {
    #[event(history = 4)]
    struct Hit(u8);
    #[event(capacity = 2)]
    struct Heal(u8);
    struct Died;
}
events!(<Hit, Heal, Died>);

fn heal(inbox: &impl Reads<Hit>, outbox: &mut impl Sends<Heal>) {
    outbox.send_batch(inbox.read::<Hit>().iter().map(|hit| Heal(hit.0)));
}

struct Logging<S>(S, Vec<String>);

impl<E: std::fmt::Debug, S: Sends<E>> EventSink<E> for Logging<S> {
    fn put(&mut self, event: E) {
        self.1.push(format!("{event:?}"));
        self.0.send(event);
    }
}

#[test]
fn a_wrapper_sees_every_way_of_sending() {
    let mut events = frame(|events: &mut Events| events.send(Hit(1)));
    let (inbox, outbox) = events.split();
    let mut logging = Adapter(Logging(outbox, Vec::new()));
    let (mut timers, mut buffer) = (Timers::new(), BufferedWriter::new());
    heal(&inbox, &mut logging);
    timers.after(1, Died);
    timers.tick(&mut logging);
    buffer.send(Hit(2));
    buffer.apply(&mut logging);
    assert_eq!(logging.try_send(Hit(3)), Ok(()));

    assert_eq!(logging.0.1, ["Heal(1)", "Died", "Hit(2)", "Hit(3)"]);
    assert!(events.stats().iter().map(|queue| queue.pending).eq([2, 1, 1]));
}

#[test]
fn a_slice_is_a_source_that_only_grows() {
    struct Script(Vec<Hit>);
    impl EventSource<Hit> for Script {
        fn readable(&self) -> Readable<'_, Hit> {
            self.0.as_slice().into()
        }
    }

    let (mut script, mut reader) = (Adapter(Script(vec![Hit(1)])), EventReader::new());
    assert!(reader.read(&script).eq(&[Hit(1)]));
    script.0.0.push(Hit(2));
    assert!(reader.read(&script).eq(&[Hit(2)]));
    assert_eq!(script.read::<Hit>().len(), 2);
}

#[test]
fn trait_objects_keep_positions_and_hand_back_what_does_not_fit() {
    trait Hears: EventSource<Hit> + EventSource<Died> {}
    impl<T: EventSource<Hit> + EventSource<Died>> Hears for T {}
    trait Says: EventSink<Heal> + EventSink<Died> {}
    impl<T: EventSink<Heal> + EventSink<Died>> Says for T {}

    fn script(inbox: &dyn Hears, outbox: &mut dyn Says) {
        let (inbox, mut outbox) = (Adapter(inbox), Adapter(outbox));
        assert!(EventReader::<Hit>::new().read(&inbox).eq(&[Hit(1), Hit(2), Hit(3)]));
        heal(&inbox, &mut outbox);
        assert_eq!(outbox.try_send(Heal(4)), Err(Heal(4)));
        outbox.send_batch(inbox.read::<Died>().iter().cloned());
    }

    let mut events = frame(|events: &mut Events| events.send(Hit(1)));
    events.send_batch([Hit(2), Hit(3)]);
    events.send(Died);
    events.swap_buffers();
    let (inbox, outbox) = events.split();
    script(&Adapter(inbox), &mut Adapter(outbox));
    events.swap_buffers();
    assert_eq!((events.read(), events.read()), (&[Heal(2), Heal(3)][..], &[Died][..]));
}
