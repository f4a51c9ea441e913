//! Saves timers and intervals.

use core::slice;

use super::form::{Contents, FIELDS_ADVICE};
use super::payload::Payload;
use super::saveable::{Saveable, check_changes};
use crate::catalog::{Description, EventSubject, Versioned, decode_block};
use crate::delivery::timers::schedule::{Row, Schedule};
use crate::encoding::EncodeChecked;
use crate::encoding::encoder::Encoder;
use crate::encoding::error::{Result, Step};
use crate::encoding::limits::Budget;
use crate::queue::Origin;
use crate::{CodecError, Intervals, Limits, Schema, SchemaError, TimerId, Timers};

impl<E: Versioned> Saveable for Timers<E> {
    fn __describe() -> core::result::Result<Description, SchemaError> {
        describe::<E>()
    }

    fn __save(&self, description: &Description) -> Result<(Contents, Schema)> {
        let (payload, schema) = encode(&self.0, description)?;
        let timers = self.0.rows().map(|row| (row.id, row.ticks)).collect();
        Ok((Contents::Timers { next_id: self.0.next_id(), timers, payload }, schema))
    }

    fn __load(contents: &Contents, written: &Schema, current: &Schema) -> Result<Self> {
        let Contents::Timers { next_id, timers, payload } = contents else {
            return Err(contents.is_not("`Timers`"));
        };
        let times = timers.iter().map(|&(id, ticks)| (id, ticks, ()));
        load(*next_id, times, payload, written, current).map(Self)
    }
}

impl<E: Versioned> Saveable for Intervals<E> {
    fn __describe() -> core::result::Result<Description, SchemaError> {
        describe::<E>()
    }

    fn __save(&self, description: &Description) -> Result<(Contents, Schema)> {
        let (payload, schema) = encode(&self.0, description)?;
        let intervals = self.0.rows().map(|row| (row.id, row.ticks, row.period)).collect();
        Ok((Contents::Intervals { next_id: self.0.next_id(), intervals, payload }, schema))
    }

    fn __load(contents: &Contents, written: &Schema, current: &Schema) -> Result<Self> {
        let Contents::Intervals { next_id, intervals, payload } = contents else {
            return Err(contents.is_not("`Intervals`"));
        };
        load(*next_id, intervals.iter().copied(), payload, written, current).map(Self)
    }
}

fn describe<E: Versioned>() -> core::result::Result<Description, SchemaError> {
    let mut versions = Vec::new();
    E::subjects(&mut versions);
    Ok(Description::of(&[EventSubject { name: E::NAME, input: false, versions }])?)
}

fn encode<E: Versioned, P: Copy>(
    schedule: &Schedule<E, P>,
    Description { schema, layout, lines, .. }: &Description,
) -> Result<(Payload, Schema)> {
    let mut encoder = Encoder::new(Vec::new(), Limits::default());
    for row in schedule.rows() {
        E::encode_checked(slice::from_ref(row.event), layout, lines[0], &mut encoder)
            .map_err(|error| error.within(Step::Event(E::NAME)))?;
    }
    Ok((Payload(encoder.output), schema.only(&|_| true)))
}

fn load<E: Versioned, P: Copy>(
    next_id: u64,
    times: impl ExactSizeIterator<Item = (TimerId, u64, P)>,
    payload: &Payload,
    written: &Schema,
    current: &Schema,
) -> Result<Schedule<E, P>> {
    let mut version = written_version(written, E::NAME)?;
    if times.len() == 0 {
        version = E::VERSION;
    } else {
        check_changes(written, current)?;
    }
    let (mut events, mut budget) = (Vec::new(), Budget::new(Limits::default()));
    let row =
        |((id, ticks, period), event)| Row { id, ticks, period, event, origin: Origin::UNKNOWN };
    decode_block(times.len(), &payload.0, version, &mut budget, &mut events)
        .and_then(|()| {
            let rows = times.zip(events).map(row).collect();
            Schedule::rebuild(next_id, rows).map_err(CodecError::invalid)
        })
        .map_err(|error| error.within(Step::Event(E::NAME)))
}

fn written_version(written: &Schema, name: &str) -> Result<u32> {
    let message = match written.events.as_slice() {
        [event] if event.name == name => return Ok(event.version),
        [event] => format!(
            "the save holds timers of `{}` here; if the event was renamed, keep the old name with \
             `#[event(name = \"..\")]`; otherwise {FIELDS_ADVICE}",
            event.name
        ),
        _ => "the schema of saved timers must have one event".into(),
    };
    Err(CodecError::invalid(message).within(Step::Event(name)))
}
