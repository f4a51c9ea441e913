use super::lineage::{Versioned, decode_block};
use super::persistence::VisitStored;
use crate::encoding::error::{CodecError, CodecErrorKind, Result};
use crate::encoding::json::{Refusal, from_json};
use crate::encoding::limits::{Budget, Limits};
use crate::queue::{Origin, Writer};
use crate::registry::routing::event_of::writer;
use crate::registry::{EventOf, Registry};

/// An event as JSON.
pub struct JsonEvent<'a> {
    pub name: &'a str,
    pub json: &'a str,
    /// Its bytes, if the JSON is in the form that `eventlog` prints. Otherwise serde's is tried.
    pub printed: serde_json::Result<Vec<u8>>,
    pub limits: Limits,
    pub origin: Origin,
}

impl JsonEvent<'_> {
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

/// Parses and sends the event with this name.
pub struct JsonSend<'a, R> {
    pub events: &'a mut R,
    pub event: Option<JsonEvent<'a>>,
    pub sent: Result,
}

impl<R: Registry> VisitStored<R> for JsonSend<'_, R> {
    fn visit<E: EventOf<R> + Versioned>(&mut self) {
        if let Some(json) = self.event.take_if(|json| json.name == E::__LISTING.name) {
            let origin = json.origin;
            self.sent = json.parse().and_then(|event| {
                (writer::<R, E>(self.events).try_push(event, origin))
                    .map_err(|_| CodecError::new(CodecErrorKind::OverLimit, "its ring is full"))
            });
        }
    }
}
