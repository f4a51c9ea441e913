//! Reads what a tick sent, and finds the signs that its run has not had before.

use std::hash::{BuildHasher, Hash, Hasher};

use event_core::tools::Sent;
use foldhash::HashSet;
use foldhash::fast::FixedState;

use super::job::Knowledge;
use super::memory::Memory;
use super::signs::{Aspect, Cell, MEASURES, Measure, Sign, gauges, level, size};
use crate::fault::Stop;
use crate::play::Input;
use crate::seat::Seat;
use crate::shapes::{Form, Part, Shapes, Token};

/// What a game sends in floods by itself changes slowly. So in most ticks, only this many of them are read.
const GLANCE: usize = 2;
/// In a long recording, nearly every frame has a new cell.
const CELLS_OF_A_RUN: usize = 1024;

pub struct Watcher<'a> {
    shapes: &'a Shapes,
    knowledge: &'a Knowledge,
    readings: Vec<Readings>,
    cells: HashSet<Sign>,
    is_seen: Vec<bool>,
    /// The signs since the run last emptied it.
    pub fresh: Vec<Sign>,
    /// The kinds that the last tick sent.
    pub kinds: Vec<usize>,
    /// The sites of the types and the variants that no earlier round had seen.
    pub newly_seen: Vec<usize>,
}

/// What one gauge has shown in this run.
#[derive(Clone, Copy)]
struct Readings {
    sizes: Sizes,
    low: i16,
    high: i16,
}

/// A set of the numbers below 128.
#[derive(Clone, Copy, Default)]
struct Sizes([u32; 4]);

impl Sizes {
    #[inline]
    fn has(&self, size: u32) -> bool {
        self.0[size as usize / 32 % 4] >> (size % 32) & 1 == 1
    }

    /// Returns whether it is new.
    fn insert(&mut self, size: u32) -> bool {
        let is_new = !self.has(size);
        self.0[size as usize / 32 % 4] |= 1 << (size % 32);
        is_new
    }
}

impl<'a> Watcher<'a> {
    pub fn new(shapes: &'a Shapes, knowledge: &'a Knowledge) -> Self {
        Self {
            shapes,
            knowledge,
            readings: vec![
                Readings { sizes: Sizes::default(), low: i16::MAX, high: i16::MIN };
                gauges(shapes)
            ],
            cells: HashSet::default(),
            is_seen: vec![false; shapes.sites.len()],
            fresh: Vec::with_capacity(256),
            kinds: Vec::new(),
            newly_seen: Vec::new(),
        }
    }

    /// Returns its kind. An input is no sign, since the game did not send it.
    pub fn input(&mut self, input: &Input) -> usize {
        let (shapes, mut kind) = (self.shapes, 0);
        self.note_seen(shapes.roots[input.index]);
        shapes.walk(input.index, &input.bytes, 0, |Part { site, token, .. }| {
            kind = shapes.sites[site].kind.unwrap_or(kind);
            if let (Token::Choice(variant), Form::Enum(payloads)) =
                (token, &shapes.sites[site].form)
            {
                self.note_seen(payloads[variant]);
            }
        });
        kind
    }

    /// Returns a cue, if the tick sent anything that the game does not send by itself: a hash of that.
    pub fn look(
        &mut self,
        seat: &mut Seat,
        memory: &mut Memory,
        is_glance: bool,
    ) -> Result<Option<u64>, Stop> {
        let mut cue = FixedState::default().build_hasher();
        self.kinds.clear();
        seat.game.for_each_sent(&mut |sent| self.block(sent, memory, is_glance, &mut cue))?;
        for place in 0..self.kinds.len() {
            let kind = self.kinds[place];
            let of_kind = memory.of(kind);
            self.measure(kind, Measure::Burst, of_kind.burst);
            self.measure(kind, Measure::Tally, of_kind.tally);
            self.measure(kind, Measure::Streak, of_kind.streak);
        }
        let has_reacted = self.kinds.iter().any(|&kind| !self.knowledge.habits.is_background(kind));
        Ok(has_reacted.then(|| cue.finish()))
    }

