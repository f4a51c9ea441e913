use core::fmt::{self, Debug, Formatter};

use super::peers::{PacketPolicy, Peers, not_an_input};
use crate::catalog::{PacketSink, SerdeRegistry};
use crate::encoding::error::CodecError;
use crate::encoding::limits::{Budget, Limits};
use crate::frames::blocks::for_each_block;
use crate::frames::{FrameCodec, check_room};
use crate::registry::Registry;
use crate::schema::{Schema, SchemaError};

/// Turns a frame's events into a packet of bytes, and a packet into sends.
///
/// A packet carries a tag of its schema, so one from another build is refused until you
/// [`accept`](Self::accept) that build. If the registry marks any event `input`, packets hold inputs
/// alone, unless you ask for [`with_all_events`](Self::with_all_events).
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
    peers: Peers,
    policy: PacketPolicy,
    skipped: u64,
}

impl<R: SerdeRegistry> Codec<R> {
    /// A codec whose [`Limits`] suit packets from strangers: the default ones, but with at most
    /// 65,536 `elements`.
    ///
    /// # Errors
    ///
    /// As for [`Schema::of`].
    pub fn new() -> Result<Self, SchemaError> {
        let frames = FrameCodec::new(Limits::FOR_PACKETS)?;
        let policy = PacketPolicy {
            takes_only_inputs: frames.schema().marks_inputs(),
            skips_unknown: false,
        };
        Ok(Self { peers: Peers::new(frames.schema()), policy, skipped: 0, frames })
    }
}

impl<R: Registry> Codec<R> {
    /// Changes the limits. Give both ends of a connection the same ones.
    #[must_use]
    pub fn with_limits(mut self, limits: Limits) -> Self {
        self.frames.limits = limits.or(Limits::FOR_PACKETS);
        self
    }

    /// Lets packets hold every event that is not transient, and not only inputs. That suits both
    /// ends of the link from a server to a spectator, and no codec that reads a client's packets.
    #[must_use]
    pub fn with_all_events(mut self) -> Self {
        self.policy.takes_only_inputs = false;
        self
    }

    /// Lets [`accept`](Self::accept) take a build that has events which this one lacks. Decoding
    /// passes over them, and counts them in [`skipped`](Self::skipped).
    #[must_use]
    pub fn skipping_unknown(mut self) -> Self {
        self.policy.skips_unknown = true;
        self
    }

    /// Decodes the packets of another build too, from now on. Their events are found by name, and
    /// older versions are migrated. What this codec encodes stays the same.
    ///
    /// Only the events that a packet may hold are compared: the inputs, if the registry marks any.
    ///
    /// # Example: a client that has not been updated
    ///
    /// ```
    /// use event_core::{Codec, Schema, prelude::*};
    /// # use serde::{Deserialize, Serialize};
    ///
    /// #[derive(Event, Serialize, Deserialize)]
    /// struct Build;
    /// #[derive(Event, Serialize, Deserialize)]
    /// struct Sell;
    /// events!(struct Old<Sell>);
    /// events!(struct New<Build, Sell>);
    ///
    /// let (mut client, mut packet) = (Old::new(), Vec::new());
    /// client.send(Sell);
    /// client.swap_buffers();
    /// Codec::new()?.encode(&client, &mut packet)?;
    ///
    /// let (mut server, mut codec) = (New::new(), Codec::new()?);
    /// codec.accept(&Schema::of::<Old>()?)?;
    /// codec.decode(&packet, &mut server)?;
    /// assert_eq!(server.sell.pending_len(), 1);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    ///
    /// [`Incompatible`](SchemaError::Incompatible), with the report, if this build cannot read one of
    /// those events, or lacks one and is not [`skipping_unknown`](Self::skipping_unknown). The codec
    /// is then as it was.
    pub fn accept(&mut self, schema: &Schema) -> Result<(), SchemaError> {
        self.peers.accept(schema, self.frames.schema(), self.policy)
    }

    /// How many events that this build lacks were passed over, in all packets that decoded.
    #[must_use]
    pub fn skipped(&self) -> u64 {
        self.skipped
    }

    /// The schema of the packets that it encodes.
    #[must_use]
    pub fn schema(&self) -> &Schema {
        self.frames.schema()
    }

