//! A registry with groups does what the flat one does. The model test covers each queue's rules.

use event_core::prelude::*;
use event_core::{Checksum, Codec, Mailbox, Registry, Replay, Schema, SerdeRegistry, Workers};
use serde::{Deserialize, Serialize};

use crate::support::{assert_contains, decode, encode, first_frame, frame, record, wire_events};
use physics::{Collision, Physics};

mod physics {
    use event_core::prelude::*;

    crate::support::wire_events! {
        pub struct Collision(pub u32);
        struct Contact(u32);
    }
    events! {
        #[event(group)]
        #[derive(Clone, Debug, PartialEq, Hash, serde::Serialize, serde::Deserialize)]
        pub struct Physics<Collision, Contact, #[cfg(false)] Missing>
    }

    impl std::hash::Hash for Collision {
        fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
            self.0.hash(state);
        }
    }

    impl std::hash::Hash for Contact {
        fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
            self.0.hash(state);
        }
    }

    pub fn touch<R: Includes<Physics>>(outbox: &mut Deferred<R>, body: u32) {
        outbox.send(Contact(body));
    }

    pub fn step<R: Includes<Physics>>(inbox: &Inbox<'_, R>, outbox: &mut Outbox<'_, R>) {
        outbox.send_batch(inbox.read::<Contact>().iter().map(|contact| Collision(contact.0)));
    }
}

