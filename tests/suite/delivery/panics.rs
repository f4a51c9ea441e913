//! A panic at every call of user code, in every operation, on every kind of queue. Afterwards no
//! event comes twice or for ever, and a snapshot still loads.

use std::hash::{BuildHasher, RandomState};

use event_core::BufferedWriter;
use event_core::prelude::*;
use serde::{Deserialize, Deserializer, Serialize};

use crate::injection::{Touchy, at_every_call, user_code};
use crate::support::reloaded;

/// Distinct events for each frame. The last two share a key with the first.
fn batch(frame: u32) -> impl Iterator<Item = Touchy> {
    [1, 2, 3, 4, 1001, 2001].into_iter().map(move |number| {
        user_code();
        Touchy(10_000 * frame + number)
    })
}

fn touchy<'de, D: Deserializer<'de>>(input: D) -> Result<Touchy, D::Error> {
    user_code();
    Touchy::deserialize(input)
}

macro_rules! kinds {
    ($($module:ident $attribute:tt $($edits:ident)?,)*) => {$(
        mod $module {
            use super::*;

            #[derive(Event, Clone, PartialEq, Hash, Serialize, Deserialize)]
            #[event $attribute]
            struct Kind<const N: u8>(#[serde(deserialize_with = "touchy")] Touchy);
            type First = Kind<0>;
            type Second = Kind<1>;

            impl<const N: u8> Coalesce for Kind<N> {
                type Key = Touchy;
                fn key(&self) -> Touchy {
                    Touchy(self.0.key())
                }
                fn merge(&mut self, later: Self) {
                    self.0.merge(later.0);
                }
            }

            events!(#[derive(Clone, PartialEq, Hash, Serialize, Deserialize)] struct Game<First, Second>);

            fn send_both(outbox: &mut (impl Sends<First> + Sends<Second>), frame: u32) {
                outbox.send_batch(batch(frame).map(Kind::<0>));
                batch(frame).for_each(|event| outbox.send(Kind::<1>(event)));
            }

            /// Frames 1 and 2 were readable, and frame 3 is pending.
            fn busy() -> Game {
                let mut game = Game::new();
                for frame in 1..=3 {
                    game.swap_buffers();
                    send_both(&mut game, frame);
                }
                game
            }

            fn readable(game: &Game) -> Vec<(u8, u32)> {
                let first = game.read::<First>().iter().map(|event| (0, event.0.0));
                first.chain(game.read::<Second>().iter().map(|event| (1, event.0.0))).collect()
            }

            /// `delivered` are the events of frames that have ended.
            #[track_caller]
            fn assert_sound(mut game: Game, mut delivered: Vec<(u8, u32)>) {
                assert!(reloaded(&game) == game);
                for _ in 0..2 {
                    delivered.extend(readable(&game));
                    #[cfg(feature = "trace")]
                    assert!(event_core::Trace::of(&game).senders::<First>().all(|line| line.is_some()));
                    game.swap_buffers();
                }
                assert_eq!(readable(&game), []);
                delivered.sort_unstable();
                assert!(delivered.windows(2).all(|pair| pair[0] != pair[1]), "{delivered:?}");
            }

            #[track_caller]
            fn survives(operation: &dyn Fn(&mut Game)) {
                at_every_call(busy, operation, |game| assert_sound(game, Vec::new()));
            }

            #[test]
            fn swapping() {
                at_every_call(busy, Game::swap_buffers, |game| assert_sound(game, readable(&busy())));
            }

            #[test]
            fn sending() {
                survives(&|game| send_both(game, 4));
                survives(&|game| send_both(&mut game.split().1, 4));
                survives(&|game| batch(4).for_each(|event| _ = game.try_send(Kind::<0>(event))));
                survives(&|game| {
                    let mut writer = BufferedWriter::new();
                    writer.send_batch(batch(4).map(Kind::<0>));
                    writer.apply(game);
                });
            }

            #[test]
            fn deferring() {
                let operations: [fn(&mut (Game, Deferred<Game>)); 3] = [
                    |(game, deferred)| {
                        deferred.apply(game);
                        send_both(deferred, 5);
                    },
                    |(_, deferred)| send_both(deferred, 5),
                    |(_, deferred)| deferred.clear(),
                ];
                for operation in operations {
                    let new_state = || {
                        let mut deferred = Deferred::new();
                        send_both(&mut deferred, 4);
                        (busy(), deferred)
                    };
                    at_every_call(new_state, operation, |(mut game, mut deferred)| {
                        deferred.apply(&mut game);
                        assert_sound(game, Vec::new());
                    });
                }
            }

            #[test]
            fn clearing() {
                survives(&Game::clear);
                survives(&Game::reset);
            }

            #[test]
            fn settling() {
                for max_rounds in 1..=3 {
                    survives(&|game| {
                        let mut frames = 4..6;
                        _ = game.settle(max_rounds, |_, outbox| {
                            frames.next().inspect(|&frame| send_both(outbox, frame));
                        });
                    });
                }
            }

            #[test]
            fn copying_and_comparing() {
                let mut snapshot = busy();
                snapshot.swap_buffers();
                send_both(&mut snapshot, 4);
                for target in [busy, Game::new] {
                    let check = |game| assert_sound(game, Vec::new());
                    at_every_call(target, |game| game.restore(&snapshot), check);
                }
                survives(&|game| drop(game.clone()));
                survives(&|game| _ = (*game == snapshot, RandomState::new().hash_one(&*game)));
                survives(&|game| drop(reloaded::<Game>(game)));
            }

            $(#[test]
            fn $edits() {
                let keep = |event: &mut First| {
                    user_code();
                    event.0.0 % 2 == 0
                };
                survives(&|game| game.drain::<First>().take(2).for_each(drop));
                survives(&|game| game.split_mut().0.drain::<First>().take(2).for_each(drop));
                survives(&|game| {
                    let mut frames = 4..6;
                    _ = game.settle_mut(3, |inbox, outbox| {
                        inbox.retain(keep);
                        frames.next().inspect(|&frame| send_both(outbox, frame));
                    });
                });

                let part_read = || {
                    let (game, mut reader) = (busy(), EventReader::<First>::new());
                    let seen = reader.read(&game).take(2).last().unwrap().0.0;
                    (game, reader, seen)
                };
                at_every_call(part_read, |(game, ..)| game.retain(keep), |(game, mut reader, seen)| {
                    assert!(reader.read(&game).all(|event| event.0.0 > seen));
                    assert_sound(game, Vec::new());
                });
            })?
        }
    )*};
}

kinds! {
    growable () editing,
    ring_that_drops_the_newest (capacity = 5) editing,
    ring_that_drops_the_oldest (capacity = 5, overflow = "drop_oldest") editing,
    history (history = 3),
    coalescing (coalesce) editing,
}
