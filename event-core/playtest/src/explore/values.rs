//! Makes the value of an input from its shape.

use fastrand::Rng;
use smallvec::SmallVec;

use super::donors::{Donors, is_lent};
use super::habits::{Habits, Sources};
use super::memory::Memory;
use super::sources::{SOURCES, Source};
use crate::dice::{below, weighted};
use crate::play::Input;
use crate::shapes::{CLOSE, Form, Number, Part, Shapes, Token, likeness, put};

/// Past this depth, or this many bytes, a value takes the shortest way out.
const MAX_DEPTH: u32 = 8;
const MAX_BYTES: usize = 1024;

/// How much more often a value is borrowed from a site that has the same name or type.
const CLOSE_DONOR: f32 = 4.0;

pub struct Maker<'a> {
    pub shapes: &'a Shapes,
    pub donors: &'a Donors,
    pub habits: &'a Habits,
    pub memory: &'a Memory,
    pub rng: &'a mut Rng,
}

/// One input in the making.
struct Draft<'a> {
    bytes: Vec<u8>,
    variants: &'a [(usize, usize)],
    sources: Sources,
    /// All its borrowed values come from one event, so that an `x` goes with its `y`.
    donor: (&'a [u8], Vec<Part>),
    caution: f32,
}

impl<'a> Maker<'a> {
    /// `caution` is the chance that a part is one that its type is known to accept.
    pub fn make(&mut self, action: usize, caution: f32) -> (Input, Sources) {
        let kind = &self.shapes.kinds[self.donors.actions[action]];
        let donor = self.donor(action);
        let mut draft = Draft {
            bytes: Vec::with_capacity(32),
            variants: &kind.variants,
            sources: Sources::new(),
            donor,
            caution,
        };
        self.value(self.shapes.roots[kind.index], 0, &mut draft);
        (Input::new(kind.index, &draft.bytes), draft.sources)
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
        if !is_fixed && self.copy_example(site, draft) {
            return;
        }
        let offer = if !is_fixed && is_lent(place) { self.offer(site, draft) } else { None };
        let source = match place.form {
            Form::Number(_) | Form::Char | Form::Text | Form::Bytes | Form::List(_) => {
                self.source(site, offer.as_ref(), draft)
            }
            // A place is also borrowed number by number, so that one beside it comes up.
            _ if offer.is_some() && self.rng.u8(..3) == 0 => Source::Borrowed,
            _ => Source::Tiny,
        };
        if let (Source::Borrowed, Some(part)) = (source, offer) {
            return self.borrow(site, part, draft);
        }
        let must_end = depth > MAX_DEPTH || draft.bytes.len() > MAX_BYTES;
        let has_values = |site: usize| !must_end && self.shapes.sites[site].height < u32::MAX;
        match &place.form {
            Form::Number(number) => {
                let drawn = source.number(*number, self.habits.reach(site), self.rng);
                if let Some((_, _, size)) = draft.sources.last_mut().filter(|last| last.0 == site) {
                    *size = drawn.as_float().abs();
                }
                number.put(drawn, &mut draft.bytes);
            }
            Form::Bool => put(self.rng.bool(), &mut draft.bytes),
            Form::Char => put(source.letter(self.rng), &mut draft.bytes),
            Form::Text => {
                let text =
                    String::from_iter((0..source.len(self.rng)).map(|_| source.letter(self.rng)));
                put(text.len(), &mut draft.bytes);
                draft.bytes.extend_from_slice(text.as_bytes());
            }
            Form::Bytes => {
                let len = source.len(self.rng);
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
                let len = if has_values(*element) { source.len(self.rng) } else { 0 };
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
        // The words of a console are found nowhere but in its samples.
        let least = if self.shapes.sites[site].form == Form::Text { 0.15 } else { 0.0 };
        if self.rng.f32() >= draft.caution.max(least) {
            return false;
        }
        let Some(examples) = self.donors.examples.get(&site) else { return false };
        draft.bytes.extend_from_slice(&examples[below(self.rng, examples.len())]);
        true
    }

    /// The donor's part that may be meant for a site.
    fn offer(&mut self, site: usize, draft: &Draft<'_>) -> Option<Part> {
        let (to, parts) = (&self.shapes.sites[site], &draft.donor.1);
        let likeness = parts.iter().map(|part| match part.token {
            Token::Number(Number::Float(float)) if !float.is_finite() => 0,
            _ => likeness(&self.shapes.sites[part.site], to),
        });
        let likeness = SmallVec::<[_; 32]>::from_iter(likeness);
        weighted(self.rng, likeness.iter().map(|&it| f32::from(it) * f32::from(it)))
            .map(|place| parts[place].clone())
    }

    fn source(&mut self, site: usize, offer: Option<&Part>, draft: &mut Draft<'_>) -> Source {
        let mut weights = self.habits.source_weights(site);
        weights[Source::Borrowed as usize] *= match offer {
            Some(part)
                if likeness(&self.shapes.sites[part.site], &self.shapes.sites[site]) >= CLOSE =>
            {
                CLOSE_DONOR
            }
            Some(_) => 1.0,
            None => 0.0,
        };
        // An `x` and a `y` are alike, and a slot and an amount are not.
        let last = draft
            .sources
            .last()
            .map(|&(_, last, _)| last)
            .filter(|&last| weights[last as usize] > 0.0);
        let source = last.filter(|_| self.rng.u8(..3) == 0).unwrap_or_else(|| {
            SOURCES[weighted(self.rng, weights.into_iter()).unwrap_or_default()].0
        });
        if draft.sources.len() < draft.sources.inline_size() {
            draft.sources.push((site, source, 0.0));
        }
        source
    }

    fn borrow(&mut self, site: usize, part: Part, draft: &mut Draft<'_>) {
        match (part.token, &self.shapes.sites[site].form) {
            // The cell beside it, one too many, or a little more than last time.
            (Token::Number(number), Form::Number(own)) if self.rng.u8(..4) == 0 => {
                let reach =
                    if self.rng.bool() { 1.0 } else { (number.as_float().abs() / 3.0).max(3.0) };
                let step =
                    (reach * self.rng.f64()).ceil() * if self.rng.bool() { 1.0 } else { -1.0 };
                let beside = match number {
                    Number::Whole(whole) => Number::Whole(whole.saturating_add(step as i128)),
                    Number::Float(float) => Number::Float(float + step),
                };
                own.put(beside, &mut draft.bytes);
            }
            (Token::Number(number), form @ Form::Number(own))
                if *form != self.shapes.sites[part.site].form =>
            {
                own.put(number, &mut draft.bytes);
            }
            _ => draft.bytes.extend_from_slice(&draft.donor.0[part.bytes]),
        }
    }
}
