//! A registry's events as bytes, for a tool that does not know their types.

use core::fmt::{self, Debug, Formatter};
use core::ops::Range;
use core::panic::Location;
use std::collections::HashMap;

use crate::catalog::{Description, SerdeRegistry};
use crate::dynamic::Values;
use crate::encoding::encoder::Encoder;
use crate::encoding::error::{CodecError, Result, Step};
use crate::encoding::limits::{Budget, Limits};
use crate::frames::FrameCodec;
use crate::frames::blocks::EncodedBlock;
use crate::frames::routes::{Route, find_routes};
use crate::inspect;
use crate::record::RecordingError;
use crate::registry::routing::event_of::{buffer, slot_mut};
use crate::registry::routing::slots::Each;
use crate::registry::routing::walk::VisitAll;
use crate::registry::{EventOf, Registry};
use crate::schema::SchemaError;
use crate::schema::shape::{Shape, Types};

/// Sends and watches a registry's events as bytes. A type goes by its place in [`types`](Self::types),
/// and a value is in postcard's encoding of its [`Shape`].
///
/// # Send a value, and see it
///
/// ```
/// use event_core::{prelude::*, tools::Tap};
///
/// #[derive(Event, serde::Serialize, serde::Deserialize)]
/// struct Damage { amount: u8 }
/// events!(<Damage>);
///
/// let (mut tap, mut events) = (Tap::new()?, Events::new());
/// tap.send(0, &[9], &mut events)?;
/// let mut bytes = Vec::new();
/// tap.for_each_sent(&events, |sent| bytes.extend_from_slice(sent.bytes))?;
/// assert_eq!(tap.describe(0, &bytes)?, "Damage { amount: 9 }");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Tap<R: Registry> {
    codec: FrameCodec<R>,
    types: Vec<EventType>,
    /// Each event's place in `types`.
    places: Box<R::__Slots<Each<usize>>>,
    encoder: Encoder,
    /// By the fingerprint of a recording's schema, and a type's place in that.
    routes: HashMap<(u64, usize), Route>,
}

/// One type of a registry's events.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct EventType {
    /// The event's name.
    pub name: &'static str,
    /// Whether it is marked `input`.
    pub is_input: bool,
    /// It is `None` for a transient event, which has no bytes.
    pub shape: Option<Shape>,
    /// Values that the type accepts: its `samples`, and those that its shape was found with.
    pub examples: Vec<Vec<u8>>,
}

/// The events of one type that were sent since the last swap.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Sent<'a> {
    /// The type's place in [`Tap::types`].
    pub index: usize,
    /// How many there are. It is 0 if `settle` added some to the frame, and all were consumed.
    pub count: usize,
    /// Their values, end to end, unless they are transient.
    pub bytes: &'a [u8],
}

impl<R: SerdeRegistry> Tap<R> {
    /// A tap with the default [`Limits`].
    ///
    /// # Errors
    ///
    /// As for [`Schema::of`](crate::Schema::of).
    pub fn new() -> core::result::Result<Self, SchemaError> {
        let codec = FrameCodec::<R>::new(Limits::FOR_RECORDINGS)?;
        let Description { schema, examples, .. } = &codec.description;
        let types =
            Vec::from_iter(codec.table.iter().enumerate().map(|(index, event)| EventType {
                name: event.listing().name,
                is_input: event.listing().input,
                shape: Some(schema.events[index].shape.clone()),
                examples: examples[index].clone(),
            }));
        let (places, encoder) =
            (Box::new(R::__fresh::<Each<usize>>()), Encoder::new(Vec::new(), codec.limits));
        let mut tap = Self { codec, types, places, encoder, routes: HashMap::new() };
        R::__visit_all(IndexEvents(&mut tap));
        Ok(tap)
    }
}

impl<R: Registry> Tap<R> {
    /// The stored events by name, and then the transient ones.
    #[must_use]
    pub fn types(&self) -> &[EventType] {
        &self.types
    }

    /// The shapes that the names in this registry's shapes stand for.
    #[must_use]
    pub fn named_shapes(&self) -> &Types {
        &self.codec.schema().types
    }

    /// Sends one event.
    ///
    /// # Errors
    ///
    /// If the type is not a stored one, or does not accept the bytes as one value.
    pub fn send(&mut self, index: usize, bytes: &[u8], events: &mut R) -> Result {
        let block = self.one_value(index, bytes)?;
        self.codec.send_block(block, events)
    }

    /// One value as a line that looks like Rust, with control characters escaped. An input is shown as the
    /// game reads it, since its type may tidy a value, as `Duration` carries nanoseconds into seconds.
    ///
    /// # Errors
    ///
    /// If the type is not a stored one, or the bytes are not one value of its shape.
    pub fn describe(&mut self, index: usize, bytes: &[u8]) -> Result<String> {
        let (mut block, limits) = (self.one_value(index, bytes)?, self.codec.limits);
        let tidied;
        if self.types[index].is_input {
            let route = Route { index, version: self.codec.table[index].version() };
            let encoder = Encoder::new(Vec::new(), limits);
            tidied = self.codec.encode_anew(block, route, &mut Budget::new(limits), encoder)?;
            block.payload = &tidied;
        }
        Values::of(block, self.codec.schema(), limits)
            .map(|value| value.map(|value| value.to_string()))
            .collect()
    }

