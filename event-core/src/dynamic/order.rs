//! Checks whether two lists of events differ only in order.
//!
//! Each event is hashed separately, and the hashes are added, so their order does not affect the sum. The
//! items of each collection inside an event are treated in the same way.

use core::hash::{Hash, Hasher};
use core::slice;
use std::hash::DefaultHasher;

use super::cursor::{Cursor, Token};
use super::reader::Values;
use crate::encoding::error::CodecError;
use crate::schema::shape::Shape;

pub fn is_reordered(sides: [Values<'_>; 2]) -> bool {
    let sums = sides.map(|mut events| {
        events.try_fold(0_u64, |sum, event| {
            let event = event?;
            let hash = hash_of(&event.cursor(), slice::from_ref(&event.event.shape))?;
            Ok::<_, CodecError>(sum.wrapping_add(hash))
        })
    });
    matches!(sums, [Ok(left), Ok(right)] if left == right)
}

fn hash_of<'a>(cursor: &Cursor<'a>, shapes: &'a [Shape]) -> Result<u64, CodecError> {
    let mut hasher = DefaultHasher::new();
    shapes.iter().try_for_each(|shape| add(cursor, shape, &mut hasher))?;
    Ok(hasher.finish())
}

fn add<'a>(
    cursor: &Cursor<'a>,
    shape: &'a Shape,
    hasher: &mut DefaultHasher,
) -> Result<(), CodecError> {
    let sum = |len: usize, element| {
        (0..len).try_fold(0_u64, |sum, _| hash_of(cursor, element).map(|it| sum.wrapping_add(it)))
    };
    match cursor.token(shape)? {
        Token::Unit => {}
        Token::Scalar(scalar) => scalar.hash(hasher),
        Token::Bytes(bytes) => bytes.hash(hasher),
        Token::Option(inner) => {
            usize::from(inner.is_some()).hash(hasher);
            inner.into_iter().try_for_each(|inner| add(cursor, inner, hasher))?;
        }
        Token::Seq(len, element) => sum(len, slice::from_ref(element))?.hash(hasher),
        Token::Map(len, entry) => sum(len, entry)?.hash(hasher),
        Token::Tuple(members) => {
            members.iter().try_for_each(|member| add(cursor, member, hasher))?;
        }
        Token::Struct(fields) => fields.iter().try_for_each(|it| add(cursor, &it.shape, hasher))?,
        Token::Variant(index, variant) => {
            index.hash(hasher);
            add(cursor, &variant.shape, hasher)?;
        }
    }
    Ok(())
}
