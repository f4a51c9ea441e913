use event_core::prelude::*;
use event_core::{Codec, Limits};

use crate::support::{assert_contains, wire_events};

wire_events! {
    struct Damage { amount: u32 }
    #[event(capacity = 1)]
    struct Jump;
    struct Chat(String);
}
#[derive(Event)]
#[event(transient)]
struct Flash;
events!(#[event(group)] struct Net<Chat>);
events!(<Damage, Jump, Flash, #[event(prefix = "net.")] ..Net>);

#[test]
fn an_event_is_sent_by_its_name() {
    let (mut events, mut codec) = (Events::new(), Codec::new().unwrap());
    codec.send_json("Damage", "\u{feff}{\r\n  \"amount\": 5\r\n}\r\n", &mut events).unwrap();
    codec.send_json("Jump", "", &mut events).unwrap();
    codec.send_json("net.Chat", r#""gg""#, &mut events).unwrap();
    assert_contains(
        codec.send_json("Jump", "null", &mut events).unwrap_err(),
        "`Jump`: its ring is full",
    );
    events.swap_buffers();
    assert_eq!(events.read::<Damage>(), [Damage { amount: 5 }]);
    assert_eq!((events.read(), events.read()), (&[Jump][..], &[Chat("gg".into())][..]));
}

#[test]
fn every_float_is_read_exactly() {
    wire_events!(
        struct Aim(f64, f32);
    );
    events!(struct Game<Aim>);
    let (mut events, mut codec) = (Game::new(), Codec::new().unwrap());
    let mut random = fastrand::Rng::with_seed(7);
    let aims = [(); 500].map(|()| Aim(random.f64() * 100.0, random.f32() * 1e-3));
    for Aim(far, near) in &aims {
        codec.send_json("Aim", &format!("[{far}, {near}]"), &mut events).unwrap();
    }
    events.swap_buffers();
    assert_eq!(events.read::<Aim>(), aims);
}

#[test]
fn a_mistake_is_named_and_sends_nothing() {
    let mut limits = Limits::default();
    limits.bytes = 1000;
    let (mut events, mut codec) = (Events::new(), Codec::new().unwrap().with_limits(limits));
    for (name, json, message) in [
        ("damgae", "{}", "no event is named `damgae`; did you mean `Damage`?"),
        ("Chat", "{}", "did you mean `net.Chat`?"),
        ("\x1b[2J", "{}", r"named `\u{1b}[2J`"),
        ("Flash", "null", "`Flash`: a transient event"),
        ("Damage", "{\n\"amount\": -5}", "expected u32 at line 2 column 12"),
        ("Damage", r#"{"amount": 5} x"#, "trailing characters at line 1 column 15"),
        ("Damage", "{}", "`Damage`: missing field `amount`"),
        ("Damage", r#"{"amount": 5, "\u001bkind": 1}"#, r"`Damage`: it has no field `\u{1b}kind`"),
        ("net.Chat", &format!("{:?}", "a".repeat(1000)), "`bytes` limit"),
    ] {
        assert_contains(codec.send_json(name, json, &mut events).unwrap_err(), message);
    }
    assert!(events.stats().iter().all(|queue| queue.pending == 0));
}
