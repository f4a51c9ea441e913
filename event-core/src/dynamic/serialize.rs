//! Streams an encoded value to a serializer.
//!
//! The output follows the conventions of `serde_json`, except where those would lose information. A map
//! is a list of key-value pairs, since its keys need not be strings. NaN and the infinities are strings.
//! `Some(None)` is `{"Some": null}`.

use serde::ser::{Error, SerializeMap};
use serde::{Serialize, Serializer};

use super::cursor::{Cursor, Scalar, Token};
use super::reader::Value;
use crate::schema::shape::Shape;

impl Serialize for Value<'_> {
    #[inline]
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        NextValue(&self.cursor(), &self.event.shape).serialize(out)
    }
}

/// Serializes the next value of a cursor, which has the given shape. Serializing it advances the cursor.
struct NextValue<'a, 'c>(&'c Cursor<'a>, &'a Shape);

impl Serialize for NextValue<'_, '_> {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        let Self(cursor, shape) = *self;
        let next = |shape| NextValue(cursor, shape);
        match cursor.token(shape).map_err(S::Error::custom)? {
            Token::Unit | Token::Option(None) => out.serialize_none(),
            Token::Scalar(scalar) => serialize_scalar(scalar, out),
            Token::Bytes(bytes) => bytes.serialize(out),
            Token::Option(Some(inner)) if needs_explicit_some(cursor, inner) => {
                out.collect_map([("Some", next(inner))])
            }
            Token::Option(Some(inner)) => next(inner).serialize(out),
            Token::Seq(len, element) => out.collect_seq((0..len).map(|_| next(element))),
            Token::Map(len, [key, value]) => {
                out.collect_seq((0..len).map(|_| (next(key), next(value))))
            }
            Token::Tuple(members) => out.collect_seq(members.iter().map(next)),
            Token::Struct(fields) => {
                out.collect_map(fields.iter().map(|field| (&field.name, next(&field.shape))))
            }
            Token::Variant(_, variant) if matches!(cursor.resolve(&variant.shape), Shape::Unit) => {
                out.serialize_str(&variant.name)
            }
            Token::Variant(_, variant) => {
                let mut map = out.serialize_map(Some(1))?;
                map.serialize_entry(&variant.name, &next(&variant.shape))?;
                map.end()
            }
        }
    }
}

/// Returns whether a `Some` around the cursor's next value must be written as `{"Some": value}`.
///
/// Normally only the value is written. That is ambiguous if the value is a unit or another option, and
/// would itself be written as `null` or as an object whose only key is "Some".
fn needs_explicit_some<'a>(cursor: &Cursor<'a>, shape: &'a Shape) -> bool {
    if !matches!(cursor.resolve(shape), Shape::Unit | Shape::Option(_)) {
        return false;
    }
    match cursor.token_inside_options(shape) {
        Ok(Token::Unit | Token::Option(None)) => true,
        Ok(Token::Variant(_, only) | Token::Struct([only])) => only.name == "Some",
        _ => false,
    }
}

#[inline(always)]
pub fn serialize_scalar<S: Serializer>(scalar: Scalar<'_>, out: S) -> Result<S::Ok, S::Error> {
    match scalar {
        Scalar::Bool(value) => out.serialize_bool(value),
        // Use 64 bits where the value fits. Many formats lack 128-bit integers, and the others are slow
        // with them.
        Scalar::Unsigned(value) => match u64::try_from(value) {
            Ok(value) => out.serialize_u64(value),
            Err(_) => out.serialize_u128(value),
        },
        Scalar::Signed(value) => match i64::try_from(value) {
            Ok(value) => out.serialize_i64(value),
            Err(_) => out.serialize_i128(value),
        },
        Scalar::F32(bits) if f32::from_bits(bits).is_finite() => {
            f32::from_bits(bits).serialize(out)
        }
        Scalar::F64(bits) if f64::from_bits(bits).is_finite() => {
            f64::from_bits(bits).serialize(out)
        }
        Scalar::F32(_) | Scalar::F64(_) => out.collect_str(&scalar),
        Scalar::Char(value) => out.serialize_char(value),
        Scalar::String(value) => out.serialize_str(value),
    }
}