wire_events! {
    #[event(input)]
    struct Click(u8);
    struct Hover;
    struct Quit;
}
events!(#[event(group)] #[derive(Clone, Debug, PartialEq, Serialize, Deserialize)] struct Ui<Click, Hover>);
events! {
    #[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
    struct Game<Quit, ..Physics, #[cfg(false)] ..Missing, ..Ui>
}

fn touched<R: Includes<Physics>>(body: u32) -> R {
    frame(|events| {
        let mut deferred = Deferred::new();
        physics::touch(&mut deferred, body);
        deferred.apply(events);
    })
}

fn names<R: Registry>() -> Vec<String> {
    R::default().stats().iter().map(|queue| format!("{}={}", queue.field, queue.name)).collect()
}

fn checksum(events: &impl SerdeRegistry) -> u64 {
    Checksum::new().events(events).unwrap().finish()
}

#[test]
fn a_plugin_runs_on_its_private_event_in_a_game_and_alone() {
    fn collisions<R: Includes<Physics>>() -> Vec<Collision> {
        let mut events = touched::<R>(7);
        events.settle(2, |inbox, outbox| physics::step(&inbox, outbox)).unwrap();
        events.split().0.read::<Collision>().to_vec()
    }
    assert_eq!([collisions::<Game>(), collisions::<Physics>()], [[Collision(7)], [Collision(7)]]);
}

#[test]
fn a_group_of_another_crate_is_included() {
    events!(<..facade::WindowEvents, facade::Resized>);
    let mut events = const { Events::new() };
    assert_eq!(facade::present(&mut events), 0);
    events.window_events.swap_buffers();
    assert_eq!(facade::present(&mut events), 1);
}

#[test]
fn stats_name_the_group_in_the_field() {
    let expected = [
        "quit=Quit",
        "physics.collision=Collision",
        "physics.contact=Contact",
        "ui.click=Click",
        "ui.hover=Hover",
    ];
    assert_eq!(names::<Game>(), expected);
    assert_eq!(names::<Ui>(), ["click=Click", "hover=Hover"]);
    assert_eq!(Game::new().stats().iter().len(), 5);
}

#[test]
fn an_empty_group_and_more_groups_than_a_branch_holds() {
    macro_rules! groups {
        ($($group:ident $number:literal)*) => {
            $(events!(#[event(group)] struct $group { numbered: Numbered<$number> });)*
            events!(<..Empty, $(..$group,)* Quit>);
        };
    }
    #[derive(Event)]
    struct Numbered<const N: u8>;
    events!(#[event(group)] struct Empty<>);
    groups!(A 0 B 1 C 2 D 3 E 4 F 5 G 6 H 7 I 8);

    let events = frame(|events: &mut Events| events.split().1.send(Numbered::<8>));
    let busy = events.stats().iter().filter(|queue| queue.readable > 0);
    assert!(busy.map(|queue| queue.field).eq(["i.numbered"]));
    assert_eq!(names::<Events>()[9], "quit=Quit");
}

#[test]
fn one_group_swaps_or_clears_while_the_rest_stands_still() {
    let mut game = frame(|game: &mut Game| game.send(Collision(1)));
    game.send(Collision(2));
    for click in 0..3 {
        game.send(Click(click));
        game.ui.swap_buffers();
        assert_eq!((game.read(), game.read()), (&[Click(click)][..], &[Collision(1)][..]));
    }
    game.swap_buffers();
    assert!(game.drain::<Collision>().eq([Collision(2)]));

    game.send(Collision(3));
    game.send(Click(3));
    game.physics.clear();
    game.swap_buffers();
    assert_eq!((game.read::<Collision>().len(), game.read::<Click>().len()), (0, 1));
}

#[test]
fn timers_mailboxes_workers_and_readers_reach_into_groups() {
    let (mut game, mut timers, mut mailbox) = (Game::new(), Timers::new(), Mailbox::<Game>::new(4));
    timers.after(1, Collision(1));
    timers.tick(&mut game);
    mailbox.sender().send(Collision(2)).unwrap();
    mailbox.deliver(&mut game);
    game.swap_buffers();
    assert!(EventReader::<Collision>::new().read(&game).eq(&[Collision(1), Collision(2)]));

    Workers::with_min_batch(1)
        .drain(&mut game, |hit: Collision, _, out| physics::touch(out, hit.0));
    game.swap_buffers();
    let error = game.settle(1, |inbox, outbox| physics::step(&inbox, outbox)).unwrap_err();
    assert!(error.events().eq(["Collision"]));
    assert_eq!(game.physics.collision.pending_len(), 2);
}

#[test]
fn snapshots_hold_private_events() {
    let (game, mut restored) = (touched::<Game>(7), Game::new());
    restored.restore(&game);
    let parsed: Game = serde_json::from_str(&serde_json::to_string(&game).unwrap()).unwrap();
    assert_ne!(game, Game::new());
    assert_eq!([&restored, &parsed, &game.clone()], [&game; 3]);
}

#[test]
fn moving_events_into_groups_changes_no_stored_byte() {
    wire_events!(
        struct Contact(u32);
    );
    events!(struct Flat<Hover, Click, Contact, Collision, Quit>);
    let mut game = touched::<Game>(7);
    let mut flat = frame(|flat: &mut Flat| flat.send(Contact(7)));
    game.send(Click(1));
    flat.send(Click(1));

    assert_eq!(Schema::of::<Game>().unwrap().to_json(), Schema::of::<Flat>().unwrap().to_json());
    assert_eq!((encode(&game), checksum(&game)), (encode(&flat), checksum(&flat)));
    assert_eq!(record([&game]), record([&flat]));
    assert_eq!(first_frame::<Game>(&record([&flat])), touched(7));
}

#[test]
fn a_packet_of_one_group_can_hold_nothing_else() {
    let client = frame(|game: &mut Game| {
        game.send(Click(1));
        game.send(Collision(1));
    });
    let mut server = Game::new();
    Codec::<Ui>::new().unwrap().decode(&encode(&client.ui), &mut server.ui).unwrap();
    server.swap_buffers();
    assert_eq!(server, frame(|game: &mut Game| game.send(Click(1))));
}

#[test]
fn a_transient_group_is_left_out_and_needs_no_serde() {
    #[derive(Event)]
    struct Tooltip;
    events!(#[event(group)] struct Hud<Tooltip>);
    events!(<..Physics, #[event(transient)] ..Hud, #[event(transient)] ..Ui>);

    let mut events = touched::<Events>(7);
    events.send(Tooltip);
    assert_eq!(Schema::of::<Events>().unwrap(), Schema::of::<Physics>().unwrap());
    assert_eq!(checksum(&events), checksum(&events.physics));
}

#[test]
fn an_input_mark_covers_a_whole_group() {
    events!(<#[event(input)] ..Physics, ..Ui>);
    let file = record([&frame(|events: &mut Events| {
        events.send(Collision(1));
        events.send(Click(1));
        events.send(Hover);
    })]);
    let mut replay = Replay::new(file.as_slice()).unwrap();
    let fed = frame(|events: &mut Events| assert!(replay.feed_inputs(events).unwrap()));
    assert!(fed.stats().iter().map(|queue| queue.readable).eq([1, 0, 1, 0]));
}

#[test]
fn a_prefix_settles_a_clash_that_names_both_fields() {
    mod net {
        crate::support::wire_events!(
            pub struct Collision(pub String);
        );
        event_core::events!(#[event(group)] pub struct Net<Collision>);
    }
    events!(struct Clash<..Physics, ..net::Net>);
    events! { struct Apart { physics: ..Physics, #[event(prefix = "nét.")] online: ..net::Net } }

    let error = Schema::of::<Clash>().unwrap_err();
    assert_contains(&error, "`physics.collision` and `net.collision` both hold an event named");
    assert_contains(&error, "#[event(prefix = ");

    assert_eq!(names::<Apart>()[2], "online.collision=nét.Collision");
    assert_contains(Schema::of::<Apart>().unwrap().to_json(), "nét.Collision");
    let sent = frame(|events: &mut Apart| events.send(net::Collision("ack".into())));
    assert_eq!(decode::<Apart>(&encode(&sent)).online.collision, sent.online.collision);
}

#[test]
fn a_private_group_can_hold_a_public_event_in_a_public_registry() {
    mod game {
        #[derive(event_core::Event)]
        pub struct Shown;
        event_core::events!(#[event(group)] struct Hidden<Shown>);
        event_core::events!(pub struct Game<..Hidden>);
    }
    assert_eq!(
        frame(|events: &mut game::Game| events.send(game::Shown)).read::<game::Shown>().len(),
        1
    );
}

#[test]
fn generic_code_may_swap_while_the_halves_of_a_split_are_in_scope() {
    #[derive(Event)]
    struct Echo;
    events!(#[event(group)] struct Cave<Echo>);

    fn step<R: Includes<Cave>>(events: &mut R) {
        let (mut inbox, mut outbox) = events.split_mut();
        outbox.send_batch(inbox.drain::<Echo>().chain([Echo]));
        events.swap_buffers();
    }

    let mut cave = Cave::new();
    (0..3).for_each(|_| step(&mut cave));
    assert_eq!(cave.read::<Echo>().len(), 3);
}
