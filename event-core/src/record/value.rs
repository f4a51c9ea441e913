//! Decodes events by their schema alone. The schema is as untrusted as the bytes.

use core::fmt::{self, Display, Formatter};
use core::iter;

use crate::encoding::decoder::Decoder;
use crate::encoding::error::Step;
use crate::encoding::limits::{Budget, over_limit};
use crate::packet::blocks::Block;
use crate::schema::shape::{Shape, Types};
use crate::{CodecError, Limits, Schema};

/// How many values each byte pays for, beyond the `elements` limit. Shapes that take no bytes could
/// otherwise describe any amount of work.
const VALUES_PER_BYTE: usize = 16;

#[doc(hidden)]
#[derive(Debug)]
pub enum Value<'a> {
    Unit,
    Bool(bool),
    Unsigned(u128),
    Signed(i128),
    F32(f32),
    F64(f64),
    Char(char),
    String(&'a str),
    Bytes(&'a [u8]),
    Option(Option<Box<Self>>),
    Seq(Vec<Self>),
    Tuple(Vec<Self>),
    Map(Vec<(Self, Self)>),
    Struct(Vec<(&'a str, Self)>),
    Variant { index: usize, name: &'a str, payload: Box<Self> },
}

/// Decodes the blocks of one frame, within that frame's limits.
#[doc(hidden)]
pub struct ValueReader<'a> {
    schema: &'a Schema,
    budget: Budget,
    values_left: usize,
}

impl<'a> ValueReader<'a> {
    pub fn new(schema: &'a Schema, limits: Limits) -> Self {
        Self { schema, budget: Budget::new(limits), values_left: limits.elements }
    }

    /// The events of a block, one at a time, up to the first error.
    pub fn events(
        &mut self,
        block: Block<'a>,
    ) -> impl Iterator<Item = Result<Value<'a>, CodecError>> {
        self.values_left =
            self.values_left.saturating_add(block.payload.len().saturating_mul(VALUES_PER_BYTE));
        let mut unread = Some(Decoder::new(block.payload, self.budget));
        let mut left = block.count;
        iter::from_fn(move || {
            let mut decoder = unread.take()?;
            let event = self.schema.events.get(block.index)?;
            let at_event = |error: CodecError| error.within(Step::Event(&event.name));
            if left == 0 {
                return decoder
                    .finish()
                    .map(|budget| self.budget = budget)
                    .map_err(at_event)
                    .err()
                    .map(Err);
            }
            // Only one event is held at a time.
            decoder.budget.memory = 0;
            let counted = decoder.budget.spend_elements(if left == block.count { left } else { 0 });
            // A variant and its payload are two shapes, where typed decoding counts one level.
            let levels = self.budget.limits.depth.saturating_mul(2).saturating_add(2);
            let mut walk =
                Walk { types: &self.schema.types, decoder, values_left: &mut self.values_left };
            let value = counted.and_then(|()| walk.value(&event.shape, levels)).map_err(at_event);
            left -= 1;
            unread = value.is_ok().then_some(walk.decoder);
            Some(value)
        })
    }
}

struct Walk<'a, 'b> {
    types: &'a Types,
    decoder: Decoder<'a>,
    values_left: &'b mut usize,
}

impl<'a> Walk<'a, '_> {
    fn value(&mut self, shape: &'a Shape, levels: usize) -> Result<Value<'a>, CodecError> {
        let budget = &mut self.decoder.budget;
        let levels = budget.descend(levels)?;
        budget.spend_memory(size_of::<Value<'_>>())?;
        *self.values_left = self
            .values_left
            .checked_sub(1)
            .ok_or_else(|| over_limit("elements", budget.limits.elements))?;

        let child =
            |walk: &mut Self, step, shape| walk.value(shape, levels).map_err(|e| e.within(step));
        Ok(match self.types.resolve(shape) {
            Shape::Option(inner) => {
                let is_some: bool = self.decoder.scalar()?;
                Value::Option(is_some.then(|| self.value(inner, levels).map(Box::new)).transpose()?)
            }
            Shape::Seq(element) => Value::Seq(
                (0..self.decoder.collection_len()?)
                    .map(|_| child(self, Step::Element, element))
                    .collect::<Result<_, _>>()?,
            ),
            Shape::Map(entry) => Value::Map(
                (0..self.decoder.collection_len()?)
                    .map(|_| {
                        Ok((
                            child(self, Step::Key, &entry[0])?,
                            child(self, Step::Element, &entry[1])?,
                        ))
                    })
                    .collect::<Result<_, CodecError>>()?,
            ),
            Shape::Tuple(members) => Value::Tuple(
                (members.iter().enumerate())
                    .map(|(position, member)| child(self, Step::Position(position), member))
                    .collect::<Result<_, _>>()?,
            ),
            Shape::Struct(fields) => Value::Struct(
                (fields.iter())
                    .map(|field| {
                        Ok((&*field.name, child(self, Step::Field(&field.name), &field.shape)?))
                    })
                    .collect::<Result<_, CodecError>>()?,
            ),
            Shape::Enum(variants) => {
                let index = self.decoder.scalar::<u32>()? as usize;
                let variant = (variants.get(index)).ok_or_else(|| {
                    CodecError::invalid(format_args!("there is no variant {index}"))
                })?;
                let payload = Box::new(child(self, Step::Variant(&variant.name), &variant.shape)?);
                Value::Variant { index, name: &variant.name, payload }
            }
            scalar => self.scalar(scalar)?,
        })
    }

    fn scalar(&mut self, shape: &Shape) -> Result<Value<'a>, CodecError> {
        let decoder = &mut self.decoder;
        Ok(match shape {
            Shape::Bool => Value::Bool(decoder.scalar()?),
            Shape::U8 => Value::Unsigned(decoder.scalar::<u8>()?.into()),
            Shape::U16 => Value::Unsigned(decoder.scalar::<u16>()?.into()),
            Shape::U32 => Value::Unsigned(decoder.scalar::<u32>()?.into()),
            Shape::U64 => Value::Unsigned(decoder.scalar::<u64>()?.into()),
            Shape::U128 => Value::Unsigned(decoder.scalar()?),
            Shape::I8 => Value::Signed(decoder.scalar::<i8>()?.into()),
            Shape::I16 => Value::Signed(decoder.scalar::<i16>()?.into()),
            Shape::I32 => Value::Signed(decoder.scalar::<i32>()?.into()),
            Shape::I64 => Value::Signed(decoder.scalar::<i64>()?.into()),
            Shape::I128 => Value::Signed(decoder.scalar()?),
            Shape::F32 => Value::F32(decoder.scalar()?),
            Shape::F64 => Value::F64(decoder.scalar()?),
            Shape::Char => Value::Char(decoder.scalar()?),
            Shape::String => Value::String(decoder.scalar()?),
            Shape::Bytes => Value::Bytes(decoder.scalar()?),
            _ => Value::Unit,
        })
    }
}

/// One line that looks like Rust.
impl Display for Value<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        fn list<T>(
            f: &mut Formatter<'_>,
            [open, close]: [&str; 2],
            items: &[T],
            show: impl Fn(&mut Formatter<'_>, &T) -> fmt::Result,
        ) -> fmt::Result {
            f.write_str(open)?;
            for (index, item) in items.iter().enumerate() {
                f.write_str(if index == 0 { "" } else { ", " })?;
                show(f, item)?;
            }
            f.write_str(close)
        }

        match self {
            Self::Unit => f.write_str("()"),
            Self::Bool(value) => write!(f, "{value}"),
            Self::Unsigned(value) => write!(f, "{value}"),
            Self::Signed(value) => write!(f, "{value}"),
            Self::F32(value) => write!(f, "{value:?}"),
            Self::F64(value) => write!(f, "{value:?}"),
            Self::Char(value) => write!(f, "{value:?}"),
            Self::String(value) => write!(f, "{value:?}"),
            Self::Bytes(value) => write!(f, "b\"{}\"", value.escape_ascii()),
            Self::Option(None) => f.write_str("None"),
            Self::Option(Some(value)) => write!(f, "Some({value})"),
            Self::Seq(items) => list(f, ["[", "]"], items, |f, item| item.fmt(f)),
            Self::Tuple(items) => list(f, ["(", ")"], items, |f, item| item.fmt(f)),
            Self::Map(entries) => {
                list(f, ["{", "}"], entries, |f, (key, value)| write!(f, "{key}: {value}"))
            }
            Self::Struct(fields) => {
                list(f, ["{ ", " }"], fields, |f, (name, value)| write!(f, "{name}: {value}"))
            }
            Self::Variant { name, payload, .. } => payload.labelled(name).fmt(f),
        }
    }
}

impl<'v> Value<'v> {
    /// This value as the payload of a variant or an event: `Name`, `Name(1)` or `Name { a: 1 }`.
    pub fn labelled<'a>(&'a self, name: &'a str) -> impl Display + use<'a, 'v> {
        struct Labelled<'a, 'b>(&'a str, &'a Value<'b>);

        impl Display for Labelled<'_, '_> {
            fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
                match *self {
                    Self(name, Value::Unit) => f.write_str(name),
                    Self(name, value @ Value::Tuple(_)) => write!(f, "{name}{value}"),
                    Self(name, value @ Value::Struct(_)) => write!(f, "{name} {value}"),
                    Self(name, value) => write!(f, "{name}({value})"),
                }
            }
        }

        Labelled(name, self)
    }
}
