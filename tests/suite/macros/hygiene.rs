//! Generated code does not depend on what is in scope.

#[no_implicit_prelude]
#[allow(dead_code, non_camel_case_types, unused_macros)]
mod hostile {
    struct Result;
    struct Option;
    struct Vec;
    struct Default;
    struct Some;
    struct None;
    struct Ok;
    struct Sized;
    struct u32;
    struct str;
    struct bool;
    struct usize;
    mod core {}
    mod event_core {}
    macro_rules! assert {
        () => {};
    }

    #[derive(::event_core::Event)]
    pub struct E;
    #[derive(::event_core::Event)]
    #[event(capacity = 2)]
    struct F<V>(V);
    #[derive(::event_core::Event)]
    #[event(name = "E", version = 2, from = E, history = 1)]
    struct Inbox;

    impl ::core::convert::From<E> for Inbox {
        fn from(_: E) -> Self {
            Self
        }
    }

    ::event_core::events!(pub struct Registry<E, F<u8>, Inbox>);
}

#[test]
fn shadowed_names_and_private_events_compile() {
    let mut events = hostile::Registry::new();
    events.send(hostile::E);
    events.swap_buffers();
    assert_eq!((events.read::<hostile::E>().len(), events.stats().iter().len()), (1, 3));
}
