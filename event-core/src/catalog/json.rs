use super::lineage::Versioned;
use super::persistence::VisitStored;
use crate::encoding::error::{CodecError, CodecErrorKind, Result};
use crate::encoding::json::from_json;
use crate::queue::{Origin, Writer};
use crate::registry::routing::event_of::writer;
use crate::registry::{EventOf, Registry};

/// Parses and sends the event with this name.
pub struct JsonSend<'a, R> {
    pub events: &'a mut R,
    pub name: &'a str,
    pub json: &'a str,
    pub origin: Origin,
    pub sent: Option<Result>,
}

impl<R: Registry> VisitStored<R> for JsonSend<'_, R> {
    fn visit<E: EventOf<R> + Versioned>(&mut self) {
        if self.sent.is_none() && E::__LISTING.name == self.name {
            self.sent = Some(from_json(self.json).and_then(|event| {
                (writer::<R, E>(self.events).try_push(event, self.origin))
                    .map_err(|_| CodecError::new(CodecErrorKind::OverLimit, "its ring is full"))
            }));
        }
    }
}
