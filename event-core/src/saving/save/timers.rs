//! Converts `Timers` and `Intervals` to saved timers and back. If no timer is waiting, the event's shape is
//! neither stored nor compared, so an empty set always saves and loads.

use core::slice;

use serde::Serialize;

use super::form::Contents;
use super::payload::Payload;
use super::saveable::{LIMITS, Saveable, check_changes};
use crate::catalog::{Description, EventVersions, Versioned, decode_block};
use crate::delivery::timers::schedule::Schedule;
use crate::delivery::{Intervals, TimerId, Timers};
use crate::encoding::EncodeChecked;
use crate::encoding::encoder::Encoder;
use crate::encoding::error::{CodecError, Result, Step};
use crate::encoding::limits::Budget;
use crate::saving::snapshot::timers::OtherTimers;
use crate::schema::Schema;

impl<E: Versioned> Saveable for Timers<E> {
    fn __save(&self) -> Result<(Contents, Schema)> {
        let (payload, schema) = encode(&self.0)?;
        let mut timers = Vec::with_capacity(self.0.len());
        for row in self.0.rows() {
            timers.push((row.id, row.ticks));
        }
        Ok((Contents::Timers { next_id: self.0.next_id(), timers, payload }, schema))
    }

    fn __load(contents: &Contents, written: &Schema) -> Result<Self> {
        let Contents::Timers { next_id, timers, payload } = contents else {
            return Err(contents.is_not("`Timers`"));
        };
        load(*next_id, &without_period(timers), payload, written).map(Self)
    }

    fn __hashed(&self) -> Result<impl Serialize> {
        Ok(self)
    }
}

impl<E: Versioned> Saveable for Intervals<E> {
    fn __save(&self) -> Result<(Contents, Schema)> {
        let (payload, schema) = encode(&self.0)?;
        let mut intervals = Vec::with_capacity(self.0.len());
        for row in self.0.rows() {
            intervals.push((row.id, row.ticks, row.period));
        }
        Ok((Contents::Intervals { next_id: self.0.next_id(), intervals, payload }, schema))
    }

    fn __load(contents: &Contents, written: &Schema) -> Result<Self> {
        let Contents::Intervals { next_id, intervals, payload } = contents else {
            return Err(contents.is_not("`Intervals`"));
        };
        load(*next_id, intervals, payload, written).map(Self)
    }

    fn __hashed(&self) -> Result<impl Serialize> {
        Ok(self)
    }
}

fn without_period(timers: &[(TimerId, u64)]) -> Vec<(TimerId, u64, ())> {
    timers.iter().map(|&(id, ticks)| (id, ticks, ())).collect()
}

fn describe<E: Versioned>() -> Result<Description> {
    let mut versions = Vec::new();
    E::root_types(&mut versions);
    Description::of(&[EventVersions { name: E::NAME, input: false, versions }])
}

/// Encodes the events of the waiting timers, and checks that they decode again. Returns them with their
/// schema.
fn encode<E: Versioned, P: Copy>(schedule: &Schedule<E, P>) -> Result<(Payload, Schema)> {
    if schedule.len() == 0 {
        return Ok((Payload(Vec::new()), Description::of(&[])?.schema));
    }
    let Description { schema, layout, lines, .. } = describe::<E>()?;
    let mut encoder = Encoder::new(Vec::new(), LIMITS);
    for row in schedule.rows() {
        E::encode_checked(slice::from_ref(row.event), &layout, lines[0], &mut encoder)
            .map_err(|error| error.within(Step::Event(E::NAME)))?;
    }
    decode::<E>(schedule.len(), &encoder.output, E::VERSION)?;
    Ok((Payload(encoder.output), schema.as_written(&|_| true)))
}

fn decode<E: Versioned>(count: usize, payload: &[u8], version: u32) -> Result<Vec<E>> {
    let (mut events, mut budget) = (Vec::new(), Budget::new(LIMITS));
    decode_block(count, payload, version, &mut budget, &mut events)
        .map_err(|error| error.within(Step::Event(E::NAME)))?;
    Ok(events)
}

fn load<E: Versioned, P: Copy>(
    next_id: u64,
    times: &[(TimerId, u64, P)],
    payload: &Payload,
    written: &Schema,
) -> Result<Schedule<E, P>> {
    let version = if times.is_empty() { E::VERSION } else { written_version::<E>(written)? };
    let events = decode(times.len(), &payload.0, version)?;
    Schedule::rebuild(next_id, times, events)
        .map_err(|reason| CodecError::invalid(reason).within(Step::Event(E::NAME)))
}

/// Returns the version of `E` at which saved timers were written, given their schema. It fails unless that
/// schema has exactly one event, which is `E` or a version that `E` migrates from.
fn written_version<E: Versioned>(written: &Schema) -> Result<u32> {
    let error = match written.events.as_slice() {
        [event] if event.name == E::NAME => {
            return check_changes(written, &describe::<E>()?.schema).map(|()| event.version);
        }
        [event] => CodecError::invalid(OtherTimers { found: &event.name, own: E::NAME }),
        _ => CodecError::invalid("the schema of saved timers must have one event"),
    };
    Err(error.within(Step::Event(E::NAME)))
}
