//! A registry's events as bytes, for a tool that does not know their types.

use core::fmt::{self, Debug, Formatter};
use core::mem;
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
use crate::schema::shape::{Shape, Types};
use crate::schema::{Schema, SchemaError};

/// Sends and inspects a registry's events as bytes. A type of event is identified by its index in
/// [`types`](Self::types), and a value is the postcard encoding of that type's [`Shape`].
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
    /// For each type of event, its index in `types`.
    places: Box<R::__Slots<Each<usize>>>,
    /// The buffer that sent events are encoded into. It is kept so that its memory is reused.
    bytes: Vec<u8>,
    /// A cache for `migrate`, which says where a recording's type of event is in this build. The key is the
    /// fingerprint of the recording's schema, and the type's index in that schema.
    routes: HashMap<(u64, usize), Route>,
}

/// A description of one of a registry's types of event.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct EventType {
    /// The event's name.
    pub name: &'static str,
    /// Whether the event is marked `input`.
    pub is_input: bool,
    /// The event's structure as serde sees it, or `None` for a transient event, which is never encoded.
    pub shape: Option<Shape>,
    /// Encoded values that the type accepts: those from its `#[event(samples = ..)]` function, and those that
    /// were made up to discover its serde structure for the schema.
    pub examples: Vec<Vec<u8>>,
}

/// The events of one type that were sent since the last swap.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Sent<'a> {
    /// The type's index in [`Tap::types`].
    pub index: usize,
    /// How many events there are. It can be 0, if `settle` made all the sent events readable in this frame,
    /// and they have since been consumed.
    pub count: usize,
    /// The encoded events, one after another. This is empty for a transient type.
    pub bytes: &'a [u8],
}

impl<R: SerdeRegistry> Tap<R> {
    /// Creates a tap with the default [`Limits`].
    ///
    /// # Errors
    ///
    /// As for [`Schema::of`](crate::Schema::of).
    pub fn new() -> core::result::Result<Self, SchemaError> {
        let codec = FrameCodec::<R>::new(Limits::FOR_RECORDINGS)?;
        let Description { schema, examples, .. } = &codec.description;
        let mut types = Vec::with_capacity(codec.table.len());
        for (index, event) in codec.table.iter().enumerate() {
            types.push(EventType {
                name: event.listing().name,
                is_input: event.listing().input,
                shape: Some(schema.events[index].shape.clone()),
                examples: examples[index].clone(),
            });
        }
        let places = Box::new(R::__fresh::<Each<usize>>());
        let mut tap = Self { codec, types, places, bytes: Vec::new(), routes: HashMap::new() };
        R::__visit_all(IndexEvents(&mut tap));
        Ok(tap)
    }
}

impl<R: Registry> Tap<R> {
    /// The registry's types of event: first those that can be serialized, sorted by name, and then the
    /// transient ones, which never are.
    #[must_use]
    pub fn types(&self) -> &[EventType] {
        &self.types
    }

    /// The serde structure of each named type, such as a struct or an enum, that this registry's events use.
    /// An event's `Shape` refers to entries of this table.
    #[must_use]
    pub fn named_shapes(&self) -> &Types {
        &self.codec.schema().types
    }

    /// Decodes `bytes` as one event of the type at `index`, and sends it to `events`.
    ///
    /// # Errors
    ///
    /// If `index` is out of range or is that of a transient type, or the bytes do not decode as exactly one
    /// value of that type.
    pub fn send(&mut self, index: usize, bytes: &[u8], events: &mut R) -> Result {
        let block = self.one_value(index, bytes)?;
        self.codec.send_block(block, events)
    }

    /// Formats one encoded event of the type at `index` as a line that looks like Rust, with control
    /// characters escaped.
    ///
    /// An input is shown as the game would read it, since deserializing may normalize a value. For example,
    /// `Duration` carries excess nanoseconds into its seconds.
    ///
    /// # Errors
    ///
    /// If `index` is out of range or is that of a transient type, or the bytes are not exactly one value of
    /// that type's shape.
    pub fn describe(&mut self, index: usize, bytes: &[u8]) -> Result<String> {
        let (mut block, limits) = (self.one_value(index, bytes)?, self.codec.limits);
        let tidied;
        if self.types[index].is_input {
            let route = Route { index, version: self.codec.table[index].version() };
            let encoder = Encoder::new(Vec::new(), limits);
            tidied = self.codec.encode_anew(block, route, &mut Budget::new(limits), encoder)?;
            block.payload = &tidied;
        }
        describe_block(block, self.codec.schema(), limits)
    }