    /// Shows what was sent since the last swap, type by type: the events that `settle` added to the
    /// frame, and then the pending ones. After a tick, that is what the tick sent.
    ///
    /// # Errors
    ///
    /// If an event cannot be encoded, or they are over a limit.
    pub fn for_each_sent(&mut self, events: &R, mut each: impl FnMut(Sent<'_>)) -> Result {
        let mut result = Ok(());
        self.encoder.budget = Budget::new(self.codec.limits);
        let Self { codec, places, encoder, .. } = self;
        let each = |index: usize, part: Range<usize>| {
            let (count, Description { layout, lines, .. }) = (part.len(), &codec.description);
            encoder.output.clear();
            if let Some(event) = codec.table.get(index)
                && let Err(error) = event.encode_part(events, part, layout, lines[index], encoder)
            {
                return result = Err(error.within(Step::Event(event.listing().name)));
            }
            each(Sent { index, count, bytes: &encoder.output });
        };
        R::__visit_all(EachSent { events, places, each });
        result
    }

    /// The line that sent each of those events of one type. All are `None` without the feature `trace`.
    pub fn senders(&mut self, index: usize, events: &R) -> Vec<Option<&'static Location<'static>>> {
        let mut senders = Vec::new();
        R::__visit_all(Senders { events, places: &mut self.places, index, senders: &mut senders });
        senders
    }

    /// A recording's events as this build has them: the place of their type, and their values end to
    /// end. The recording's other types need not be readable.
    ///
    /// # Errors
    ///
    /// If this build lacks the type or has no migration for it, or the block cannot be decoded.
    pub fn migrate(
        &mut self,
        block: &inspect::Block<'_>,
    ) -> core::result::Result<(usize, Vec<u8>), RecordingError> {
        let key = (block.fingerprint, block.index());
        if !self.routes.contains_key(&key) {
            let is_read = |name: &str| name == block.name();
            let routes = find_routes(block.schema, self.codec.schema(), &is_read, false)
                .map_err(RecordingError::Incompatible)?;
            self.routes.extend(routes.iter().flatten().map(|&route| (key, route)));
        }
        let (route, mut budget) = (self.routes[&key], Budget::new(self.codec.limits));
        let encoder = Encoder::new(Vec::new(), self.codec.limits);
        let bytes = self.codec.encode_anew(block.encoded, route, &mut budget, encoder).map_err(
            |error| {
                let error = error.within(Step::Event(block.name()));
                RecordingError::Frame { frame: block.frame, error }
            },
        )?;
        Ok((route.index, bytes))
    }

    fn one_value<'a>(&self, index: usize, payload: &'a [u8]) -> Result<EncodedBlock<'a>> {
        if index >= self.codec.table.len() {
            return Err(CodecError::invalid(format_args!("type {index} is no stored event")));
        }
        Ok(EncodedBlock { index, count: 1, payload })
    }
}

impl<R: Registry> Debug for Tap<R> {
    fn fmt(&self, formatter: &mut Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Tap").field("types", &self.types).finish_non_exhaustive()
    }
}

struct IndexEvents<'a, R: Registry>(&'a mut Tap<R>);

impl<R: Registry> VisitAll<R> for IndexEvents<'_, R> {
    fn visit<E: EventOf<R>>(&mut self) {
        let (Tap { codec, types, places, .. }, listing) = (&mut *self.0, E::__LISTING);
        *slot_mut::<R, E, Each<usize>>(places) = codec.position(listing).unwrap_or_else(|| {
            let (name, is_input) = (listing.name, listing.input);
            types.push(EventType { name, is_input, shape: None, examples: Vec::new() });
            types.len() - 1
        });
    }
}

struct EachSent<'a, R: Registry, F> {
    events: &'a R,
    places: &'a mut R::__Slots<Each<usize>>,
    each: F,
}

impl<R: Registry, F: FnMut(usize, Range<usize>)> VisitAll<R> for EachSent<'_, R, F> {
    const IS_SELECTIVE: bool = true;

    #[inline]
    fn wants<E: EventOf<R>>(&self) -> bool {
        buffer::<R, E>(self.events).has_sent()
    }

    fn visit<E: EventOf<R>>(&mut self) {
        let index = *slot_mut::<R, E, Each<usize>>(self.places);
        (self.each)(index, buffer::<R, E>(self.events).sent_range());
    }
}

struct Senders<'a, R: Registry> {
    events: &'a R,
    places: &'a mut R::__Slots<Each<usize>>,
    index: usize,
    senders: &'a mut Vec<Option<&'static Location<'static>>>,
}

impl<R: Registry> VisitAll<R> for Senders<'_, R> {
    fn visit<E: EventOf<R>>(&mut self) {
        if *slot_mut::<R, E, Each<usize>>(self.places) == self.index {
            self.senders.extend(buffer::<R, E>(self.events).senders_of_sent());
        }
    }
}
