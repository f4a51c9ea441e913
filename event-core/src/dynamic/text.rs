//! Displays an encoded value as one line that looks like Rust.

use core::fmt::{self, Debug, Display, Formatter};

use super::cursor::{Cursor, Scalar, Token};
use super::reader::Value;
use crate::printable::Printable;
use crate::schema::shape::Shape;

impl Display for Value<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        Printable(Labelled(&self.cursor(), &self.event.name, &self.event.shape)).fmt(f)
    }
}

impl Debug for Value<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        Display::fmt(self, f)
    }
}

impl Display for Scalar<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Bool(value) => write!(f, "{value}"),
            Self::Unsigned(value) => write!(f, "{value}"),
            Self::Signed(value) => write!(f, "{value}"),
            Self::F32(bits) => write!(f, "{:?}", f32::from_bits(bits)),
            Self::F64(bits) => write!(f, "{:?}", f64::from_bits(bits)),
            Self::Char(value) => write!(f, "{value:?}"),
            Self::String(value) => write!(f, "{value:?}"),
        }
    }
}

/// Displays the next value of a cursor, which has the given shape. Displaying it advances the cursor.
pub struct Text<'a, 'c>(pub &'c Cursor<'a>, pub &'a Shape);

impl Display for Text<'_, '_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let Self(cursor, shape) = *self;
        let text = |shape| Text(cursor, shape);
        match cursor.token(shape).map_err(|_| fmt::Error)? {
            Token::Unit => f.write_str("()"),
            Token::Scalar(scalar) => scalar.fmt(f),
            Token::Bytes(bytes) => write!(f, "b\"{}\"", bytes.escape_ascii()),
            Token::Option(None) => f.write_str("None"),
            Token::Option(Some(inner)) => write!(f, "Some({})", text(inner)),
            Token::Seq(len, element) => list(f, ["[", "]"], 0..len, |f, _| text(element).fmt(f)),
            Token::Map(len, [key, value]) => {
                list(f, ["{", "}"], 0..len, |f, _| write!(f, "{}: {}", text(key), text(value)))
            }
            Token::Tuple(members) => list(f, ["(", ")"], members, |f, member| text(member).fmt(f)),
            Token::Struct(fields) => list(f, ["{ ", " }"], fields, |f, field| {
                write!(f, "{}: {}", field.name, text(&field.shape))
            }),
            Token::Variant(_, variant) => Labelled(cursor, &variant.name, &variant.shape).fmt(f),
        }
    }
}

/// Displays the payload of a variant or an event after its name, as in `Name`, `Name(1)` or
/// `Name { a: 1 }`.
struct Labelled<'a, 'c>(&'c Cursor<'a>, &'a str, &'a Shape);

impl Display for Labelled<'_, '_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let Self(cursor, name, shape) = *self;
        let payload = Text(cursor, shape);
        match cursor.resolve(shape) {
            Shape::Unit => f.write_str(name),
            Shape::Tuple(_) => write!(f, "{name}{payload}"),
            Shape::Struct(_) => write!(f, "{name} {payload}"),
            _ => write!(f, "{name}({payload})"),
        }
    }
}

pub fn list<T>(
    f: &mut Formatter<'_>,
    [open, close]: [&str; 2],
    items: impl IntoIterator<Item = T>,
    show: impl Fn(&mut Formatter<'_>, T) -> fmt::Result,
) -> fmt::Result {
    f.write_str(open)?;
    for (index, item) in items.into_iter().enumerate() {
        if index > 0 {
            f.write_str(", ")?;
        }
        show(f, item)?;
    }
    f.write_str(close)
}
