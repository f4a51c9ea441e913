//! The pass that replaces several inputs by one with the sum of their numbers. Where amounts add up, as
//! damage and gold do, no single input can go.

use std::sync::Arc;

use super::search::{End, Search};
use crate::play::Play;
use crate::shapes::{Form, Number, Part, Shapes, Token};

/// Merges all inputs of a kind, then halves of them, and so on. It ends at the first gain.
pub fn merge_amounts(search: &mut Search<'_>) -> Result<(), End> {
    let (engine, play) = (Arc::clone(&search.engine), search.best().clone());
    for places in search.places_by_kind() {
        let shorter = |&len: &usize| (len > 2).then(|| len.div_ceil(2));
        let lens = std::iter::successors(Some(places.len()), shorter).filter(|&len| len > 2);
        for run in lens.flat_map(|len| places.chunks(len)).chain(places.windows(2)) {
            for merged in with_sums(&engine.shapes, &play, run) {
                if search.try_either(merged.without_steps(&run[1..]))? {
                    return Ok(());
                }
            }
        }
    }
    Ok(())
}

/// For each number of the run's first input, the play in which it is the sum over the run.
fn with_sums(shapes: &Shapes, play: &Play, run: &[usize]) -> impl Iterator<Item = Play> {
    let parts = |place: usize| {
        let input = &play.steps[place].input;
        shapes.outer_parts_first(input.index, &input.bytes)
    };
    let later = Vec::from_iter(run[1..].iter().flat_map(|&place| parts(place)));
    parts(run[0]).into_iter().filter_map(move |Part { site, token, bytes: place, .. }| {
        let (Token::Number(first), Form::Number(kind)) = (token, &shapes.sites[site].form) else {
            return None;
        };
        let numbers = later.iter().filter(|part| part.site == site);
        let sum = numbers.fold(first, |sum, part| match (sum, part.token) {
            (Number::Whole(a), Token::Number(Number::Whole(b))) => {
                Number::Whole(a.saturating_add(b))
            }
            (Number::Float(a), Token::Number(Number::Float(b))) => Number::Float(a + b),
            _ => sum,
        });
        (sum != first && sum.as_float().is_finite()).then(|| {
            let (mut play, mut bytes) = (play.clone(), Vec::new());
            kind.put(sum, &mut bytes);
            play.steps[run[0]].input.replace(place, &bytes);
            play
        })
    })
}
