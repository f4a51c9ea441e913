//! Finds the first field in which two lists of events differ. Each list may have its own schema.
//!
//! Fields are paired by their order, as in the bytes. Structs and tuples are expanded into their
//! *leaves*, which are the values that take bytes of their own, and the two sides are compared leaf by
//! leaf. So `{ x: 1, y: 2 }` equals `(1, 2)`, and a renamed field is not a difference.
//!
//! `-0.0` does differ from `0.0`. Two variants with the same index differ if their names do, unless one
//! has the other's name as an alias.

use core::slice;

use super::cursor::{Cursor, Scalar, Token};
use super::order::is_reordered;
use super::reader::Values;
use super::text::Text;
use crate::encoding::error::{CodecError, Step};
use crate::mismatch::Mismatch;
use crate::mismatch::difference::{Difference, between_lengths, between_strings, shortened};
use crate::printable::Printable;
use crate::schema::shape::Shape;

type Found = Result<Option<Difference>, CodecError>;

/// Returns the first difference between the recorded events, `sides[0]`, and the actual events,
/// `sides[1]`. `frame` and `event` only label the result.
pub fn first_difference(
    frame: u64,
    event: &str,
    sides: [Values<'_>; 2],
) -> Result<Option<Mismatch>, CodecError> {
    let [mut left, mut right] = sides.clone();
    for index in 0.. {
        let found = match [left.next().transpose()?, right.next().transpose()?] {
            [None, None] => break,
            [Some(left), Some(right)] => {
                let shapes = [left, right].map(|side| slice::from_ref(&side.event.shape));
                between_groups([&left.cursor(), &right.cursor()], shapes, |_| Step::Inside)?
            }
            pair => Some(Difference::of(pair.map(|side| side.map(|it| (shortened(it), "event"))))),
        };
        if let Some(found) = found {
            let Difference { path, sides: [recorded, actual] } =
                found.within(Step::Index(index)).within(Step::Event(event));
            let (event, is_reordered) = (Some(event.to_owned()), is_reordered(sides));
            return Ok(Some(Mismatch { frame, event, path, recorded, actual, is_reordered }));
        }
    }
    Ok(None)
}

/// Reads values from both cursors, and returns the first difference between the two sides. `shapes` lists,
/// for each cursor, the shapes of the values to read. Structs and tuples are expanded, so only the values
/// inside them are compared. `step` turns an index into such a list into a step, such as `[2]`, of the path
/// that says where the difference is.
fn between_groups<'a>(
    cursors: [&Cursor<'a>; 2],
    shapes: [&'a [Shape]; 2],
    step: impl Fn(usize) -> Step<'a>,
) -> Found {
    let mut leaves = shapes.map(|run| Leaves { run, taken: 0, open: Vec::new() });
    loop {
        let pair = [0, 1].map(|side| leaves[side].next(cursors[side]));
        let found = match pair {
            [None, None] => return Ok(None),
            [Some(left), Some(right)] => between_leaves(cursors, [left, right])?,
            _ => Some(Difference::of(
                [0, 1].map(|side| pair[side].map(|shape| describe(cursors[side], shape))),
            )),
        };
        if let Some(found) = found {
            // The path to the difference uses the left side's field names, unless that side has run out of
            // values.
            let place = &leaves[usize::from(pair[0].is_none())];
            return Ok(Some(
                place.steps().rfold(found, Difference::within).within(step(place.taken - 1)),
            ));
        }
    }
}

fn between_leaves<'a>(cursors: [&Cursor<'a>; 2], shapes: [&'a Shape; 2]) -> Found {
    if let [Some(left), Some(right)] = shapes.map(element) {
        return between_lists(cursors, [left, right]);
    }
    let starts = cursors.map(Cursor::clone);
    let tokens = [cursors[0].token(shapes[0])?, cursors[1].token(shapes[1])?];
    match (tokens, tokens.map(choice)) {
        ([Token::Scalar(left), Token::Scalar(right)], _) if left == right => Ok(None),
        (
            [Token::Scalar(Scalar::Char(c)), Token::Scalar(Scalar::String(text))]
            | [Token::Scalar(Scalar::String(text)), Token::Scalar(Scalar::Char(c))],
            _,
        ) if text.chars().eq([c]) => Ok(None),
        ([Token::Scalar(Scalar::String(left)), Token::Scalar(Scalar::String(right))], _) => {
            Ok(Some(between_strings([left, right])))
        }
        (_, [Some((index, step, left)), Some((other, _, right))])
            if index == other && !is_replaced(tokens) =>
        {
            between_groups(cursors, [left, right], |_| step)
        }
        _ => {
            Ok(Some(Difference::of([0, 1].map(|side| Some(describe(&starts[side], shapes[side]))))))
        }
    }
}

fn between_lists<'a>(cursors: [&Cursor<'a>; 2], elements: [&'a [Shape]; 2]) -> Found {
    let lens: [usize; 2] = [cursors[0].take()?, cursors[1].take()?];
    let is_map = elements.iter().all(|element| element.len() == 2);
    for at in 0..lens[0].min(lens[1]) {
        let step = |position| if is_map && position == 0 { Step::Key } else { Step::Index(at) };
        if let found @ Some(_) = between_groups(cursors, elements, step)? {
            return Ok(found);
        }
    }
    Ok(between_lengths(lens))
}

