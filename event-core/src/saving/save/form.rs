//! The serialized form of saved events, which `event_core::save` writes. `docs/formats.md` specifies it.

use core::num::NonZeroU64;

use serde::{Deserialize, Serialize};

use super::payload::Payload;
use crate::delivery::TimerId;
use crate::encoding::digest::digest;
use crate::encoding::error::{CodecError, Result};
use crate::encoding::limits::{Budget, Limits};
use crate::queue::Counters;
use crate::saving::snapshot::queue::closed_up;

/// The value that `event_core::save` serializes, with one variant for each version of the form. Only the
/// last is written. It is an enum so that the version can be recognized even in a format that is not
/// self-describing, such as postcard.
#[derive(Serialize, Deserialize)]
#[serde(rename = "Save", deny_unknown_fields)]
pub enum SavedEvents {
    SaveV1 { schema: String, contents: Contents<QueueV1> },
    SaveV2 { checksum: u32, schema: String, contents: Contents },
}

/// A saved registry, or saved timers. Each timer is its id, the ticks that are left, and for an interval
/// its period; `payload` has the timers' events in the same order.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub enum Contents<Q = SavedQueue> {
    Registry { queues: Vec<Q> },
    Timers { next_id: u64, timers: Vec<(TimerId, u64)>, payload: Payload },
    Intervals { next_id: u64, intervals: Vec<(TimerId, u64, NonZeroU64)>, payload: Payload },
}

#[derive(Serialize, Deserialize)]
#[serde(rename = "Queue", deny_unknown_fields)]
pub struct SavedQueue {
    pub name: String,
    pub field: String,
    pub counters: Counters,
    /// The positions (sequence numbers in the queue) of the oldest history and readable events, each stored
    /// as `counters.total` minus the position. The events after those have the consecutive positions just
    /// below `counters.total`. It is usually empty: a queue stores positions only for `retain` and `drain`,
    /// which can leave gaps.
    pub distances: Vec<u64>,
    /// The queue's encoded events, or `None` if the event is transient.
    pub events: Option<QueueEvents>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename = "Events", deny_unknown_fields)]
pub struct QueueEvents {
    pub lengths: Lengths,
    pub payload: Payload,
}

/// How many history, readable and pending events a queue has.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Lengths {
    pub history: usize,
    pub readable: usize,
    pub pending: usize,
}

/// A queue as the old form `SaveV1` stores it.
#[derive(Serialize, Deserialize)]
#[serde(rename = "Queue", deny_unknown_fields)]
pub struct QueueV1 {
    name: String,
    field: String,
    counters: CountersV1,
    events: Option<QueueEvents>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename = "Counters", deny_unknown_fields)]
struct CountersV1 {
    total: u64,
    removed: u64,
    dropped: u64,
    is_edited: bool,
    is_closed_up: bool,
    is_drained: bool,
}

impl SavedEvents {
    /// The names of this enum's variants. A runner searches a game's serialized state for these names, to
    /// find the timers that the state holds as saved events.
    #[cfg(feature = "runner")]
    pub const VARIANTS: &[&str] = &["SaveV1", "SaveV2"];

    /// Combines `schema` and `contents` with their checksum, in the newest version of the format.
    pub fn seal(schema: String, contents: Contents) -> Result<Self> {
        Ok(Self::SaveV2 { checksum: checksum(&schema, &contents)?, schema, contents })
    }

    /// Returns the schema's JSON and the contents, converted to the current form. It fails if the checksum
    /// is wrong.
    pub fn open(self) -> Result<(String, Contents)> {
        match self {
            Self::SaveV1 { schema, contents } => Ok((schema, contents.upgrade()?)),
            Self::SaveV2 { checksum: expected, schema, contents } => {
                if checksum(&schema, &contents)? != expected {
                    return Err(CodecError::invalid("the save is damaged: its checksum is wrong"));
                }
                Ok((schema, contents))
            }
        }
    }
}

/// Returns the checksum of saved events. It hashes the values and not the file's text, so reformatting a
/// file does not invalidate it. It has only 32 bits, so that every format and tool can store it without
/// rounding.
fn checksum(schema: &str, contents: &Contents) -> Result<u32> {
    let mut digest = digest();
    digest.value(&(schema, contents))?;
    Ok(digest.hash() as u32)
}

impl Contents<QueueV1> {
    fn upgrade(self) -> Result<Contents> {
        Ok(match self {
            Self::Registry { queues } => {
                let mut budget = Budget::new(Limits::FOR_RECORDINGS);
                let queues = queues.into_iter().map(|queue| queue.upgrade(&mut budget));
                Contents::Registry { queues: queues.collect::<Result<_>>()? }
            }
            Self::Timers { next_id, timers, payload } => {
                Contents::Timers { next_id, timers, payload }
            }
            Self::Intervals { next_id, intervals, payload } => {
                Contents::Intervals { next_id, intervals, payload }
            }
        })
    }
}

impl QueueV1 {
    fn upgrade(self, budget: &mut Budget) -> Result<SavedQueue> {
        let Self { name, field, counters, events } = self;
        let CountersV1 { total, removed, dropped, is_edited, is_closed_up, is_drained } = counters;
        let counters = Counters { total, removed, dropped, is_edited, is_drained, ..Counters::NEW };
        let listed = events.as_ref().filter(|_| is_closed_up).map_or(0, |it| it.lengths.readable);
        budget.spend_elements(listed)?;
        Ok(SavedQueue {
            name,
            field,
            counters,
            distances: closed_up(listed, removed).collect(),
            events,
        })
    }
}

impl SavedQueue {
    /// Returns the queue's saved events, or `None` if the queue was empty or transient.
    pub fn held(&self) -> Option<&QueueEvents> {
        self.events.as_ref().filter(|events| events.lengths.sum() > 0)
    }
}

impl Lengths {
    pub fn sum(self) -> usize {
        self.history.saturating_add(self.readable).saturating_add(self.pending)
    }
}

impl Contents {
    pub fn payload_len(&self) -> usize {
        match self {
            Self::Registry { queues } => {
                queues.iter().flat_map(|queue| &queue.events).map(|e| e.payload.0.len()).sum()
            }
            Self::Timers { payload, .. } | Self::Intervals { payload, .. } => payload.0.len(),
        }
    }

    /// Returns the error for contents of the wrong kind, such as timers where a registry is `expected`.
    pub fn is_not(&self, expected: &str) -> CodecError {
        let found = match self {
            Self::Registry { .. } => "a registry",
            Self::Timers { .. } => "`Timers`",
            Self::Intervals { .. } => "`Intervals`",
        };
        CodecError::invalid(format_args!(
            "the save holds {found} here, not {expected}; keep the order and the types of the \
             fields of your save's struct"
        ))
    }
}