    /// Calls `each` for every type of which events were sent since the last swap. The events are those that
    /// `settle` added to the frame, and then the pending ones. After a tick, they are what the tick sent.
    ///
    /// Each map, set or iterator whose order a comparison ignores is sorted, so that equal events have equal bytes.
    /// Such bytes may decode as another value, so to send them again, use
    /// [`for_each_sent_as_stored`](Self::for_each_sent_as_stored).
    ///
    /// # Errors
    ///
    /// If an event cannot be encoded, or the events are over a limit.
    pub fn for_each_sent(&mut self, events: &R, mut each: impl FnMut(Sent<'_>)) -> Result {
        self.encode_sent(events, Encoder::for_comparison, &mut each)
    }

    /// Like [`for_each_sent`](Self::for_each_sent), but gives the bytes that a recording would store, which
    /// decode as the same events.
    ///
    /// # Errors
    ///
    /// If an event cannot be encoded, or the events are over a limit.
    pub fn for_each_sent_as_stored(
        &mut self,
        events: &R,
        mut each: impl FnMut(Sent<'_>),
    ) -> Result {
        self.encode_sent(events, Encoder::new, &mut each)
    }

    fn encode_sent(
        &mut self,
        events: &R,
        new_encoder: fn(Vec<u8>, Limits) -> Encoder,
        each: &mut dyn FnMut(Sent<'_>),
    ) -> Result {
        let mut result = Ok(());
        let Self { codec, places, bytes, .. } = self;
        let encoder = &mut new_encoder(mem::take(bytes), codec.limits);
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
        *bytes = mem::take(&mut encoder.output);
        result
    }

    /// Returns the source location that sent each event of the type at `index` since the last swap, in the
    /// order of `for_each_sent`. Without the feature `trace`, all locations are `None`.
    pub fn senders(&mut self, index: usize, events: &R) -> Vec<Option<&'static Location<'static>>> {
        let mut senders = Vec::new();
        R::__visit_all(Senders { events, places: &mut self.places, index, senders: &mut senders });
        senders
    }

    /// Converts `block`, the recorded events of one type in one frame, to this build's version of that type.
    /// Returns the type's index in this build, and the encoded events, one after another. This build need not
    /// be able to read the recording's other types.
    ///
    /// # Errors
    ///
    /// If this build lacks the type or has no migration for it, or the block cannot be decoded.
    pub fn migrate(
        &mut self,
        block: &inspect::Block<'_>,
    ) -> core::result::Result<(usize, Vec<u8>), RecordingError> {
        let route = route_of(block, self.codec.schema(), &mut self.routes)?;
        let mut budget = Budget::new(self.codec.limits);
        let encoder = Encoder::new(Vec::new(), self.codec.limits);
        match self.codec.encode_anew(block.encoded, route, &mut budget, encoder) {
            Ok(bytes) => Ok((route.index, bytes)),
            Err(error) => {
                let error = error.within(Step::Event(block.name()));
                Err(RecordingError::Frame { frame: block.frame, error })
            }
        }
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

fn describe_block(block: EncodedBlock<'_>, schema: &Schema, limits: Limits) -> Result<String> {
    Values::of(block, schema, limits).map(|value| value.map(|value| value.to_string())).collect()
}

/// Returns where the type of `block` is in the schema `own`, and keeps the answer in `cache`.
fn route_of(
    block: &inspect::Block<'_>,
    own: &Schema,
    cache: &mut HashMap<(u64, usize), Route>,
) -> core::result::Result<Route, RecordingError> {
    let key = (block.fingerprint, block.index());
    if !cache.contains_key(&key) {
        let routes = find_routes(block.schema, own, &|name| name == block.name(), false)
            .map_err(RecordingError::Incompatible)?;
        cache.extend(routes.iter().flatten().map(|&route| (key, route)));
    }
    Ok(cache[&key])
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
