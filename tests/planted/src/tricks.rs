//! A card game for four. Each card is dealt by an input, with no event, and any player may reset the table
//! at any time. The lobby's settings take whatever value they are sent.

use event_core::{Simulation, prelude::*};
use fastrand::Rng;
use serde::{Deserialize, Serialize};

use crate::Planted;

const PLAYERS: usize = 4;
const RANKS: u8 = 13;
const SUITS: [Suit; 4] = [Suit::Clubs, Suit::Diamonds, Suit::Hearts, Suit::Spades];

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Suit {
    Clubs,
    Diamonds,
    Hearts,
    Spades,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Card {
    suit: Suit,
    rank: u8,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Action {
    Reset,
    SetStake(u32),
    SetTimer(u16),
    SetTitle(String),
    Start,
    Draw,
    Play(Card),
}

#[derive(Event, Clone, Debug, Serialize, Deserialize)]
#[event(input)]
pub struct Request {
    player: usize,
    action: Action,
}

#[derive(Event, Serialize, Deserialize)]
pub enum Notice {
    WasReset,
    StakeSet(u32),
    TimerSet(u16),
    TrickWon { player: usize },
}

events!(pub struct Events<Request, Notice>);

#[derive(Clone, Serialize, Deserialize)]
struct Round {
    deck: Vec<Card>,
    hands: [Vec<Card>; PLAYERS],
    trick: Vec<Card>,
    turn: usize,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Tricks {
    stake: u32,
    timer: u16,
    title: String,
    shuffle: u64,
    /// The players are in the lobby while there is none.
    round: Option<Round>,
}

impl Round {
    fn may_play(&self, card: Card) -> bool {
        let (hand, led) = (&self.hands[self.turn], self.trick.first().unwrap_or(&card).suit);
        let follows = card.suit == led || hand.iter().all(|it| it.suit != led);
        self.deck.is_empty() && hand.contains(&card) && follows
    }

    fn play(&mut self, card: Card) -> Option<Notice> {
        self.hands[self.turn].retain(|&it| it != card);
        self.trick.push(card);
        self.turn = (self.turn + 1) % PLAYERS;
        let trick = (self.trick.len() == PLAYERS).then(|| std::mem::take(&mut self.trick))?;
        let best = (0..PLAYERS).max_by_key(|&it| (trick[it].suit == trick[0].suit, trick[it].rank));
        self.turn = (self.turn + best?) % PLAYERS;
        assert!(!self.hands[self.turn].is_empty(), "the last trick's winner has nothing to lead");
        Some(Notice::TrickWon { player: self.turn })
    }
}

impl Tricks {
    fn act(&mut self, action: &Action) -> Option<Notice> {
        match *action {
            Action::Reset => return self.round.take().map(|_| Notice::WasReset),
            Action::SetStake(stake) => {
                self.stake = stake;
                return Some(Notice::StakeSet(stake));
            }
            Action::SetTimer(timer) => {
                self.timer = timer;
                return Some(Notice::TimerSet(timer));
            }
            Action::SetTitle(ref title) => self.title.clone_from(title),
            Action::Start => {
                let cards = SUITS.map(|suit| (0..RANKS).map(move |rank| Card { suit, rank }));
                let (mut deck, mut rng) =
                    (Vec::from_iter(cards.into_iter().flatten()), Rng::with_seed(self.shuffle));
                rng.shuffle(&mut deck);
                let (hands, trick) = Default::default();
                (self.round, self.shuffle) =
                    (Some(Round { deck, hands, trick, turn: 0 }), rng.get_seed());
            }
            Action::Draw => {
                let round = self.round.as_mut()?;
                round.hands[round.turn].extend(round.deck.pop());
                round.turn = (round.turn + 1) % PLAYERS;
            }
            Action::Play(card) => return self.round.as_mut()?.play(card),
        }
        None
    }
}

impl Simulation for Tricks {
    type Events = Events;

    fn tick(&mut self, events: &mut Events) {
        let (inbox, mut outbox) = events.split();
        for request in inbox.read::<Request>() {
            if self.allows(request) {
                outbox.send_batch(self.act(&request.action));
            }
        }
    }
}

impl Planted for Tricks {
    type Input = Request;
    const NAME: &str = "a silent deal, a reset and settings";
    const BUGS: usize = 1;
    const HAS_RULE: bool = true;

    fn new(seed: u64) -> Self {
        Self { shuffle: seed, ..Self::default() }
    }

    fn allows(&self, Request { player, action }: &Request) -> bool {
        *player < PLAYERS
            && match (action, &self.round) {
                (Action::Reset, _) => true,
                (Action::Draw, Some(round)) => *player == round.turn && !round.deck.is_empty(),
                (Action::Play(card), Some(round)) => *player == round.turn && round.may_play(*card),
                (Action::Draw | Action::Play(_), None) => false,
                (_, round) => round.is_none(),
            }
    }

    fn even(rng: &mut Rng) -> Request {
        let action = match rng.u8(..7) {
            0 => Action::Reset,
            1 => Action::SetStake(rng.u32(..1000)),
            2 => Action::SetTimer(rng.u16(..600)),
            3 => Action::SetTitle(rng.alphabetic().into()),
            4 => Action::Start,
            5 => Action::Draw,
            _ => Action::Play(Card { suit: SUITS[rng.usize(..4)], rank: rng.u8(..RANKS) }),
        };
        Request { player: rng.usize(..PLAYERS), action }
    }

    /// It makes the next legal move, and in one frame of a hundred any request.
    fn by_hand(&self, rng: &mut Rng) -> Vec<Request> {
        let Some(round) = self.round.as_ref().filter(|_| rng.u8(..100) > 0) else {
            return vec![Self::even(rng)];
        };
        let legal =
            Vec::from_iter(round.hands[round.turn].iter().filter(|&&it| round.may_play(it)));
        let action = rng.choice(legal).map_or(Action::Draw, |&card| Action::Play(card));
        vec![Request { player: round.turn, action }]
    }
}
