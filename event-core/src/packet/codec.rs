//! `Codec`, the public API that encodes and decodes packets.

use core::fmt::{self, Debug, Formatter};

use super::peers::{PacketPolicy, Peers, not_an_input};
use crate::catalog::{PacketSink, SerdeRegistry};
use crate::encoding::error::CodecError;
use crate::encoding::limits::{Budget, Limits};
use crate::frames::blocks::for_each_block;
use crate::frames::{FrameCodec, check_room};
use crate::registry::Registry;
use crate::schema::{Schema, SchemaError};

/// Encodes a frame's events as a packet of bytes, and decodes a packet by sending its events to a registry.
///
/// A packet starts with a tag that identifies its schema, so a packet from a build with another schema is
/// refused until you [`accept`](Self::accept) that schema. If the registry marks any event as `input`,
/// packets may hold only inputs, unless you call [`with_all_events`](Self::with_all_events).
///
/// Keep the codec between frames: once its buffers have grown, it allocates nothing for events that own no
/// heap memory.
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
    /// Creates a codec whose [`Limits`] suit packets from untrusted peers: the default limits, but with at
    /// most 65,536 `elements` (events, plus the items of their sequences and maps) in a packet.
    ///
    /// # Errors
    ///
    /// If the registry's schema cannot be discovered, for any of the reasons that [`Schema::of`] lists.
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
    /// Sets the limits on a packet. Give both ends of a connection the same limits.
    #[must_use]
    pub fn with_limits(mut self, limits: Limits) -> Self {
        self.frames.limits = limits.or(Limits::FOR_PACKETS);
        self
    }

    /// Lets packets hold every event that is not transient, and not only inputs. Use it on both ends of the
    /// link from a server to a spectator. Do not use it on a codec that decodes a client's packets, since
    /// the client could then forge the server's events.
    ///
    /// It also applies to the builds that were already [accepted](Self::accept). Such a build was checked
    /// only for its inputs. If its other events turn out to be incompatible, a packet that has one is refused,
    /// and the error says why.
    #[must_use]
    pub fn with_all_events(mut self) -> Self {
        self.policy.takes_only_inputs = false;
        self.peers.compare_again(self.frames.schema(), self.policy);
        self
    }

    /// Lets [`accept`](Self::accept) accept a build that has events which this build lacks. Decoding skips
    /// those events, and counts them in [`skipped`](Self::skipped).
    #[must_use]
    pub fn skipping_unknown(mut self) -> Self {
        self.policy.skips_unknown = true;
        self.peers.compare_again(self.frames.schema(), self.policy);
        self
    }

    /// Makes this codec also decode the packets of the build that has `schema`. That build's events are
    /// matched to this build's by name, and older versions are migrated. What this codec encodes stays the
    /// same.
    ///
    /// The two schemas are compared only in the events that a packet may hold. Those are the inputs, if the
    /// registry marks any and [`with_all_events`](Self::with_all_events) is not used.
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
    /// [`Incompatible`](SchemaError::Incompatible), with a report of the changes, if this build cannot read
    /// an event that the other build's packets may hold. That includes an event which this build lacks,
    /// unless the codec is [`skipping_unknown`](Self::skipping_unknown). [`SameTag`](SchemaError::SameTag) if
    /// a different schema that the codec already decodes has the same tag (each packet starts with a tag,
    /// a short hash of its schema). After an error, the codec is unchanged.
    pub fn accept(&mut self, schema: &Schema) -> Result<(), SchemaError> {
        self.peers.accept(schema, self.frames.schema(), self.policy)
    }

    /// Returns how many events were skipped because this build lacks their type, in all the packets that
    /// were decoded successfully.
    #[must_use]
    pub fn skipped(&self) -> u64 {
        self.skipped
    }

    /// Returns this build's schema, with which the codec encodes its packets.
    #[must_use]
    pub fn schema(&self) -> &Schema {
        self.frames.schema()
    }

    /// Replaces the contents of `packet` with the readable events, except for transient ones. If `events`
    /// is the `inputs()` of a runner, it encodes the pending events instead, which wait for the next step.
    ///
    /// # Errors
    ///
    /// If an event cannot be encoded, a queue was drained since the swap, or the frame is over a limit.
    /// Also if packets may hold only inputs, and the frame has another event. `packet` is then empty.
    pub fn encode(&mut self, events: &R, packet: &mut Vec<u8>) -> Result<(), CodecError> {
        packet.clear();
        let are_inputs = self.frames.are_inputs(events);
        for (event, described) in self.frames.table.iter().zip(&self.schema().events) {
            if self.policy.takes_only_inputs && !described.input {
                let state = event.state(events);
                // Fail if this type has any events to encode: readable ones, or a runner's pending inputs.
                if state.frame_len as u64 > state.counters.removed
                    || are_inputs && state.pending > 0
                {
                    return Err(not_an_input(&described.name));
                }
            }
        }
        self.frames.append(events, &self.peers.own_tag.0, packet)
    }

    /// Decodes a packet, and sends its events to `events`: all of them, or on an error none.
    ///
    /// The packet's events can merge with events that are already pending. They do not merge with each
    /// other, since they were a finished frame when they were encoded.
    ///
    /// # Errors
    ///
    /// If the bytes are not exactly one packet of this schema or of an accepted one, or are over a limit.
    /// Also if packets may hold only inputs and this one has another event, or if a ring has no room for
    /// all of its events.
    #[cfg_attr(feature = "trace", track_caller)]
    pub fn decode(&mut self, packet: &[u8], events: &mut R) -> Result<(), CodecError> {
        self.stage(packet, Some(events))?;
        self.frames.commit(events);
        Ok(())
    }

    /// Decodes a packet, and offers each of its events to the `try_put` of `sink`. Returns how many events
    /// the sink refused; those are dropped. The sink gets nothing unless the whole packet decodes.
    ///
    /// The sink must be an [`EventSink`](crate::EventSink) for each event of the registry that is not
    /// transient. It gets the events type by type, in the order of the registry's entries, and within a
    /// type in the order they were sent.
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
    /// The same as those of [`decode`](Self::decode), except that a lack of room is not an error: the sink
    /// decides which events it has room for.
    #[cfg_attr(feature = "trace", track_caller)]
    pub fn decode_into(
        &mut self,
        packet: &[u8],
        sink: &mut (impl PacketSink<R> + ?Sized),
    ) -> Result<usize, CodecError> {
        self.stage(packet, None)?;
        Ok(self.frames.hand_over(sink))
    }

    /// Decodes a packet's events into temporary buffers in `self.frames`, without sending them. It first
    /// checks that each type of event in the packet is allowed in one and, if a `destination` is given, that
    /// the events fit in its queues.
    fn stage(&mut self, packet: &[u8], destination: Option<&R>) -> Result<(), CodecError> {
        self.frames.limits.check_bytes(packet.len())?;
        let (peer, frame) = self.peers.open(packet)?;
        let types = peer.routes.len();
        // Events of types that this build lacks are skipped and not decoded. They are still counted, so that
        // the limit `elements` applies to them too.
        let mut skipped = Budget::new(self.frames.limits);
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
