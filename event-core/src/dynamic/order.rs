//! Checks whether two lists of events differ only in order.
//!
//! Each event is hashed separately, and the hashes are added, so their order does not affect the sum. The
//! items of each collection inside an event are treated in the same way.
//!
//! A variant's name cannot be hashed, because an alias makes two different names equal. So only its index
//! is hashed, and the names are compared afterwards.

use core::hash::{Hash, Hasher};
use core::slice;
use std::collections::HashMap;
use std::hash::DefaultHasher;

use super::cursor::{Cursor, Token};
use super::reader::Values;
use crate::encoding::error::CodecError;
use crate::schema::shape::{Member, Shape};

/// The enum variants that occur in a list of events, kept so that their names can be compared with those in a
/// second list. A variant's key is the hash of its index and of what was hashed before it in its event, so
/// the corresponding variant in the second list has the same key.
type Variants<'a> = HashMap<u64, &'a Member>;

/// A marker that is hashed with a value's contents to show what kind of value it is, so that an empty list,
/// say, gets a different hash than `None`.
#[derive(Hash)]
enum Mark {
    Scalar,
    Bytes,
    Collection,
    /// The start of the variant with this index. An option counts as an enum of `None` and `Some`.
    Variant(usize),
    EndOfVariant,
}

pub fn is_reordered(sides: [Values<'_>; 2]) -> bool {
    let [Ok((left_sum, left)), Ok((right_sum, right))] = sides.map(sum_of) else { return false };
    left_sum == right_sum
        && left.iter().all(|(key, left)| right.get(key).is_none_or(|it| left.shares_a_name(it)))
}

fn sum_of(events: Values<'_>) -> Result<(u64, Variants<'_>), CodecError> {
    let (mut sum, mut variants) = (0_u64, Variants::new());
    for event in events {
        let (event, mut hasher) = (event?, DefaultHasher::new());
        add(&event.cursor(), &event.event.shape, &mut hasher, &mut variants)?;
        sum = sum.wrapping_add(hasher.finish());
    }
    Ok((sum, variants))
}

fn add<'a>(
    cursor: &Cursor<'a>,
    shape: &'a Shape,
    hasher: &mut DefaultHasher,
    variants: &mut Variants<'a>,
) -> Result<(), CodecError> {
    match cursor.token(shape)? {
        Token::Unit => {}
        Token::Scalar(scalar) => (Mark::Scalar, scalar).hash(hasher),
        Token::Bytes(bytes) => (Mark::Bytes, bytes).hash(hasher),
        Token::Option(inner) => {
            Mark::Variant(inner.is_some().into()).hash(hasher);
            inner.into_iter().try_for_each(|inner| add(cursor, inner, hasher, variants))?;
            Mark::EndOfVariant.hash(hasher);
        }
        Token::Seq(len, item) => add_items(cursor, len, slice::from_ref(item), hasher, variants)?,
        Token::Map(len, entry) => add_items(cursor, len, entry, hasher, variants)?,
        Token::Tuple(members) => {
            members.iter().try_for_each(|member| add(cursor, member, hasher, variants))?;
        }
        Token::Struct(fields) => {
            fields.iter().try_for_each(|field| add(cursor, &field.shape, hasher, variants))?;
        }
        Token::Variant(index, variant) => {
            Mark::Variant(index).hash(hasher);
            variants.insert(hasher.finish(), variant);
            add(cursor, &variant.shape, hasher, variants)?;
            Mark::EndOfVariant.hash(hasher);
        }
    }
    Ok(())
}

/// Hashes the `len` items of a collection, in a way that does not depend on their order. Each item consists
/// of one value for each of `shapes`.
fn add_items<'a>(
    cursor: &Cursor<'a>,
    len: usize,
    shapes: &'a [Shape],
    hasher: &mut DefaultHasher,
    variants: &mut Variants<'a>,
) -> Result<(), CodecError> {
    Mark::Collection.hash(hasher);
    let mut sum = 0_u64;
    for _ in 0..len {
        // Each item's hash starts from the hash of what came before the collection. So enum variants in two
        // different collections get different keys in `variants`.
        let mut item = hasher.clone();
        shapes.iter().try_for_each(|shape| add(cursor, shape, &mut item, variants))?;
        sum = sum.wrapping_add(item.finish());
    }
    sum.hash(hasher);
    Ok(())
}
