//! `Codec::send_json`, with which a console, a script or a mod sends an event by its name.

use super::codec::Codec;
use super::printed;
use crate::catalog::{JsonEvent, SerdeRegistry};
use crate::encoding::error::{CodecError, Step};
use crate::encoding::limits::Limits;
use crate::queue::Origin;

/// How many characters of an unknown event name are compared with the known names, and shown in the error.
const MAX_NAME_CHARS: usize = 256;

impl<R: SerdeRegistry> Codec<R> {
    /// Parses `json` as the event named `name`, and sends that event. The JSON may be in the form that
    /// `eventlog dump --json` prints, which is tried first, or in the form that `serde_json` reads. For a
    /// unit struct, `json` may be empty.
    ///
    /// The send comes from outside the simulation, so a replay repeats it only if the event is
    /// marked `input`.
    ///
    /// ```
    /// use event_core::{Codec, prelude::*};
    ///
    /// #[derive(Event, serde::Serialize, serde::Deserialize)]
    /// struct Damage { amount: u32 }
    /// events!(<Damage>);
    ///
    /// let (mut events, mut codec) = (Events::new(), Codec::new()?);
    /// codec.send_json("Damage", r#"{"amount": 5}"#, &mut events)?;
    /// events.swap_buffers();
    /// assert_eq!(events.read::<Damage>()[0].amount, 5);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If no event has this name; the error suggests the most similar name. If the JSON is not a value of
    /// that event; the error gives the line and column. Also if a field is unknown, the event is transient,
    /// its ring is full, or the text is over the `bytes` limit. After an error, nothing has been sent.
    #[cfg_attr(feature = "trace", track_caller)]
    pub fn send_json(&mut self, name: &str, json: &str, events: &mut R) -> Result<(), CodecError> {
        let (json, _) = encoding_rs::UTF_8.decode_with_bom_removal(json.as_bytes());
        let json = if json.trim().is_empty() { "null" } else { &json };
        let Some(event) = self.schema().event(name) else { return Err(self.unknown(name, events)) };
        // No limit on elements is needed: each element takes at least one byte of the JSON, so the limit on
        // bytes bounds their number.
        let limits = Limits { elements: usize::MAX, ..self.frames.limits };
        let origin = Origin::caller();
        let sent = limits.check_bytes(json.len()).and_then(|()| {
            let printed = printed::to_bytes(json, &event.shape, &self.schema().types, limits);
            events.__send_json(JsonEvent { name, json, printed, limits, origin })
        });
        sent.map_err(|error| error.within(Step::Event(name)))
    }

    /// Returns the error for a name that is not in the schema, because its event is transient or does not
    /// exist.
    fn unknown(&self, name: &str, events: &R) -> CodecError {
        if events.stats().iter().any(|queue| queue.name == name) {
            let error = CodecError::unsupported("a transient event cannot be sent as JSON");
            return error.within(Step::Event(name));
        }
        let name: String = name.chars().take(MAX_NAME_CHARS).collect();
        let lowercase = name.to_lowercase();
        let likeness =
            |known: &str| strsim::normalized_damerau_levenshtein(&lowercase, &known.to_lowercase());
        let names = self.frames.table.iter().map(|event| event.listing().name);
        let nearest = names.max_by(|a, b| likeness(a).total_cmp(&likeness(b)));
        let advice = nearest.map(|nearest| format!("; did you mean `{nearest}`?"));
        CodecError::invalid(format_args!(
            "no event is named `{name}`{}",
            advice.unwrap_or_default()
        ))
    }
}
