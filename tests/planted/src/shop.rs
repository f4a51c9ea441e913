//! A shop with a loan. Its sums do not all fit their types.

use event_core::{Simulation, prelude::*};
use fastrand::Rng;
use serde::{Deserialize, Serialize};

use crate::{Crashable, Planted, pick};

const PRICES: [u32; 4] = [3, 10, 25, 40];

#[derive(Event, Clone, Debug, Serialize, Deserialize)]
#[event(input)]
pub enum Command {
    Browse(u8),
    Work,
    Buy { ware: u8, count: u16 },
    Sell { ware: u8, count: u16 },
    Join,
    Borrow(u32),
    Leave,
}

#[derive(Event, Serialize, Deserialize)]
pub enum News {
    Price(u32),
    Gold(u32),
    Stock { ware: u8, count: u16 },
    Joined,
    Debt(u32),
    Left,
}

events!(pub struct Events<Command, News>);

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Shop {
    gold: u32,
    stock: [u16; 4],
    is_member: bool,
    debt: u32,
}

impl Shop {
    fn obey(&mut self, command: &Command) -> Option<News> {
        Some(match *command {
            Command::Browse(ware) => News::Price(*PRICES.get(usize::from(ware))?),
            Command::Work => {
                self.gold += 20;
                News::Gold(self.gold)
            }
            Command::Buy { ware, count } => {
                self.gold =
                    self.gold.checked_sub(PRICES.get(usize::from(ware))? * u32::from(count))?;
                let stock = &mut self.stock[usize::from(ware)];
                assert!(u32::from(*stock) + u32::from(count) < 1000, "a stack has four digits");
                *stock += count;
                News::Stock { ware, count: *stock }
            }
            Command::Sell { ware, count } => {
                let stock = self.stock.get_mut(usize::from(ware))?;
                *stock = stock.checked_sub(count)?;
                self.gold += PRICES[usize::from(ware)] / 2 * u32::from(count);
                News::Stock { ware, count: *stock }
            }
            Command::Join => {
                self.is_member = true;
                News::Joined
            }
            Command::Borrow(gold) if self.is_member && self.debt == 0 && gold <= 900 => {
                (self.gold, self.debt) = (self.gold + gold, gold);
                News::Debt(gold)
            }
            Command::Leave if std::mem::take(&mut self.is_member) => {
                assert!(
                    std::mem::take(&mut self.debt) * 80 <= u16::MAX.into(),
                    "the interest overflows"
                );
                News::Left
            }
            _ => return None,
        })
    }
}

impl Simulation for Shop {
    type Events = Events;

    fn tick(&mut self, events: &mut Events) {
        let (inbox, mut outbox) = events.split();
        outbox.send_batch(inbox.read::<Command>().iter().filter_map(|command| self.obey(command)));
    }
}

fn commands(ware: u8, count: u16, loan: u32) -> [Command; 7] {
    use Command::*;
    [Browse(ware), Work, Buy { ware, count }, Sell { ware, count }, Join, Borrow(loan), Leave]
}

impl Planted for Shop {
    type Input = Command;
    const NAME: &str = "a shop's sums";
    const BUGS: usize = 2;
    const EPISODE: u64 = 5000;

    fn new(_: u64) -> Self {
        Self::default()
    }

    fn even(rng: &mut Rng) -> Command {
        commands(rng.u8(..4), rng.u16(..1000), rng.u32(..10_000))[rng.usize(..7)].clone()
    }

    fn by_hand(&self, rng: &mut Rng) -> Vec<Command> {
        let commands = commands(rng.u8(..4), rng.u16(1..50), rng.u32(..=900));
        vec![commands[pick(rng, &[(1, 0), (6, 1), (4, 2), (2, 3), (1, 4), (1, 5), (1, 6)])].clone()]
    }
}

/// The least loan whose interest overflows is 820.
impl Crashable for Shop {
    const MINIMUM: usize = 3;

    fn noise(&self, rng: &mut Rng) -> Command {
        commands(rng.u8(..4), rng.u16(1..5), 0)[rng.usize(..4)].clone()
    }

    fn key(&self, nth: usize, rng: &mut Rng) -> Command {
        commands(0, 0, rng.u32(830..=900))[4 + nth].clone()
    }
}
