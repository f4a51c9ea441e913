//! The pass that makes each value plain, and takes each number down to where the failure stops.

use std::ops::Range;
use std::sync::Arc;

use super::search::{End, Search};
use super::simplicity::FLOAT_STEPS;
use crate::play::Play;
use crate::shapes::{Form, Number, Part, Shapes, Token, put};

/// So many of the first numbers and variants are each tried, since a failure need not have a boundary.
const SMALL: usize = 8;

/// A part of the input at a place of the play.
type Spot = (usize, Part);

pub fn simplify(search: &mut Search<'_>) -> Result<(), End> {
    let engine = Arc::clone(&search.engine);
    let parts = |play: &Play, place: usize| {
        let input = &play.steps.get(place)?.input;
        Some(engine.shapes.outer_parts_first(input.index, &input.bytes))
    };
    let (mut place, mut nth) = (0, 0);
    while let Some(own) = parts(search.best(), place) {
        let Some(part) = own.into_iter().nth(nth) else {
            (place, nth) = (place + 1, 0);
            continue;
        };
        let play = search.best().clone();
        // Two inputs that name one slot, or one toggle, can only change together.
        let is_twin = |other: &Part| match part.token {
            Token::Number(_) => other.token == part.token,
            _ => {
                (other.site, other.token) == (part.site, part.token)
                    && !matches!(part.token, Token::Length(_))
            }
        };
        let all = (place..play.steps.len()).flat_map(|place| {
            parts(&play, place).into_iter().flatten().map(move |part| (place, part))
        });
        let twins = Vec::from_iter(all.filter(|(_, other)| is_twin(other)));
        let is_flat = twins
            .windows(2)
            .all(|it| it[0].0 != it[1].0 || it[0].1.bytes.end <= it[1].1.bytes.start);
        let edit = |spots| Edit { shapes: &engine.shapes, play: &play, spots };
        if twins.len() > 1 && is_flat {
            edit(&twins).simplify(search)?;
        }
        if *search.best() == play {
            edit(&[(place, part)]).simplify(search)?;
        }
        nth += 1;
    }
    Ok(())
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
        match (part.token, &self.shapes.sites[part.site].form) {
            (Token::Number(number), _) => self.lower(search, number),
            (Token::Choice(variant), Form::Enum(payloads)) => {
                if self.try_with(search, |_, bytes| self.shapes.put_simplest(part.site, bytes))? {
                    return Ok(());
                }
                for (lower, &payload) in payloads.iter().enumerate().take(variant.min(SMALL)) {
                    let write = |_: &Form, bytes: &mut Vec<u8>| {
                        put(lower, bytes);
                        self.shapes.put_simplest(payload, bytes);
                    };
                    if self.try_with(search, write)? {
                        break;
                    }
                }
                Ok(())
            }
            (Token::Choice(1), _) => self.try_with(search, |_, bytes| put(false, bytes)).map(drop),
            (Token::Char(_), _) => self.try_with(search, |_, bytes| put('a', bytes)).map(drop),
            (Token::Length(1..), _) => self.shorten(search),
            _ => Ok(()),
        }
    }

    fn lower(&self, search: &mut Search<'_>, number: Number) -> Result<(), End> {
        let (unit, is_negative) = (
            if let Number::Float(_) = number { FLOAT_STEPS } else { 1.0 },
            number.as_float() < 0.0,
        );
        let mut try_size = |size: u128, is_negative: bool| {
            let whole = if is_negative {
                0_i128.saturating_sub_unsigned(size)
            } else {
                0_i128.saturating_add_unsigned(size)
            };
            let number =
                if unit == 1.0 { Number::Whole(whole) } else { Number::Float(whole as f64 / unit) };
            self.try_with(search, |form, bytes| {
                if let Form::Number(own) = form {
                    own.put(number, bytes);
                }
            })
        };
        let mut largest = match number {
            Number::Whole(whole) => whole.unsigned_abs(),
            Number::Float(float) if float.is_nan() => u128::MAX,
            Number::Float(float) => (float.abs() * unit).round() as u128,
        };
        let is_negative = is_negative && !try_size(largest, false)?;
        let mut smallest = 0;
        for size in
            (0..SMALL as u128).map(|size| size * unit as u128).take_while(|&size| size <= largest)
        {
            if try_size(size, is_negative)? {
                largest = size;
                break;
            }
            smallest = size + 1;
        }
        while smallest < largest {
            // By magnitude first, since the boundary is seldom near a number that was drawn from all of its type.
            let by_magnitude = smallest.max(1).isqrt() * largest.isqrt();
            let middle = if largest / 4 > smallest {
                by_magnitude.max(smallest)
            } else {
                smallest.midpoint(largest)
            };
            if try_size(middle, is_negative)? { largest = middle } else { smallest = middle + 1 }
        }
        Ok(())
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
                if self.try_with(search, |form, bytes| put_items(form, value, &kept, bytes))? {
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
        write: impl Fn(&Form, &mut Vec<u8>),
    ) -> Result<bool, End> {
        let mut play = self.play.clone();
        for (place, part) in self.spots.iter().rev() {
            let mut bytes = Vec::new();
            write(&self.shapes.sites[part.site].form, &mut bytes);
            play.steps[*place].input.replace(part.bytes.clone(), &bytes);
        }
        search.try_as_it_is(play)
    }
}

fn put_items(form: &Form, value: &[u8], items: &[Range<usize>], bytes: &mut Vec<u8>) {
    let len = if *form == Form::Text { items.iter().map(Range::len).sum() } else { items.len() };
    put(len, bytes);
    items.iter().for_each(|item| bytes.extend_from_slice(&value[item.clone()]));
}