    /// Replaces the contents of `packet` with the readable events, transient ones aside. Of the `inputs()`
    /// of a runner, it takes the events that wait for the next step.
    ///
    /// # Errors
    ///
    /// If an event cannot be encoded, was drained since the swap or is not an input where only those
    /// may be sent, or if the frame is over a limit. `packet` is then empty.
    pub fn encode(&mut self, events: &R, packet: &mut Vec<u8>) -> Result<(), CodecError> {
        packet.clear();
        let are_inputs = self.frames.are_inputs(events);
        for (event, described) in self.frames.table.iter().zip(&self.schema().events) {
            if self.policy.takes_only_inputs && !described.input {
                let state = event.state(events);
                if state.frame_len as u64 > state.counters.removed
                    || are_inputs && state.pending > 0
                {
                    return Err(not_an_input(&described.name));
                }
            }
        }
        self.frames.append(events, &self.peers.own_tag.0, packet)
    }

    /// Sends the events of a packet: all of them, or on an error none.
    ///
    /// They can coalesce with events that are pending. They do not merge with each other, since they
    /// were a frame already.
    ///
    /// # Errors
    ///
    /// If the bytes are not exactly one packet of this schema or an accepted one, or are over a limit.
    /// Also if an event is not an input where only those may be sent, or a ring has no room for all of
    /// its events.
    #[cfg_attr(feature = "trace", track_caller)]
    pub fn decode(&mut self, packet: &[u8], events: &mut R) -> Result<(), CodecError> {
        self.stage(packet, Some(events))?;
        self.frames.commit(events);
        Ok(())
    }

    /// Offers each event of a packet to `try_put` of a sink, and returns how many it handed back.
    /// Those are dropped. The sink gets nothing unless the whole packet decodes.
    ///
    /// It must be an [`EventSink`](crate::EventSink) for each event of the registry that is not
    /// transient. Types come in the order of the registry, and events in the order of their sends.
    ///
    /// # Example: give a client a quota
    ///
    /// ```
    /// use event_core::{Codec, EventOf, EventSink, prelude::*};
    ///
    /// #[derive(Event, serde::Serialize, serde::Deserialize)]
    /// struct Fire;
    /// events!(<Fire>);
    ///
    /// struct Quota<'a> { left: u32, events: &'a mut Events }
    ///
    /// impl<E: EventOf<Events>> EventSink<E> for Quota<'_> {
    ///     fn put(&mut self, event: E) {
    ///         _ = self.try_put(event);
    ///     }
    ///
    ///     fn try_put(&mut self, event: E) -> Result<(), E> {
    ///         let Some(left) = self.left.checked_sub(1) else { return Err(event) };
    ///         self.left = left;
    ///         self.events.try_send(event)
    ///     }
    /// }
    ///
    /// let (mut client, mut server, mut packet) = (Events::new(), Events::new(), Vec::new());
    /// let mut codec = Codec::new()?;
    /// client.send_batch([Fire, Fire, Fire]);
    /// client.swap_buffers();
    /// codec.encode(&client, &mut packet)?;
    /// assert_eq!(codec.decode_into(&packet, &mut Quota { left: 2, events: &mut server })?, 1);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    ///
    /// As for [`decode`](Self::decode), but room is the sink's affair.
    #[cfg_attr(feature = "trace", track_caller)]
    pub fn decode_into(
        &mut self,
        packet: &[u8],
        sink: &mut (impl PacketSink<R> + ?Sized),
    ) -> Result<usize, CodecError> {
        self.stage(packet, None)?;
        Ok(self.frames.hand_over(sink))
    }

    /// Decodes a packet, once its blocks are known to be allowed and to fit in `destination`.
    fn stage(&mut self, packet: &[u8], destination: Option<&R>) -> Result<(), CodecError> {
        self.frames.limits.check_bytes(packet.len())?;
        let (peer, frame) = self.peers.open(packet)?;
        let (types, mut skipped) = (peer.routes.len(), Budget::new(self.frames.limits));
        for_each_block(frame, types, |block| {
            match (peer.admit(block.index, self.schema(), self.policy)?, destination) {
                (None, _) => skipped.spend_elements(block.count),
                (Some(route), Some(events)) => {
                    check_room(self.frames.table[route.index], block.count, events)
                }
                (Some(_), None) => Ok(()),
            }
        })?;
        self.frames.stage(frame, types, |_, index| peer.routes[index])?;
        self.skipped = self.skipped.saturating_add(skipped.elements as u64);
        Ok(())
    }
}

impl<R: Registry> Debug for Codec<R> {
    fn fmt(&self, formatter: &mut Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Codec").field("limits", &self.frames.limits).finish_non_exhaustive()
    }
}
