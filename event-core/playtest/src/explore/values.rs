//! Makes the value of an input from its shape.

use fastrand::Rng;

use super::donors::{Donors, is_lent};
use super::memory::Memory;
use crate::dice::{below, weighted};
use crate::play::Input;
use crate::shapes::{CLOSE, Form, Number, NumberType, Part, Shapes, Token, likeness, put};

/// Past this depth, or this many bytes, a value takes the shortest way out.
const MAX_DEPTH: u32 = 8;
const MAX_BYTES: usize = 1024;

/// Where most numbers of one input come from. Which source works is learned for each action.
#[derive(Clone, Copy, PartialEq)]
pub enum Source {
    Borrowed,
    Tiny,
    Digit,
    Byte,
    Wide,
    Edge,
}

/// Each with how often it is used before anything is learned.
pub const SOURCES: [(Source, f32); 6] = [
    (Source::Borrowed, 6.0),
    (Source::Tiny, 4.0),
    (Source::Digit, 4.0),
    (Source::Byte, 3.0),
    (Source::Wide, 1.5),
    (Source::Edge, 0.5),
];

pub struct Maker<'a> {
    pub shapes: &'a Shapes,
    pub donors: &'a Donors,
    pub memory: &'a Memory,
    pub rng: &'a mut Rng,
}

/// One input in the making.
struct Draft<'a> {
    bytes: Vec<u8>,
    variants: &'a [(usize, usize)],
    source: Source,
    /// All its borrowed values come from one event, so that an `x` goes with its `y`.
    donor: (&'a [u8], Vec<Part>),
    /// How likely a part is taken from the examples, out of 8.
    caution: u8,
}

impl<'a> Maker<'a> {
    /// The more often a value was `refused`, the more of the next one is known to be accepted.
    pub fn make(&mut self, action: usize, source: Source, refused: u8) -> Input {
        let kind = &self.shapes.kinds[self.donors.actions[action]];
        let donor = self.donor(action);
        let mut draft =
            Draft { bytes: Vec::new(), variants: &kind.variants, source, donor, caution: refused };
        self.value(self.shapes.roots[kind.index], 0, &mut draft);
        Input { index: kind.index, bytes: draft.bytes }
    }

    fn donor(&mut self, action: usize) -> (&'a [u8], Vec<Part>) {
        let (memory, likeness) = (self.memory, &self.donors.likeness[action]);
        let weights = memory.remembered.iter().map(|&kind| f32::from(likeness[kind]));
        let Some(kind) = weighted(self.rng, weights).map(|place| memory.remembered[place]) else {
            return (&[], Vec::new());
        };
        let event = memory.recall(kind, self.rng);
        (event, self.shapes.parts(self.shapes.kinds[kind].index, event))
    }

    fn value(&mut self, site: usize, depth: u32, draft: &mut Draft<'_>) {
        let place = &self.shapes.sites[site];
        let is_fixed = draft.variants.iter().any(|(chooser, _)| place.extent.contains(chooser));
        if !is_fixed && (self.copy_example(site, draft) || self.borrow(site, draft)) {
            return;
        }
        let must_end = depth > MAX_DEPTH || draft.bytes.len() > MAX_BYTES;
        let has_values = |site: usize| !must_end && self.shapes.sites[site].height < u32::MAX;
        match &place.form {
            Form::Number(number) => {
                let source = self.source_of_part(draft.source);
                number.put(self.number(*number, source), &mut draft.bytes);
            }
            Form::Bool => put(self.rng.bool(), &mut draft.bytes),
            Form::Char => put(self.letter(draft.source), &mut draft.bytes),
            Form::Text => {
                let text = String::from_iter(
                    (0..self.len(draft.source)).map(|_| self.letter(draft.source)),
                );
                put(text.len(), &mut draft.bytes);
                draft.bytes.extend_from_slice(text.as_bytes());
            }
            Form::Bytes => {
                let len = self.len(draft.source);
                put(len, &mut draft.bytes);
                draft.bytes.extend((0..len).map(|_| self.rng.u8(..)));
            }
            Form::Option(inner) => {
                let is_some = has_values(*inner) && self.rng.u8(..4) > 0;
                put(is_some, &mut draft.bytes);
                if is_some {
                    self.value(*inner, depth + 1, draft);
                }
            }
            Form::List(element) => {
                let len = if has_values(*element) { self.len(draft.source) } else { 0 };
                put(len, &mut draft.bytes);
                (0..len).for_each(|_| self.value(*element, depth + 1, draft));
            }
            Form::Fields(fields) => {
                fields.iter().for_each(|&field| self.value(field, depth + 1, draft));
            }
            Form::Enum(payloads) => {
                let fixed = draft.variants.iter().find(|&&(chooser, _)| chooser == site);
                let variant = match fixed {
                    Some(&(_, variant)) => Some(variant),
                    None => self.variant(payloads, must_end),
                };
                // With no variant, the bytes are cut short and so refused.
                if let Some(variant) = variant {
                    put(variant, &mut draft.bytes);
                    self.value(payloads[variant], depth + 1, draft);
                }
            }
            Form::Same(other) => {
                // The action names the outermost variant alone.
                let variants = std::mem::take(&mut draft.variants);
                self.value(*other, depth + 1, draft);
                draft.variants = variants;
            }
        }
    }

