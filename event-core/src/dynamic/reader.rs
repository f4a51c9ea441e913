//! Splits a block into its events, and checks each event against its shape and the limits.

use super::cursor::{Cursor, Token};
use crate::encoding::error::{CodecError, Step};
use crate::encoding::limits::{Budget, Limits};
use crate::frames::blocks::EncodedBlock;
use crate::schema::Schema;
use crate::schema::shape::{EventSchema, Shape, Types};

/// How many values a block may contain for each of its bytes, in addition to the `elements` limit. Shapes
/// such as units take no bytes, so without this bound a crafted schema could make a few bytes cause any
/// amount of work.
const VALUES_PER_BYTE: usize = 16;

/// One event of a recording, read by the recording's schema.
///
/// It displays as one line that looks like Rust, such as `Damage { amount: 9 }`, with control characters
/// escaped. It serializes without the event's name, in the form that `eventlog dump --json` prints, so
/// `serde_json::to_value` turns it into a tree that you can inspect.
#[derive(Clone, Copy)]
pub struct Value<'a> {
    pub(crate) event: &'a EventSchema,
    types: &'a Types,
    /// The encoded event, which has been checked to be exactly one value of the event's shape.
    bytes: &'a [u8],
}

impl<'a> Value<'a> {
    /// If the event is an enum, returns the index of its variant in
    /// [`Reader::variant_names`](crate::inspect::Reader::variant_names).
    #[inline]
    #[must_use]
    pub fn variant(&self) -> Option<usize> {
        match self.cursor().token(&self.event.shape) {
            Ok(Token::Variant(index, _)) => Some(index),
            _ => None,
        }
    }

    /// Returns how many bytes the event takes in the file.
    #[inline]
    #[must_use]
    pub fn bytes(&self) -> usize {
        self.bytes.len()
    }

    #[inline]
    pub(crate) fn cursor(&self) -> Cursor<'a> {
        Cursor::new(self.types, self.bytes)
    }
}

/// An iterator over the events of a block. It ends after the first error.
#[derive(Clone)]
pub struct Values<'a> {
    types: &'a Types,
    /// The schema of the block's events, or `None` once the block has ended or an event has failed its
    /// check.
    event: Option<&'a EventSchema>,
    checker: Checker<'a>,
    left: usize,
    /// The number of events that have not been counted against the `elements` limit. All of the block's
    /// events are counted when the first one is read, and this is 0 from then on.
    uncounted: usize,
}

impl<'a> Values<'a> {
    pub fn of(block: EncodedBlock<'a>, schema: &'a Schema, limits: Limits) -> Self {
        let paid_for = block.payload.len().saturating_mul(VALUES_PER_BYTE);
        let checker = Checker {
            cursor: Cursor::new(&schema.types, block.payload),
            budget: Budget::new(limits),
            values_left: limits.elements.saturating_add(paid_for),
        };
        let (types, event) = (&schema.types, schema.events.get(block.index));
        Self { types, event, checker, left: block.count, uncounted: block.count }
    }
}

impl<'a> Iterator for Values<'a> {
    type Item = Result<Value<'a>, CodecError>;

    fn next(&mut self) -> Option<Self::Item> {
        let (event, start) = (self.event.take()?, self.checker.cursor.rest());
        let checked = match self.left {
            0 if start.is_empty() => return None,
            0 => Err(CodecError::invalid(format_args!("{} bytes are left over", start.len()))),
            _ => self.checker.event(&event.shape, core::mem::take(&mut self.uncounted)),
        };
        if let Err(error) = checked {
            return Some(Err(error.within(Step::Event(&event.name))));
        }
        (self.event, self.left) = (Some(event), self.left - 1);
        let bytes = &start[..start.len() - self.checker.cursor.rest().len()];
        Some(Ok(Value { event, types: self.types, bytes }))
    }
}

/// Advances over encoded values without keeping them, and fails on one that is malformed or over a limit.
#[derive(Clone)]
struct Checker<'a> {
    cursor: Cursor<'a>,
    budget: Budget,
    /// How many more values may be visited. Every nested value counts, even one that takes no bytes.
    values_left: usize,
}

impl<'a> Checker<'a> {
    fn event(&mut self, shape: &'a Shape, uncounted: usize) -> Result<(), CodecError> {
        self.budget.spend_elements(uncounted)?;
        self.value(shape, self.budget.limits.levels_of_shapes())
    }

    fn value(&mut self, shape: &'a Shape, levels: usize) -> Result<(), CodecError> {
        let levels = self.budget.descend(levels)?;
        self.values_left = (self.values_left.checked_sub(1))
            .ok_or_else(|| CodecError::over_limit("elements", self.budget.limits.elements))?;

        let child =
            |this: &mut Self, step, shape| this.value(shape, levels).map_err(|e| e.within(step));
        match self.cursor.token(shape)? {
            Token::Unit | Token::Scalar(_) | Token::Bytes(_) | Token::Option(None) => Ok(()),
            Token::Option(Some(inner)) => self.value(inner, levels),
            Token::Seq(len, element) => {
                self.budget.spend_elements(len)?;
                (0..len).try_for_each(|_| child(self, Step::Element, element))
            }
            Token::Map(len, [key, value]) => {
                self.budget.spend_elements(len)?;
                (0..len).try_for_each(|_| {
                    child(self, Step::Key, key).and_then(|()| child(self, Step::Element, value))
                })
            }
            Token::Tuple(members) => (members.iter().enumerate())
                .try_for_each(|(position, member)| child(self, Step::Position(position), member)),
            Token::Struct(fields) => (fields.iter())
                .try_for_each(|field| child(self, Step::Field(&field.name), &field.shape)),
            Token::Variant(_, variant) => child(self, Step::Variant(&variant.name), &variant.shape),
        }
    }
}
