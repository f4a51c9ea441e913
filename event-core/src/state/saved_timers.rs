//! Decodes the saved timers in a stored state, so that their events can be printed and compared.
//!
//! A state can hold timers as a snapshot, or as saved events, through the module `event_core::save`. Saved
//! events are opaque postcard bytes with a schema. This file uses that schema to *open* them: to rewrite them
//! in the layout of a snapshot of timers, so that one path leads to the same field in both cases.

use rmp::Marker;
use rmp::encode::{self, ByteBuf};
use serde::Serialize;

use super::decoder::decode;
use super::encoder::{check_len, encode, write_variant};
use super::node::Node;
use super::token::SOME;
use crate::delivery::TimerId;
use crate::dynamic::Values;
use crate::dynamic::cursor::{Cursor, Scalar, Token};
use crate::encoding::error::Result;
use crate::frames::blocks::EncodedBlock;
use crate::saving::save::form::{Contents, SavedEvents};
use crate::saving::save::saveable::{LIMITS, open};
use crate::saving::snapshot::timers::CURRENT_FORM;
use crate::schema::Schema;
use crate::schema::shape::Shape;

/// The ids and times of saved timers, which are written before the timers' events when they are converted for
/// printing. The fields have the same names as in the timers' own `Serialize`.
#[derive(Serialize)]
struct OpenedTimersHead {
    next_id: u64,
    /// For each timer: its id, the ticks that are left, and its period, which is 0 if it fires once.
    times: Vec<(TimerId, u64, u64)>,
}

/// Returns the bytes of `state` with its timers made printable. Timers that were stored through the module
/// `save` are opaque bytes, and this rewrites them as their own `Serialize` would write them. Returns `None`
/// if there is nothing to rewrite. A value that has one of the variant names that `save` writes, but does not
/// decode as timers, is left as it is.
pub fn open_saved_timers(state: Node<'_>) -> Option<Vec<u8>> {
    let mut output = ByteBuf::new();
    // The offset in `state` up to which its bytes have been copied or rewritten into `output`.
    let mut copied = 0;
    for saved_events in state.variants_named(SavedEvents::VARIANTS) {
        let (before, after) = saved_events.surroundings();
        output.as_mut_vec().extend_from_slice(&before[copied..]);
        let start = output.as_slice().len();
        let opened =
            decode(saved_events, LIMITS.memory).and_then(|saved_events| open(saved_events, LIMITS));
        if opened
            .and_then(|(contents, schema)| write_timers(&contents, &schema, &mut output))
            .is_ok()
        {
            copied = state.bytes().len() - after.len();
        } else {
            copied = before.len();
            output.as_mut_vec().truncate(start);
        }
    }
    (!output.as_slice().is_empty()).then(|| {
        output.as_mut_vec().extend_from_slice(&state.bytes()[copied..]);
        output.into_vec()
    })
}

/// Appends timers that the module `save` stored to `output`, as their own `Serialize` would write them. It
/// fails if `contents` is not timers.
fn write_timers(contents: &Contents, schema: &Schema, output: &mut ByteBuf) -> Result {
    let (&next_id, times, payload) = match contents {
        Contents::Timers { next_id, timers, payload } => {
            (next_id, Vec::from_iter(timers.iter().map(|&(id, ticks)| (id, ticks, 0))), payload)
        }
        Contents::Intervals { next_id, intervals, payload } => {
            let times = intervals.iter().map(|&(id, ticks, period)| (id, ticks, period.get()));
            (next_id, times.collect(), payload)
        }
        Contents::Registry { .. } => return Err(contents.is_not("timers")),
    };
    let block = EncodedBlock { index: 0, count: times.len(), payload: &payload.0 };
    let events = Values::of(block, schema, LIMITS).collect::<Result<Vec<_>>>()?;
    write_variant(CURRENT_FORM, output);
    let Ok(_) = encode::write_array_len(output, 2);
    encode(&OpenedTimersHead { next_id, times }, output.as_mut_vec())?;
    let Ok(_) = encode::write_array_len(output, events.len() as u32);
    events.iter().try_for_each(|event| write_value(&event.cursor(), &event.event.shape, output))
}

/// Converts the cursor's next value from postcard to the bytes that it would have in a stored state.
fn write_value<'a>(cursor: &Cursor<'a>, shape: &'a Shape, output: &mut ByteBuf) -> Result {
    check_len(output.as_slice().len())?;
    match cursor.token(shape)? {
        Token::Unit | Token::Option(None) => encode(&(), output.as_mut_vec()),
        Token::Scalar(scalar) => write_scalar(scalar, output.as_mut_vec()),
        Token::Bytes(bytes) => {
            let Ok(()) = encode::write_bin(output, bytes);
            Ok(())
        }
        Token::Option(Some(inner)) => {
            if is_nil_inside(cursor, inner) {
                output.as_mut_vec().extend(SOME);
            }
            write_value(cursor, inner, output)
        }
        Token::Seq(len, element) => {
            let Ok(_) = encode::write_array_len(output, len as u32);
            (0..len).try_for_each(|_| write_value(cursor, element, output))
        }
        Token::Tuple(members) => {
            let Ok(_) = encode::write_array_len(output, members.len() as u32);
            members.iter().try_for_each(|member| write_value(cursor, member, output))
        }
        Token::Map(len, entry) => {
            output.as_mut_vec().push(Marker::Map32.to_u8());
            output.as_mut_vec().extend((len as u32).to_be_bytes());
            (0..len).flat_map(|_| entry).try_for_each(|part| write_value(cursor, part, output))
        }
        Token::Struct(fields) => {
            let Ok(_) = encode::write_map_len(output, fields.len() as u32);
            fields.iter().try_for_each(|field| {
                encode(&field.name, output.as_mut_vec())?;
                write_value(cursor, &field.shape, output)
            })
        }
        Token::Variant(_, variant) if matches!(cursor.resolve(&variant.shape), Shape::Unit) => {
            encode(&variant.name, output.as_mut_vec())
        }
        Token::Variant(_, variant) => {
            write_variant(&variant.name, output);
            write_value(cursor, &variant.shape, output)
        }
    }
}

/// Returns whether the cursor's next value is `()` or `None`, with any number of `Some`s around it.
fn is_nil_inside<'a>(cursor: &Cursor<'a>, shape: &'a Shape) -> bool {
    matches!(cursor.token_inside_options(shape), Ok(Token::Unit | Token::Option(None)))
}

fn write_scalar(scalar: Scalar<'_>, output: &mut Vec<u8>) -> Result {
    match scalar {
        Scalar::Bool(value) => encode(&value, output),
        Scalar::Unsigned(value) => encode(&value, output),
        Scalar::Signed(value) => encode(&value, output),
        Scalar::F32(bits) => encode(&f32::from_bits(bits), output),
        Scalar::F64(bits) => encode(&f64::from_bits(bits), output),
        Scalar::Char(value) => encode(&value, output),
        Scalar::String(value) => encode(&value, output),
    }
}
