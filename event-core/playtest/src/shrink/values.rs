//! The shrinking pass that simplifies the values in inputs. It moves numbers towards zero, shortens lists
//! and strings, and tries the simplest variant of each enum.

use event_core::tools::Shape;

use super::search::{End, Search};
use crate::shapes::{Number, Part, Token, put};

/// The binary search on a float works in steps of 1 / `FLOAT_STEPS`.
const FLOAT_STEPS: f64 = 1000.0;

pub fn simplify(search: &mut Search<'_>) -> Result<(), End> {
    // List the parts again for each attempt, because a success changes them and may even remove inputs.
    for nth in 0.. {
        let parts_at = |place| search.parts(place).into_iter().map(move |part| (place, part));
        let parts = Vec::from_iter(search.open_places().into_iter().flat_map(parts_at).skip(nth));
        let Some(&(place, ref part)) = parts.first() else { break };
        match part.token {
            Token::Number(number) => lower(search, &parts, number)?,
            Token::Length(_) => shorten(search, place, part)?,
            Token::Choice(_) | Token::Char => {
                let (mut play, mut simplest) = (search.best().clone(), Vec::new());
                search.crew.engine.shapes.put_simplest(part.site, &mut simplest);
                play.steps[place].input.replace(part, &simplest);
                search.try_play(play, false)?;
            }
            Token::Fields => {}
        }
    }
    Ok(())
}

/// Moves `number`, which is the value of `parts[0]`, as close to zero as the failure allows. It tries zero
/// first, and then uses binary search. `parts` holds that part and all later ones, each with the index of
/// its input.
///
/// Each new value is first tried in all later parts that hold the same number too, because inputs that
/// refer to the same slot or id can only change together.
fn lower(search: &mut Search<'_>, parts: &[(usize, Part)], number: Number) -> Result<(), End> {
    let (mut failing, from_steps): (_, fn(i128) -> Number) = match number {
        Number::Whole(whole) => (whole, Number::Whole),
        Number::Float(float) => {
            let steps = if float.is_nan() { f64::MAX } else { (float * FLOAT_STEPS).round() };
            (steps as i128, |steps| Number::Float(steps as f64 / FLOAT_STEPS))
        }
    };
    let (original, mut passing, mut next) = (search.best().clone(), 0, 0);
    loop {
        let (mut alone, mut together) = (original.clone(), original.clone());
        let (shapes, (place, first)) = (&search.crew.engine.shapes, &parts[0]);
        alone.steps[*place].input.set_number(shapes, first, from_steps(next));
        for (place, equal) in parts.iter().rev().filter(|(_, part)| part.token == first.token) {
            together.steps[*place].input.set_number(shapes, equal, from_steps(next));
        }
        // Two amounts that cancel out, such as damage and healing, can only shrink together. So if the next
        // input with this field has the opposite sign, also try changing it to keep their sum the same.
        let (mut offset, sign) = (alone.clone(), number.as_float());
        if let Some((place, other)) =
            parts.iter().find(|it| it.0 > *place && it.1.site == first.site)
            && let (Number::Whole(old), Token::Number(Number::Whole(it))) = (number, other.token)
            && sign * (it as f64) < 0.0
        {
            offset.steps[*place].input.set_number(shapes, other, Number::Whole(it + (old - next)));
        }
        let mut fails = |play| search.try_play(play, false);
        let fails = fails(together)? || fails(alone)? || fails(offset)?;
        (passing, failing) = if fails { (passing, next) } else { (next, failing) };
        if passing.abs_diff(failing) <= 1 {
            return Ok(());
        }
        next = passing.midpoint(failing);
    }
}

/// Shortens a list or a string in the input at the index `place`. It tries to remove all items, then each
/// half, and so on down to single items.
fn shorten(search: &mut Search<'_>, place: usize, part: &Part) -> Result<(), End> {
    let (original, shapes) = (search.best().clone(), &search.crew.engine.shapes);
    let is_text = shapes.sites[part.site].shape == Shape::String;
    let mut items = shapes.items(part, &original.steps[place].input.bytes);
    let mut len = items.len();
    while len > 0 {
        let mut start = 0;
        while start < items.len() {
            let kept = [&items[..start], &items[items.len().min(start + len)..]].concat();
            let (mut play, mut length, content) = (original.clone(), Vec::new(), kept.concat());
            put(if is_text { content.len() } else { kept.len() }, &mut length);
            play.steps[place].input.replace(part, &[length, content].concat());
            if search.try_play(play, false)? { items = kept } else { start += len }
        }
        len /= 2;
    }
    Ok(())
}
