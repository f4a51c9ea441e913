//! The serialized form of a save. `docs/formats.md` specifies it.

use core::num::NonZeroU64;

use serde::{Deserialize, Serialize};

use super::payload::Payload;
use crate::catalog::Lengths;
use crate::queue::Counters;
use crate::{CodecError, TimerId};

/// An enum, so that a later form can be told apart in formats that do not describe themselves.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub enum Save {
    SaveV1 { schema: String, contents: Contents },
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub enum Contents {
    Registry { queues: Vec<Queue> },
    Timers { next_id: u64, timers: Vec<(TimerId, u64)>, payload: Payload },
    Intervals { next_id: u64, intervals: Vec<(TimerId, u64, NonZeroU64)>, payload: Payload },
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Queue {
    pub name: String,
    pub field: String,
    pub counters: Counters,
    /// `None` if the event is transient.
    pub events: Option<Events>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Events {
    pub lengths: Lengths,
    pub payload: Payload,
}

impl Queue {
    pub fn held(&self) -> Option<&Events> {
        self.events.as_ref().filter(|events| events.lengths.sum() > 0)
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

    pub fn is_not(&self, expected: &str) -> CodecError {
        let found = match self {
            Self::Registry { .. } => "a registry",
            Self::Timers { .. } => "`Timers`",
            Self::Intervals { .. } => "`Intervals`",
        };
        CodecError::invalid(format_args!(
            "the save holds {found} here, not {expected}; {FIELDS_ADVICE}"
        ))
    }
}

pub const FIELDS_ADVICE: &str = "keep the order and the types of the fields of your save's struct";
