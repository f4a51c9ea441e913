//! A dungeon with 40 keys. Two of them quit in silence, and eight open a menu that ignores the others.
//! Each level is a corridor, with a scroll on the way and stairs at the end.

use event_core::{Simulation, prelude::*};
use fastrand::Rng;
use serde::{Deserialize, Serialize};

use crate::{Crashable, Planted, pick};

const STAIRS: u8 = 12;
const SCROLL: u8 = 7;

macro_rules! keys {
    ($($key:ident)*) => {
        #[derive(Event, Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
        #[event(input)]
        pub enum Key { $($key),* }

        const KEYS: [Key; 40] = [$(Key::$key),*];
    };
}

keys! {
    Inventory Spells Skills Journal Map Help Options Stats
    Escape Confirm Next Previous Quit Surrender
    East West Descend PickUp Rest Shout Dance Bow Sit Whistle
    F1 F2 F3 F4 F5 F6 F7 F8 F9 F10 F11 F12 ZoomIn ZoomOut Grid Screenshot
}

#[derive(Event, Serialize, Deserialize)]
pub enum News {
    Opened(Key),
    Closed,
    Selected(u8),
    Moved(u8),
    Descended(u8),
    PickedUp(u8),
    Read,
    Cast,
    Gesture(Key),
}

events!(pub struct Events<Key, News>);

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Menus {
    has_quit: bool,
    menu: Option<(Key, u8)>,
    x: u8,
    depth: u8,
    scrolls: u8,
    is_looted: bool,
    is_flying: bool,
}

impl Menus {
    fn in_menu(&mut self, key: Key, (menu, row): (Key, u8)) -> Option<News> {
        match (key, menu) {
            (Key::Next | Key::Previous, _) => {
                let row = (row + if key == Key::Next { 1 } else { 4 }) % 5;
                self.menu = Some((menu, row));
                return Some(News::Selected(row));
            }
            (Key::Confirm, Key::Inventory) if row < self.scrolls => {
                assert!(row < 2, "the third scroll has no text");
                (self.scrolls, self.menu) = (self.scrolls - 1, None);
                return Some(News::Read);
            }
            (Key::Confirm, Key::Spells) if row == 3 && self.depth > 0 => {
                (self.is_flying, self.menu) = (true, None);
                return Some(News::Cast);
            }
            (Key::Confirm | Key::Escape, _) => self.menu = None,
            _ => return None,
        }
        Some(News::Closed)
    }

    fn in_dungeon(&mut self, key: Key) -> Option<News> {
        Some(match key {
            _ if KEYS[..8].contains(&key) => {
                self.menu = Some((key, 0));
                News::Opened(key)
            }
            Key::East | Key::West => {
                self.x = if key == Key::East {
                    STAIRS.min(self.x + 1)
                } else {
                    self.x.saturating_sub(1)
                };
                News::Moved(self.x)
            }
            Key::Descend if self.x == STAIRS => {
                assert!(!self.is_flying, "a flyer took the stairs");
                assert!(self.depth < 5, "there is no seventh level");
                (self.depth, self.x, self.is_looted) = (self.depth + 1, 0, false);
                News::Descended(self.depth)
            }
            Key::PickUp if self.x == SCROLL && !self.is_looted => {
                (self.scrolls, self.is_looted) = (self.scrolls + 1, true);
                News::PickedUp(self.scrolls)
            }
            _ if KEYS[18..24].contains(&key) => News::Gesture(key),
            _ => return None,
        })
    }
}

impl Simulation for Menus {
    type Events = Events;

    fn tick(&mut self, events: &mut Events) {
        let (inbox, mut outbox) = events.split();
        for &key in inbox.read::<Key>() {
            self.has_quit |= matches!(key, Key::Quit | Key::Surrender);
            outbox.send_batch(match self.menu {
                _ if self.has_quit => None,
                Some(menu) => self.in_menu(key, menu),
                None => self.in_dungeon(key),
            });
        }
    }
}

impl Planted for Menus {
    type Input = Key;
    const NAME: &str = "menus, and 40 keys";
    const BUGS: usize = 3;
    const EPISODE: u64 = 3000;

    fn new(_: u64) -> Self {
        Self::default()
    }

    fn even(rng: &mut Rng) -> Key {
        KEYS[rng.usize(..40)]
    }

    fn by_hand(&self, rng: &mut Rng) -> Vec<Key> {
        use Key::*;
        let (menu, other) = (KEYS[rng.usize(..8)], KEYS[rng.usize(18..40)]);
        vec![match self.menu {
            Some(_) => {
                pick(rng, &[(4, Next), (2, Previous), (2, Confirm), (1, Escape), (1, other)])
            }
            None => pick(
                rng,
                &[
                    (8, East),
                    (4, West),
                    (3, Descend),
                    (3, PickUp),
                    (1, Inventory),
                    (1, Spells),
                    (1, menu),
                    (2, other),
                ],
            ),
        }]
    }

    fn is_over(&self) -> bool {
        self.has_quit
    }
}

/// The flyer's crash: two corridors, and a spell from the fourth row, which is two up from the first.
impl Crashable for Menus {
    const MINIMUM: usize = 2 * (STAIRS as usize + 1) + 4;

    fn noise(&self, rng: &mut Rng) -> Key {
        KEYS[rng.usize(17..40)]
    }

    fn key(&self, nth: usize, _: &mut Rng) -> Key {
        use Key::*;
        let corridor = [&[East; STAIRS as usize][..], &[Descend]].concat();
        [&corridor[..], &[Spells, Previous, Previous, Confirm], &corridor].concat()[nth]
    }
}