/// Returns the shapes that make up one item of a collection, or `None` if `shape` is not a collection.
/// Sequences, maps and byte strings are all encoded as a length and then items, so they can be compared
/// with each other.
fn element(shape: &Shape) -> Option<&[Shape]> {
    match shape {
        Shape::Seq(element) => Some(slice::from_ref(element)),
        Shape::Map(entry) => Some(&**entry),
        Shape::Bytes => Some(&[Shape::U8]),
        _ => None,
    }
}

/// Returns the index, the path step and the payload's shape of a variant, or `None` if the token is
/// neither a variant nor an option. An option is encoded like an enum with the variants `None` and
/// `Some`.
fn choice(token: Token<'_>) -> Option<(usize, Step<'_>, &[Shape])> {
    match token {
        Token::Option(None) => Some((0, Step::Inside, &[])),
        Token::Option(Some(inner)) => Some((1, Step::Inside, slice::from_ref(inner))),
        Token::Variant(index, variant) => {
            Some((index, Step::Variant(&variant.name), slice::from_ref(&variant.shape)))
        }
        _ => None,
    }
}

/// Returns whether the tokens are two variants with different names, and neither has the other's name as
/// an alias.
fn is_replaced(tokens: [Token<'_>; 2]) -> bool {
    let [Token::Variant(_, left), Token::Variant(_, right)] = tokens else { return false };
    !left.shares_a_name(right)
}

/// Returns the text of the cursor's next value, and its kind, such as `u32` or `variant 2`. The kind is
/// shown when two different values have the same text.
fn describe<'a>(cursor: &Cursor<'a>, shape: &'a Shape) -> (String, String) {
    let kind = match cursor.clone().token(shape) {
        Ok(Token::Variant(index, _)) => format!("variant {index}"),
        _ => shape.keyword().to_owned(),
    };
    (shortened(Printable(Text(cursor, shape))), kind)
}

/// Iterates over a list of shapes, expanding structs and tuples and skipping units. It yields the
/// *leaves*: the shapes that take bytes of their own.
struct Leaves<'a> {
    run: &'a [Shape],
    /// How many shapes of the list `run` the iterator has reached, including the one that it is now inside.
    taken: usize,
    /// The structs and tuples that enclose the shape that was yielded last, outermost first. Each comes with
    /// how many of its members the iterator has reached, including the one that it is now inside.
    open: Vec<(&'a Shape, usize)>,
}

impl<'a> Leaves<'a> {
    fn next(&mut self, cursor: &Cursor<'a>) -> Option<&'a Shape> {
        loop {
            let shape = if let Some((group, taken)) = self.open.last_mut() {
                let Some((_, shape)) = member(group, *taken) else {
                    self.open.pop();
                    continue;
                };
                *taken += 1;
                shape
            } else {
                self.run.get(self.taken).inspect(|_| self.taken += 1)?
            };
            match cursor.resolve(shape) {
                Shape::Unit => {}
                group @ (Shape::Tuple(_) | Shape::Struct(_)) => self.open.push((group, 0)),
                leaf => return Some(leaf),
            }
        }
    }

    /// Returns the path to the shape that was yielded last: one step (a field's name or a tuple index) for
    /// each struct or tuple that encloses it, outermost first.
    fn steps(&self) -> impl DoubleEndedIterator<Item = Step<'a>> {
        self.open.iter().filter_map(|&(group, taken)| Some(member(group, taken - 1)?.0))
    }
}

fn member(group: &Shape, position: usize) -> Option<(Step<'_>, &Shape)> {
    match group {
        Shape::Tuple(members) => Some((Step::Position(position), members.get(position)?)),
        Shape::Struct(fields) => fields.get(position).map(|it| (Step::Field(&it.name), &it.shape)),
        _ => None,
    }
}
