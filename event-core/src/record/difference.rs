//! Finds the first field where two lists of events part.

use core::fmt::{self, Display, Write};

use super::value::Value;
use crate::encoding::error::Step;

/// How much of a value is shown.
const MAX_SHOWN: usize = 400;

#[doc(hidden)]
pub struct Difference {
    pub path: String,
    pub sides: [String; 2],
}

#[doc(hidden)]
pub fn first_difference<'a, 'b, E>(
    event: &str,
    mut left: impl Iterator<Item = Result<Value<'a>, E>>,
    mut right: impl Iterator<Item = Result<Value<'b>, E>>,
) -> Result<Option<Difference>, E> {
    for index in 0.. {
        let difference = match (left.next().transpose()?, right.next().transpose()?) {
            (None, None) => break,
            (Some(left), Some(right)) => between(&left, &right),
            (Some(left), None) => Some(Difference::of(left.labelled(event), "nothing")),
            (None, Some(right)) => Some(Difference::of("nothing", right.labelled(event))),
        };
        if let Some(difference) = difference {
            return Ok(Some(difference.within(Step::Index(index)).within(Step::Event(event))));
        }
    }
    Ok(None)
}

/// Like the bytes, this goes by position: a renamed field is no difference, and `-0.0` is one.
fn between(left: &Value<'_>, right: &Value<'_>) -> Option<Difference> {
    use Value::*;

    let inside = |step, left, right| between(left, right).map(|found| found.within(step));
    let lengths = |left: usize, right: usize| {
        (left != right)
            .then(|| Difference::of(format!("{left} elements"), format!("{right} elements")))
    };
    let is_equal = match (left, right) {
        (Option(Some(left)), Option(Some(right))) => return between(left, right),
        (Seq(left), Seq(right)) => {
            let mut pairs = left.iter().zip(right).enumerate();
            let found = pairs.find_map(|(at, (left, right))| inside(Step::Index(at), left, right));
            return found.or_else(|| lengths(left.len(), right.len()));
        }
        (Map(left), Map(right)) => {
            let found = left.iter().zip(right).enumerate().find_map(|(at, (left, right))| {
                inside(Step::Key, &left.0, &right.0)
                    .or_else(|| inside(Step::Index(at), &left.1, &right.1))
            });
            return found.or_else(|| lengths(left.len(), right.len()));
        }
        (Tuple(left), Tuple(right)) if left.len() == right.len() => {
            let mut pairs = left.iter().zip(right).enumerate();
            return pairs.find_map(|(at, (left, right))| inside(Step::Position(at), left, right));
        }
        (Struct(left), Struct(right)) if left.len() == right.len() => {
            let mut pairs = left.iter().zip(right);
            return pairs
                .find_map(|((name, left), (_, right))| inside(Step::Field(name), left, right));
        }
        (Variant { index, name, payload }, Variant { index: other_index, payload: other, .. })
            if index == other_index =>
        {
            return inside(Step::Variant(name), payload, other);
        }
        (Unit, Unit) | (Option(None), Option(None)) => true,
        (Bool(left), Bool(right)) => left == right,
        (Unsigned(left), Unsigned(right)) => left == right,
        (Signed(left), Signed(right)) => left == right,
        (F32(left), F32(right)) => left.to_bits() == right.to_bits(),
        (F64(left), F64(right)) => left.to_bits() == right.to_bits(),
        (Char(left), Char(right)) => left == right,
        (String(left), String(right)) => left == right,
        (Bytes(left), Bytes(right)) => left == right,
        _ => false,
    };
    (!is_equal).then(|| Difference::of(left, right))
}

impl Difference {
    fn of(left: impl Display, right: impl Display) -> Self {
        Self { path: String::new(), sides: [shortened(left), shortened(right)] }
    }

    fn within(mut self, step: Step<'_>) -> Self {
        self.path.insert_str(0, &step.to_string());
        self
    }
}

fn shortened(value: impl Display) -> String {
    struct Capped(String);

    impl Write for Capped {
        fn write_char(&mut self, c: char) -> fmt::Result {
            if self.0.len() < MAX_SHOWN { self.0.write_char(c) } else { Err(fmt::Error) }
        }

        fn write_str(&mut self, text: &str) -> fmt::Result {
            text.chars().try_for_each(|c| self.write_char(c))
        }
    }

    let mut text = Capped(String::new());
    if write!(text, "{value}").is_err() { text.0 + ".." } else { text.0 }
}