    fn block(
        &mut self,
        sent: Sent<'_>,
        memory: &mut Memory,
        is_glance: bool,
        cue: &mut impl Hasher,
    ) {
        let (root, Knowledge { habits, donors, .. }) =
            (self.shapes.roots[sent.index], self.knowledge);
        self.see(root);
        let only_kind = self.shapes.sites[root].kind;
        // Events with no bytes are all alike, however many there are.
        if sent.bytes.is_empty() {
            only_kind.filter(|&kind| !habits.is_background(kind)).inspect(|kind| kind.hash(cue));
            return self
                .kinds
                .extend(only_kind.filter(|&kind| memory.count(kind, sent.count.max(1) as u64)));
        }
        let flood = only_kind.filter(|&kind| sent.count > GLANCE && habits.is_background(kind));
        let read = if flood.is_some() && is_glance { GLANCE } else { sent.count };
        // Of a flood, one event now and then is enough to remember.
        let remembered = flood
            .map(|_| memory.frame as usize % sent.count)
            .map(|nth| (!is_glance).then_some(nth));
        let (mut start, mut unread) = (0, sent.count - read);
        for nth in 0..read {
            let (kind, end) = self.event(sent.index, sent.bytes, start);
            if memory.count(kind, 1 + std::mem::take(&mut unread) as u64) {
                self.kinds.push(kind);
            }
            if donors.is_useful[kind] && remembered.is_none_or(|it| it == Some(nth)) {
                memory.remember(kind, &sent.bytes[start..end]);
            }
            if !habits.is_background(kind) {
                (kind, &sent.bytes[start..end]).hash(cue);
            }
            start = end;
        }
    }

    /// Looks at the event of type `index` that starts at `start`. Returns its kind, and where it ends.
    #[inline]
    fn event(&mut self, index: usize, bytes: &[u8], start: usize) -> (usize, usize) {
        let (shapes, mut kind, mut cell) = (self.shapes, 0, Cell::default());
        let end = shapes.walk(
            index,
            bytes,
            start,
            #[inline(always)]
            |Part { site, token, .. }| {
                let place = &shapes.sites[site];
                kind = place.kind.unwrap_or(kind);
                match (token, &place.form) {
                    (Token::Number(number), _) => {
                        let number = number.as_float();
                        cell.add(number);
                        self.number(site, number, true);
                    }
                    (Token::Choice(variant), Form::Enum(payloads)) => self.see(payloads[variant]),
                    (Token::Choice(choice), _) => self.size(site, choice as u32),
                    (Token::Length(len), _) => self.number(site, len as f64, true),
                    (Token::Char(letter), _) => self.size(site, u32::from(letter).min(127)),
                    (Token::Fields, _) => {}
                }
            },
        );
        if let Some(level) = cell.level() {
            let sign =
                Sign { gauge: self.gauge_of(kind, Measure::Burst), aspect: Aspect::Cell, level };
            let has_room =
                self.cells.len() < CELLS_OF_A_RUN && self.knowledge.known.would_add(sign);
            if has_room && self.cells.insert(sign) {
                self.fresh.push(sign);
            }
        }
        (kind, end)
    }

    #[inline]
    fn see(&mut self, site: usize) {
        if !std::mem::replace(&mut self.is_seen[site], true) {
            self.fresh.push(Sign { gauge: site, aspect: Aspect::Seen, level: 0 });
            self.note_seen(site);
        }
    }

    fn note_seen(&mut self, site: usize) {
        if !self.knowledge.known.seen[site] && !self.newly_seen.contains(&site) {
            self.newly_seen.push(site);
        }
    }

    #[inline]
    fn measure(&mut self, kind: usize, measure: Measure, count: u64) {
        if count > 1 {
            self.number(self.gauge_of(kind, measure), count as f64, false);
        }
    }

    fn gauge_of(&self, kind: usize, measure: Measure) -> usize {
        self.shapes.sites.len() + kind * MEASURES + measure as usize
    }

    /// A count only grows, so only its record is of interest.
    #[inline(always)]
    fn number(&mut self, gauge: usize, number: f64, can_fall: bool) {
        let (level, size) = (level(number), size(number));
        let Readings { sizes, low, high } = &self.readings[gauge];
        if level > *high || can_fall && (level < *low || !sizes.has(size)) {
            self.new_number(gauge, level, can_fall.then_some(size));
        }
    }

    #[inline(never)]
    fn new_number(&mut self, gauge: usize, level: i16, size: Option<u32>) {
        let Readings { low, high, .. } = &mut self.readings[gauge];
        if level > *high {
            *high = level;
            self.fresh.push(Sign { gauge, aspect: Aspect::High, level: level.into() });
        }
        let Some(size) = size else { return };
        if level < *low {
            *low = level;
            self.fresh.push(Sign { gauge, aspect: Aspect::Low, level: (-level).into() });
        }
        self.size(gauge, size);
    }

    fn size(&mut self, gauge: usize, size: u32) {
        if self.readings[gauge].sizes.insert(size) {
            self.fresh.push(Sign { gauge, aspect: Aspect::Size, level: size as i32 });
        }
    }
}
