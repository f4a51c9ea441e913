//! The schema of a registry.

use super::stored::StoredEvent;
use super::table::SerdeRegistry;
use crate::encoding::error::Step;
use crate::encoding::limits::CountedSizes;
use crate::encoding::variants::VariantCounts;
use crate::schema::shape::{EventSchema, OldVersion, Types};
use crate::schema::trace::Tracer;
use crate::{Registry, Schema, SchemaError};

impl Schema {
    /// Describes the registry `R`.
    ///
    /// # Errors
    ///
    /// If two events have one name, a type uses something that postcard cannot carry, or a type
    /// refuses every made-up value and needs `#[event(samples = ..)]`.
    pub fn of<R: SerdeRegistry>() -> Result<Self, SchemaError> {
        describe(&R::__table().0).map(|(schema, ..)| schema)
    }
}

pub fn describe<R: Registry>(
    table: &[&dyn StoredEvent<R>],
) -> Result<(Schema, CountedSizes, VariantCounts), SchemaError> {
    let entries = || table.iter().map(|event| event.entry());
    if let Some((a, b)) = entries().zip(entries().skip(1)).find(|(a, b)| a.name == b.name) {
        return Err(SchemaError::DuplicateName { name: a.name, fields: [a.field, b.field] });
    }

    let mut tracer = Tracer::default();
    let mut events = Vec::new();
    for event in table {
        let entry = event.entry();
        let at_event =
            |error: crate::CodecError| SchemaError::from(error.within(Step::Event(entry.name)));
        let mut traced = Vec::new();
        event.trace(&mut tracer, &mut traced).map_err(at_event)?;
        // Newest first, so that the current version's types get the plain names.
        let mut versions = traced.iter().rev().map(|traced| {
            let shape = tracer.export(traced).map_err(at_event)?;
            Ok(OldVersion { version: traced.version, shape })
        });
        if let Some(OldVersion { version, shape }) = versions.next().transpose()? {
            let migrates_from = versions.collect::<Result<_, SchemaError>>()?;
            let (name, input) = (entry.name.to_owned(), entry.input);
            events.push(EventSchema { name, version, input, shape, migrates_from });
        }
    }
    let (types, sizes, variants) = tracer.finish();
    let types = Types::link(types, &mut events);
    Ok((Schema { events, types }, sizes, variants))
}
