//! The part of `Codec::send_json` that needs the event's Rust type: it parses the event and sends it.

use super::lineage::{Versioned, decode_block};
use super::persistence::VisitStored;
use crate::encoding::error::{CodecError, CodecErrorKind, Result};
use crate::encoding::json::{Refusal, from_json};
use crate::encoding::limits::{Budget, Limits};
use crate::queue::{Origin, Writer};
use crate::registry::routing::event_of::writer;
use crate::registry::{EventOf, Registry};

/// An event to send, given as its name and its value in JSON.
pub struct JsonEvent<'a> {
    pub name: &'a str,
    pub json: &'a str,
    /// The event's encoded bytes, if `json` is in the form that `eventlog` prints. If this is an error, or
    /// the bytes do not decode, `json` is parsed with the event's own `Deserialize`.
    pub printed: serde_json::Result<Vec<u8>>,
    pub limits: Limits,
    pub origin: Origin,
}

impl JsonEvent<'_> {
    /// Parses the event in the form that `eventlog` prints, or else in serde's own form. If both fail,
    /// returns the error of the attempt that got further into the text.
    fn parse<E: Versioned>(self) -> Result<E> {
        let printed = self.printed.map_err(Refusal::from).and_then(|bytes| {
            let mut events = Vec::new();
            (decode_block(1, &bytes, E::VERSION, &mut Budget::new(self.limits), &mut events))
                .map(|()| events.remove(0))
                .map_err(Refusal::at_end)
        });
        printed.or_else(|printed| from_json(self.json).map_err(|own| own.or_further(printed)))
    }
}

/// A visitor that looks among the registry's types of event for the one that `event` names, parses the JSON
/// of `event` as that type, and sends the value to `events`. It leaves the result in `sent`, which stays
/// `None` if no event has that name.
pub struct JsonSend<'a, R> {
    pub events: &'a mut R,
    pub event: Option<JsonEvent<'a>>,
    pub sent: Option<Result>,
}

impl<R: Registry> VisitStored<R> for JsonSend<'_, R> {
    fn visit<E: EventOf<R> + Versioned>(&mut self) {
        if let Some(json) = self.event.take_if(|json| json.name == E::__LISTING.name) {
            let origin = json.origin;
            self.sent = Some(json.parse().and_then(|event| {
                (writer::<R, E>(self.events).try_push(event, origin))
                    .map_err(|_| CodecError::new(CodecErrorKind::OverLimit, "its ring is full"))
            }));
        }
    }
}
