use core::fmt::{self, Debug, Formatter};

use super::blocks::for_each_block;
use super::frames::{FrameCodec, check_room};
use super::tag::Tag;
use crate::catalog::SerdeRegistry;
use crate::encoding::error::{CodecError, CodecErrorKind, Step};
use crate::encoding::limits::Limits;
use crate::registry::Registry;
use crate::schema::{Schema, SchemaError};

/// Turns a frame's events into a packet of bytes, and a packet into sends.
///
/// A packet carries a tag of its schema, so one from another build is refused. If the registry marks
/// any event `input`, packets hold inputs alone, unless you ask for
/// [`with_all_events`](Self::with_all_events).
///
/// Keep the codec between frames: once warm, it allocates nothing for plain data.
///
/// ```
/// use event_core::{Codec, prelude::*};
/// use serde::{Deserialize, Serialize};
///
/// #[derive(Event, Serialize, Deserialize)]
/// struct Chat(String);
/// events!(<Chat>);
///
/// let (mut here, mut there) = (Events::new(), Events::new());
/// here.send(Chat("gg".into()));
/// here.swap_buffers();
///
/// let mut codec = Codec::<Events>::new()?;
/// let mut packet = Vec::new();
/// codec.encode(&here, &mut packet)?;
/// codec.decode(&packet, &mut there)?;
/// there.swap_buffers();
/// assert_eq!(there.read::<Chat>()[0].0, "gg");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Codec<R: Registry> {
    pub(super) frames: FrameCodec<R>,
    tag: Tag,
    takes_only_inputs: bool,
}

impl<R: SerdeRegistry> Codec<R> {
    /// A codec whose [`Limits`] suit packets from strangers: the default ones, but with at most
    /// 65,536 `elements`.
    ///
    /// # Errors
    ///
    /// As for [`Schema::of`].
    pub fn new() -> Result<Self, SchemaError> {
        let frames = FrameCodec::new(Limits::for_packets())?;
        let takes_only_inputs = frames.schema().events.iter().any(|event| event.input);
        Ok(Self { tag: Tag::of(frames.schema()), takes_only_inputs, frames })
    }
}

impl<R: Registry> Codec<R> {
    /// Changes the limits. Give both ends of a connection the same ones.
    ///
    /// If you change another limit and leave `elements` as `Limits::default()` has it, it stays at
    /// 65,536.
    #[must_use]
    pub fn with_limits(mut self, limits: Limits) -> Self {
        self.frames.limits = limits.as_meant_for_packets();
        self
    }

    /// Lets packets hold every event that is not transient, and not only inputs. That suits both
    /// ends of the link from a server to a spectator, and no codec that reads a client's packets.
    #[must_use]
    pub fn with_all_events(self) -> Self {
        Self { takes_only_inputs: false, ..self }
    }

    /// The schema of the packets.
    #[must_use]
    pub fn schema(&self) -> &Schema {
        self.frames.schema()
    }

    /// Replaces the contents of `packet` with the readable events, transient ones aside.
    ///
    /// # Errors
    ///
    /// If an event cannot be encoded, was drained since the swap or is not an input where only those
    /// may be sent, or if the frame is over a limit. `packet` is then empty.
    pub fn encode(&mut self, events: &R, packet: &mut Vec<u8>) -> Result<(), CodecError> {
        packet.clear();
        for (index, event) in self.frames.table.iter().enumerate() {
            if let Some(name) = self.barred(index) {
                let state = event.state(events);
                if state.frame_len as u64 > state.counters.removed {
                    return Err(not_an_input(name));
                }
            }
        }
        self.frames.append(events, &self.tag.0, packet)
    }

    /// Sends the events of a packet: all of them, or on an error none.
    ///
    /// They can coalesce with events that are pending. They do not merge with each other, since they
    /// were a frame already.
    ///
    /// # Errors
    ///
    /// If the bytes are not exactly one packet of this schema or are over a limit, an event is not an
    /// input where only those may be sent, or a ring has no room for all of its events.
    #[cfg_attr(feature = "trace", track_caller)]
    pub fn decode(&mut self, packet: &[u8], events: &mut R) -> Result<(), CodecError> {
        self.frames.limits.check_bytes(packet.len())?;
        let frame = self.tag.strip(packet)?;
        for_each_block(frame, self.frames.table.len(), |block| match self.barred(block.index) {
            Some(name) => Err(not_an_input(name)),
            None => check_room(self.frames.table[block.index], block.count, events),
        })?;
        self.frames.stage_own(frame)?;
        self.frames.commit(events);
        Ok(())
    }

    /// The name of the event at `index`, if no packet may hold it.
    fn barred(&self, index: usize) -> Option<&str> {
        let event = &self.schema().events[index];
        (self.takes_only_inputs && !event.input).then_some(&event.name)
    }
}

#[cold]
fn not_an_input(name: &str) -> CodecError {
    let message = "the registry marks its inputs, and this event is not one, so a packet may not hold \
                   it; to send or take every event, as for a spectator, call `Codec::with_all_events`";
    CodecError::new(CodecErrorKind::NotAnInput, message).within(Step::Event(name))
}

impl<R: Registry> Debug for Codec<R> {
    fn fmt(&self, formatter: &mut Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Codec").field("limits", &self.frames.limits).finish_non_exhaustive()
    }
}
