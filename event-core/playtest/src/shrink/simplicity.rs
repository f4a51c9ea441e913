//! The order in which plays get simpler. Each step of a search goes down it, so the search ends.

use crate::play::Play;
use crate::shapes::{Number, Shapes, Token};

/// Floats are taken down in steps of one over this.
pub const FLOAT_STEPS: f64 = 1000.0;

/// Fewer inputs, then fewer frames, then fewer parts, then smaller ones.
pub fn is_simpler(shapes: &Shapes, play: &Play, other: &Play) -> bool {
    let length = |play: &Play| (play.steps.len(), play.frames);
    let values = |play: &Play| Some(sizes(shapes, play)).map(|sizes| (sizes.len(), sizes));
    length(play).cmp(&length(other)).then_with(|| values(play).cmp(&values(other))).is_lt()
}

/// Outer parts come before the inner ones.
fn sizes(shapes: &Shapes, play: &Play) -> Vec<(u128, bool)> {
    let of_step =
        play.steps.iter().map(|step| shapes.outer_parts_first(step.input.index, &step.input.bytes));
    Vec::from_iter(of_step.flatten().map(|part| match part.token {
        Token::Number(Number::Whole(whole)) => (whole.unsigned_abs(), whole < 0),
        Token::Number(Number::Float(float)) => {
            (float.abs().to_bits().into(), float.is_sign_negative())
        }
        Token::Char(letter) => (u32::from(letter).wrapping_sub('a'.into()).into(), false),
        Token::Choice(size) | Token::Length(size) => (size as u128, false),
        Token::Fields => (0, false),
    }))
}