    fn variant(&mut self, payloads: &[usize], must_end: bool) -> Option<usize> {
        let heights = payloads.iter().map(|&payload| self.shapes.sites[payload].height);
        let tallest = if must_end { heights.clone().min()? } else { u32::MAX };
        weighted(self.rng, heights.map(|height| f32::from(height <= tallest.min(u32::MAX - 1))))
    }

    fn copy_example(&mut self, site: usize, draft: &mut Draft<'_>) -> bool {
        // A game's own words, such as those of a console, are found only here.
        let caution = if self.shapes.sites[site].form == Form::Text {
            draft.caution + 1
        } else {
            draft.caution
        };
        if caution == 0 || self.rng.u8(..8) >= caution {
            return false;
        }
        let Some(examples) = self.donors.examples.get(&site) else { return false };
        draft.bytes.extend_from_slice(&examples[below(self.rng, examples.len())]);
        true
    }

    fn borrow(&mut self, site: usize, draft: &mut Draft<'_>) -> bool {
        let (to, (event, parts)) = (&self.shapes.sites[site], &draft.donor);
        if parts.is_empty() || !is_lent(to) {
            return false;
        }
        let likeness = |part: &Part| likeness(&self.shapes.sites[part.site], to);
        let weights =
            parts.iter().map(|part| f32::from(likeness(part)) * f32::from(likeness(part)));
        let Some(part) = weighted(self.rng, weights).map(|place| &parts[place]) else {
            return false;
        };
        let chance = match (draft.source == Source::Borrowed, likeness(part) >= CLOSE) {
            (true, true) => 0.9,
            (true, false) => 0.75,
            (false, true) => 0.4,
            (false, false) => 0.1,
        };
        if self.rng.f32() >= chance {
            return false;
        }
        match (part.token, &to.form) {
            // The cell beside it, or one too many.
            (Token::Number(number), Form::Number(own)) if self.rng.u8(..8) == 0 => {
                let step = if self.rng.bool() { 1 } else { -1 };
                let beside = match number {
                    Number::Whole(whole) => Number::Whole(whole.saturating_add(step)),
                    Number::Float(float) => Number::Float(float + step as f64),
                };
                own.put(beside, &mut draft.bytes);
            }
            (Token::Number(number), Form::Number(own))
                if to.form != self.shapes.sites[part.site].form =>
            {
                own.put(number, &mut draft.bytes);
            }
            _ => draft.bytes.extend_from_slice(&event[part.bytes.clone()]),
        }
        true
    }

    /// The numbers of one input need not be alike: a slot is small, and an amount may be large.
    fn source_of_part(&mut self, source: Source) -> Source {
        match (source, self.rng.u8(..8)) {
            (Source::Borrowed, 0..4) | (Source::Byte | Source::Wide | Source::Edge, 0) => {
                Source::Tiny
            }
            (Source::Borrowed, 4..7) => Source::Digit,
            (Source::Borrowed, _) => Source::Byte,
            _ => source,
        }
    }

    /// Floats are always finite, as those of a mouse or a stick are.
    fn number(&mut self, of: NumberType, source: Source) -> Number {
        let (least, greatest) = if of.is_float() { (-1 << 32, 1 << 32) } else { of.bounds() };
        let size = match source {
            Source::Borrowed | Source::Tiny => self.rng.i128(0..4),
            Source::Digit => self.rng.i128(0..12),
            Source::Byte => self.rng.i128(0..=greatest.min(255)),
            // Each magnitude is as likely as any other, but those of games' numbers come more often.
            Source::Wide => {
                let bits =
                    if self.rng.bool() { greatest.ilog2().min(15) } else { greatest.ilog2() };
                let top = 1 << self.rng.u32(..=bits);
                top + self.rng.i128(0..top)
            }
            Source::Edge => {
                let power = 1 << self.rng.u32(..=greatest.ilog2());
                let round = 10_i128.pow(self.rng.u32(..=greatest.ilog10()));
                let edges =
                    [least, least + 1, greatest - 1, greatest, greatest, power, power - 1, round];
                return Number::Whole(edges[below(self.rng, edges.len())]);
            }
        };
        let whole = if least < 0 && self.rng.u8(..5) < 2 { -size } else { size };
        if of.is_float() && self.rng.bool() {
            // With the tiny ones, that covers the range of a stick.
            return Number::Float((whole as f64 + self.rng.f64() - 0.5) / 2.0);
        }
        Number::Whole(whole)
    }

    fn len(&mut self, source: Source) -> usize {
        let most = match source {
            Source::Borrowed | Source::Tiny => 4,
            Source::Digit | Source::Byte => 12,
            Source::Wide | Source::Edge => 300,
        };
        let bound = 1 + below(self.rng, most);
        below(self.rng, bound + 1)
    }

    fn letter(&mut self, source: Source) -> char {
        match source {
            Source::Borrowed | Source::Tiny => self.rng.lowercase(),
            Source::Digit => self.rng.digit(10),
            Source::Byte => self.rng.char(' '..='~'),
            Source::Wide | Source::Edge => {
                ['\0', '\n', 'a', ' ', 'é', '中', '🎲'][below(self.rng, 7)]
            }
        }
    }
}
