//! Changing and consuming events. The model test covers every kind of queue.

use event_core::prelude::*;
use event_core::{Checksum, Codec, CodecErrorKind, FlightRecorder, Recorder, Replay, TimerId};

use crate::support::{assert_contains, decode, encode, frame, record, reloaded, wire_events};

wire_events! {
    #[event(input)]
    struct Hit(u32);
    struct Damage(u32);
    struct Blocked;
    struct Armed(TimerId);
}
events!(#[derive(serde::Serialize, serde::Deserialize)] struct Game<Hit, Damage, Blocked, Armed>);

fn armour(inbox: &mut impl Edits<Damage>, outbox: &mut impl Sends<Blocked>) {
    for damage in inbox.read_mut::<Damage>() {
        damage.0 = damage.0.saturating_sub(4);
    }
    inbox.retain::<Damage>(|damage| {
        if damage.0 == 0 {
            outbox.send(Blocked);
        }
        damage.0 > 0
    });
}

/// Returns the health that was lost.
fn fight(game: &mut Game) -> u32 {
    let mut lost = 0;
    let chain = game.settle_mut(8, |inbox, outbox| {
        outbox.send_batch(inbox.read::<Hit>().iter().map(|hit| Damage(hit.0)));
        armour(inbox, outbox);
        lost += inbox.read::<Damage>().iter().map(|damage| damage.0).sum::<u32>();
    });
    chain.map(|()| lost).unwrap()
}

#[test]
fn a_chain_with_armour_is_recorded_and_verified() {
    let (mut game, mut recorder) = (Game::new(), Recorder::seekable(Vec::new(), &[]).unwrap());
    for _ in 0..3 {
        game.send_batch([Hit(3), Hit(14), Hit(4), Hit(5)]);
        game.swap_buffers();
        assert_eq!(fight(&mut game), 11);
        assert_eq!(game.read::<Damage>(), [Damage(10), Damage(1)]);
        assert_eq!(game.read::<Blocked>().len(), 2);
        recorder.record(&game).unwrap();
    }

    let file = recorder.finish().unwrap();
    let (mut game, mut replay) = (Game::new(), Replay::new(file.as_slice()).unwrap());
    while replay.feed_inputs(&mut game).unwrap() {
        game.swap_buffers();
        assert_eq!(fight(&mut game), 11);
        replay.verify(&game).unwrap();
    }
    assert_eq!(replay.frames(), 3);
}

#[test]
fn an_input_may_be_edited_only_after_it_is_recorded() {
    let edits: [fn(&mut Game); 2] =
        [|game| game.read_mut::<Hit>()[0].0 += 1, |game| game.retain::<Hit>(|_| false)];
    for edit in edits {
        let mut game = frame(|game: &mut Game| game.send(Hit(1)));
        let file = record([&game]);
        let mut replay = Replay::new(file.as_slice()).unwrap();
        replay.skip_frames(1).unwrap();
        let mut recorder = Recorder::seekable(Vec::new(), &[]).unwrap();
        recorder.record(&game).unwrap();
        edit(&mut game);

        let refusals = [
            Recorder::new(Vec::new()).unwrap().record(&game),
            FlightRecorder::new(1 << 16).unwrap().record(&game),
            replay.verify(&game),
        ];
        for refusal in refusals {
            assert_contains(refusal.unwrap_err(), "`Hit`: this input was edited");
        }
        assert_contains(recorder.record(&game).unwrap_err(), "it still has the events");
        assert_eq!(recorder.frames(), 1);
        game.swap_buffers();
        game.retain::<Hit>(|_| false);
        recorder.record(&game).unwrap();
    }
}

#[test]
fn a_packet_holds_what_edits_left() {
    let mut game = frame(|game: &mut Game| game.send_batch([1, 2].map(Damage)));
    game.retain::<Damage>(|damage| damage.0 == 2);
    let game = reloaded(&game);
    assert_eq!(decode::<Game>(&encode(&game)).read::<Damage>(), [Damage(2)]);
}

#[test]
fn every_drain_comes_after_the_frame_is_encoded_and_recorded() {
    let drains: [fn(&mut Game); 4] = [
        |game| drop(game.drain::<Damage>()),
        |game| drop(game.damage.drain()),
        |game| drop(game.split_mut().0.drain::<Damage>()),
        |game| game.settle_mut(2, |inbox, _| drop(inbox.drain::<Damage>())).unwrap(),
    ];
    for drain in drains {
        let mut game = frame(|game: &mut Game| game.send(Damage(1)));
        drain(&mut game);
        let encoded = Codec::new().unwrap().with_all_events().encode(&game, &mut Vec::new());
        assert_eq!(encoded.unwrap_err().kind(), CodecErrorKind::Drained);
        let recorded = Recorder::new(Vec::new()).unwrap().record(&game);
        assert_contains(recorded.unwrap_err(), "`Damage`: it was drained");
    }
}

#[test]
fn a_match_after_a_reset_equals_a_fresh_one() {
    type State = (Game, Timers<Blocked>, EventReader<Armed>);
    fn play((game, timers, reader): &mut State) -> u64 {
        for _ in 0..5 {
            game.send(Armed(timers.after(9, Blocked)));
            game.swap_buffers();
            assert_eq!(reader.read(game).count(), 1);
        }
        Checksum::new().events(game).unwrap().value(&(timers, reader)).unwrap().finish()
    }

    let mut host = State::default();
    let fresh = play(&mut host);
    let bytes = host.0.stats().iter().map(|queue| queue.bytes).sum::<usize>();
    host.0.reset();
    host.1.reset();
    assert_eq!(host.0.stats().iter().map(|queue| queue.bytes).sum::<usize>(), bytes);
    assert_eq!(play(&mut host), fresh);
}

#[test]
fn pending_is_not_readable() {
    let mut keys = EventQueue::new();
    keys.send('w');
    assert_eq!((keys.has_pending(), keys.pending_len(), keys.read_len()), (true, 1, 0));
    keys.swap_buffers();
    assert_eq!((keys.has_pending(), keys.pending_len(), keys.read_len()), (false, 0, 1));
}
