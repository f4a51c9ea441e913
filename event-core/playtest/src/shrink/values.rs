//! The shrinking pass that simplifies the values in inputs. It moves numbers towards zero, shortens lists
//! and strings, and tries the simplest variant of each enum.

use event_core::tools::Shape;

use super::shrinker::{End, Shrinker};
use crate::shapes::{Number, Part, PartToken, put};

/// The binary search on a float works in steps of 1 / `FLOAT_STEPS`.
const FLOAT_STEPS: f64 = 1000.0;

pub fn simplify(shrinker: &mut Shrinker<'_>) -> Result<(), End> {
    // List the parts again for each attempt, because a success changes them and may even remove inputs.
    for nth in 0.. {
        let parts_at = |place| shrinker.parts(place).into_iter().map(move |part| (place, part));
        let parts = Vec::from_iter(shrinker.open_places().into_iter().flat_map(parts_at).skip(nth));
        let Some(&(place, ref part)) = parts.first() else { break };
        match part.token {
            PartToken::Number(number) => lower(shrinker, &parts, number)?,
            PartToken::Length(_) => shorten(shrinker, place, part)?,
            PartToken::Choice(_) | PartToken::Char => {
                let mut play = shrinker.best().clone();
                let mut simplest = Vec::new();
                shrinker.crew.engine.shapes.put_simplest(part.site, &mut simplest);
                play.steps[place].input.replace(part, &simplest);
                shrinker.try_play(play, false)?;
            }
            PartToken::Fields => {}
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
fn lower(shrinker: &mut Shrinker<'_>, parts: &[(usize, Part)], number: Number) -> Result<(), End> {
    let (mut failing, from_steps): (_, fn(i128) -> Number) = match number {
        Number::Whole(whole) => (whole, Number::Whole),
        Number::Float(float) => {
            let steps = if float.is_nan() { f64::MAX } else { (float * FLOAT_STEPS).round() };
            (steps as i128, |steps| Number::Float(steps as f64 / FLOAT_STEPS))
        }
    };
    let original = shrinker.best().clone();
    let mut passing = 0;
    let mut next = 0;
    loop {
        let (mut alone, mut together) = (original.clone(), original.clone());
        let shapes = &shrinker.crew.engine.shapes;
        let (place, first) = &parts[0];
        alone.steps[*place].input.set_number(shapes, first, from_steps(next));
        for (place, equal) in parts.iter().rev().filter(|(_, part)| part.token == first.token) {
            together.steps[*place].input.set_number(shapes, equal, from_steps(next));
        }
        // Two amounts that cancel out, such as damage and healing, can only shrink together. So if the next
        // input with this field has the opposite sign, also try changing it to keep their sum the same.
        let mut offset = alone.clone();
        let sign = number.as_float();
        if let Some((place, other)) =
            parts.iter().find(|it| it.0 > *place && it.1.site == first.site)
            && let (Number::Whole(old), PartToken::Number(Number::Whole(it))) =
                (number, other.token)
            && sign * (it as f64) < 0.0
        {
            offset.steps[*place].input.set_number(shapes, other, Number::Whole(it + (old - next)));
        }
        let mut fails = |play| shrinker.try_play(play, false);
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
fn shorten(shrinker: &mut Shrinker<'_>, place: usize, part: &Part) -> Result<(), End> {
    let original = shrinker.best().clone();
    let shapes = &shrinker.crew.engine.shapes;
    let is_text = shapes.sites[part.site].shape == Shape::String;
    let mut items = shapes.items(part, &original.steps[place].input.bytes);
    let mut len = items.len();
    while len > 0 {
        let mut start = 0;
        while start < items.len() {
            let kept = [&items[..start], &items[items.len().min(start + len)..]].concat();
            let mut play = original.clone();
            let mut length = Vec::new();
            let content = kept.concat();
            put(if is_text { content.len() } else { kept.len() }, &mut length);
            play.steps[place].input.replace(part, &[length, content].concat());
            if shrinker.try_play(play, false)? { items = kept } else { start += len }
        }
        len /= 2;
    }
    Ok(())
}
