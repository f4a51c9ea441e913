//! The pass that makes each value plain, and takes each number down to where the failure stops.

use std::ops::Range;
use std::sync::Arc;

use event_core::tools::Shape;

use super::search::{End, Search};
use crate::play::Play;
use crate::shapes::{Number, Part, Shapes, Site, Token, put};

/// Floats are lowered in steps of one divided by this.
const FLOAT_STEPS: f64 = 1000.0;

/// A part of the input at a place of the play.
type Spot = (usize, Part);

pub fn simplify(search: &mut Search<'_>) -> Result<(), End> {
    let (engine, mut nth) = (Arc::clone(&search.engine), 0);
    while let [spot @ (_, part), later @ ..] = spots(search).get(nth..).unwrap_or_default() {
        // Two inputs that name the same slot, for example, can only change together.
        let is_equal = |(_, other): &&Spot| {
            matches!(part.token, Token::Number(_)) && other.token == part.token
        };
        let equals =
            Vec::from_iter([spot].into_iter().chain(later.iter().filter(is_equal)).cloned());
        let play = search.best().clone();
        for spots in [&equals[..], &equals[..1]] {
            if *search.best() == play {
                Edit { shapes: &engine.shapes, play: &play, spots }.simplify(search)?;
            }
        }
        nth += 1;
    }
    Ok(())
}

fn spots(search: &Search<'_>) -> Vec<Spot> {
    let spots_at = |place| search.parts(place).into_iter().map(move |part| (place, part));
    search.open_places().into_iter().flat_map(spots_at).collect()
}

/// Changes equal parts of a play alike.
struct Edit<'a> {
    shapes: &'a Shapes,
    play: &'a Play,
    spots: &'a [Spot],
}

impl Edit<'_> {
    fn simplify(&self, search: &mut Search<'_>) -> Result<(), End> {
        let (_, part) = &self.spots[0];
        match part.token {
            Token::Number(number) => self.lower(search, number),
            Token::Length(_) => self.shorten(search),
            Token::Choice(_) | Token::Char(_) => self
                .try_with(search, |_, bytes| self.shapes.put_simplest(part.site, bytes))
                .map(drop),
            Token::Fields => Ok(()),
        }
    }

    /// Tries zero, and then finds the number nearest to it that still fails, by bisection.
    fn lower(&self, search: &mut Search<'_>, number: Number) -> Result<(), End> {
        let steps = match number {
            Number::Whole(whole) => whole,
            Number::Float(float) if float.is_nan() => i128::MAX,
            Number::Float(float) => (float * FLOAT_STEPS).round() as i128,
        };
        let (mut passing, mut failing, mut next) = (0, steps, 0);
        loop {
            let lower = match number {
                Number::Whole(_) => Number::Whole(next),
                Number::Float(_) => Number::Float(next as f64 / FLOAT_STEPS),
            };
            let fails = self.try_with(search, |site, bytes| site.put_number(lower, bytes))?;
            (passing, failing) = if fails { (passing, next) } else { (next, failing) };
            if passing.abs_diff(failing) <= 1 {
                return Ok(());
            }
            next = passing.midpoint(failing);
        }
    }

    /// Removes all items of a list or a text, then halves, and so on.
    fn shorten(&self, search: &mut Search<'_>) -> Result<(), End> {
        let (place, part) = &self.spots[0];
        let value = &self.play.steps[*place].input.bytes;
        let mut items = self.shapes.items(part, value);
        let mut len = items.len();
        while len > 0 {
            let mut start = 0;
            while start < items.len() {
                let kept = [&items[..start], &items[items.len().min(start + len)..]].concat();
                if self.try_with(search, |site, bytes| put_items(site, value, &kept, bytes))? {
                    items = kept;
                } else {
                    start += len;
                }
            }
            len /= 2;
        }
        Ok(())
    }

    fn try_with(
        &self,
        search: &mut Search<'_>,
        write: impl Fn(&Site, &mut Vec<u8>),
    ) -> Result<bool, End> {
        let mut play = self.play.clone();
        for (place, part) in self.spots.iter().rev() {
            let mut bytes = Vec::new();
            write(&self.shapes.sites[part.site], &mut bytes);
            play.steps[*place].input.replace(part.bytes.clone(), &bytes);
        }
        search.try_play(play, false)
    }
}

fn put_items(site: &Site, value: &[u8], items: &[Range<usize>], bytes: &mut Vec<u8>) {
    let len =
        if site.shape == Shape::String { items.iter().map(Range::len).sum() } else { items.len() };
    put(len, bytes);
    items.iter().for_each(|item| bytes.extend_from_slice(&value[item.clone()]));
}
