//! What the macros accept.

use std::fmt::Debug;
use std::marker::PhantomData;

use event_core::prelude::*;
use event_core::{EventOf, Registry};

use crate::support::{frame, wire_events};

wire_events! {
    struct Hit<T>(T);
    struct Jump;
}

fn names<R: Registry>() -> Vec<(&'static str, &'static str)> {
    R::default().stats().iter().map(|queue| (queue.field, queue.name)).collect()
}

fn assert_delivers<R: Registry, E: EventOf<R> + Clone + Debug + PartialEq>(event: E) {
    let mut events = frame(|events: &mut R| events.split().1.send(event.clone()));
    assert_eq!(events.split().0.read::<E>(), [event]);
}

#[test]
#[allow(unused_qualifications)]
fn three_forms_in_one_module_share_an_event() {
    mod nested {
        pub(super) use super::Hit;
    }
    events!(<Jump>);
    events!(struct Angled<Jump, nested::Hit<Vec<u8>>>);
    events! { struct Named { small: Hit<u8>, big: Hit<u64>, r#type: Jump } }

    assert_eq!(names::<Events>(), [("jump", "Jump")]);
    assert_eq!(names::<Angled>(), [("jump", "Jump"), ("hit", "Hit")]);
    assert_eq!(names::<Named>(), [("small", "Hit"), ("big", "Hit"), ("type", "Jump")]);
    assert_delivers::<Angled, _>(Hit(vec![1_u8]));
    assert_delivers::<Named, _>(Hit(2_u8));
    assert_delivers::<Named, _>(Hit(3_u64));
}

#[test]
fn no_events_and_trailing_commas() {
    events!(<>);
    events! { struct Braces {} }
    events!(
        struct Comma<Jump>;
    );
    assert!(names::<Events>().is_empty() && names::<Braces>().is_empty());
    assert_eq!(Events::new().settle(1, |_, _| {}), Ok(()));
    assert_delivers::<Comma, _>(Jump);
}

#[test]
#[allow(non_camel_case_types, clippy::upper_case_acronyms)]
fn every_type_name_gives_a_usable_field() {
    wire_events! {
        struct Move; struct Type; struct Crate; struct r#try; struct Gen; struct SELF;
        struct HTTPRequest2Sent; struct DamageV1; struct Größe; struct ping;
    }
    events!(<Move, Type, Crate, r#try, Gen, SELF, HTTPRequest2Sent, DamageV1, Größe, ping>);

    let Events { move_: _, type_: _, crate_: _, try_: _, gen_: _, self_: _, .. } = Events::new();
    let names = names::<Events>();
    assert_eq!(names[3], ("try_", "try"));
    assert!(names[6..].iter().map(|name| name.0).eq([
        "http_request2_sent",
        "damage_v1",
        "größe",
        "ping"
    ]));
}

#[test]
fn cfg_removes_entries_and_registries() {
    events! {
        #[cfg_attr(test, derive(Debug, Default))]
        struct Gated {
            #[cfg(false)]
            missing: DoesNotExist,
            #[cfg(false)]
            jump: Jump,
            #[cfg(test)]
            #[cfg_attr(test, event(name = "Leap"))]
            jump: Jump,
        }
    }
    events!(#[cfg(false)] struct Gated<DoesNotExist>);
    events!(struct Angled<#[cfg(false)] DoesNotExist, Jump>);

    assert_eq!(names::<Gated>(), [("jump", "Leap")]);
    assert_eq!(
        format!("{:?}", Gated::default()),
        "Gated { jump: EventQueue { readable: [], pending: [] } }"
    );
    assert_delivers::<Angled, _>(Jump);
}

#[test]
fn entries_from_a_macro_rules_give_the_same_registry() {
    macro_rules! declare {
        ($vis:vis $name:ident, $size:literal: $($event:ty),*) => {
            #[derive(Event)]
            #[event(capacity = $size)]
            struct Sized;
            events!($vis struct $name<$($event,)* Sized>);
        };
    }
    declare!(pub(crate) Generated, 2: Jump, Hit<u8>);
    let events = Generated::new();
    assert!(!events.jump.has_pending() && !events.hit.has_pending() && events.sized.dropped() == 0);
    assert_delivers::<Generated, _>(Hit(1_u8));
}

#[test]
fn generic_events_with_bounds_constants_and_defaults() {
    #[derive(Event, Clone, Debug, PartialEq)]
    #[event(capacity = N)]
    enum Packed<T: Copy = u8, const N: usize = 2>
    where
        T: Debug,
    {
        Items([T; N]),
    }
    #[derive(Event)]
    struct Marker<T: ?Sized>(PhantomData<T>);
    events! { struct Generic { packed: Packed, wide: Packed<u64, 1>, marker: Marker<str> } }

    assert_delivers::<Generic, Packed>(Packed::Items([1, 2]));
    assert_delivers::<Generic, _>(Packed::Items([1_u64]));
}

#[test]
fn attributes_pass_through() {
    #[derive(Event)]
    struct Opaque;
    events! {
        #[derive(Default, serde::Serialize, serde::Deserialize)]
        #[serde(rename_all = "UPPERCASE")]
        struct Saved { jump: Jump, #[serde(skip)] opaque: Opaque }
    }
    let json = serde_json::to_value(frame(|events: &mut Saved| events.send(Jump))).unwrap();
    assert!(json.as_object().unwrap().keys().eq(["JUMP"]));
    assert_eq!(serde_json::from_value::<Saved>(json).unwrap().read::<Jump>(), [Jump]);
}

#[test]
fn a_bare_queue_holds_borrowed_events_and_the_traits_pass_through_references() {
    fn echo<'a>(inbox: impl Reads<&'a str>, mut outbox: impl Sends<&'a str>) {
        outbox.send_batch(inbox.read().iter().copied());
    }
    let text = String::from("borrowed");
    let (mut from, mut to) = (EventQueue::new(), EventQueue::new());
    from.send(text.as_str());
    from.swap_buffers();
    echo(&from, &mut to);
    echo(&&mut from, &mut &mut to);
    assert_eq!((to.pending_len(), to.read_len()), (2, 0));
}
