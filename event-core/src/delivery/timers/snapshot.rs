//! The serialized forms of timers and intervals. `docs/formats.md` specifies them.

use alloc::vec::Vec;

use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::intervals::{Interval, Intervals};
use super::once::{Timer, Timers};
use super::schedule::{Row, Schedule};
use crate::queue::Origin;

#[derive(Serialize, Deserialize)]
#[serde(rename = "Timers", deny_unknown_fields)]
enum SavedTimers<List> {
    V1 { next_id: u64, timers: List },
}

#[derive(Serialize, Deserialize)]
#[serde(rename = "Intervals", deny_unknown_fields)]
enum SavedIntervals<List> {
    V1 { next_id: u64, intervals: List },
}

/// Writes an iterator as a sequence, so that a checksum allocates nothing.
struct Sequence<I>(I);

impl<I: Iterator<Item: Serialize> + Clone> Serialize for Sequence<I> {
    fn serialize<S: Serializer>(&self, output: S) -> Result<S::Ok, S::Error> {
        output.collect_seq(self.0.clone())
    }
}

impl<E: Serialize> Serialize for Timers<E> {
    fn serialize<S: Serializer>(&self, output: S) -> Result<S::Ok, S::Error> {
        let timers = Sequence(self.0.rows().map(Timer::from));
        SavedTimers::V1 { next_id: self.0.next_id(), timers }.serialize(output)
    }
}

impl<E: Serialize> Serialize for Intervals<E> {
    fn serialize<S: Serializer>(&self, output: S) -> Result<S::Ok, S::Error> {
        let intervals = Sequence(self.0.rows().map(Interval::from));
        SavedIntervals::V1 { next_id: self.0.next_id(), intervals }.serialize(output)
    }
}

impl<'de, E: Deserialize<'de>> Deserialize<'de> for Timers<E> {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        let SavedTimers::<Vec<_>>::V1 { next_id, timers } = Deserialize::deserialize(input)?;
        let row = |Timer { id, ticks, event }| Row {
            id,
            ticks,
            period: (),
            event,
            origin: Origin::UNKNOWN,
        };
        let rows = timers.into_iter().map(row).collect();
        Schedule::rebuild(next_id, rows).map(Self).map_err(Error::custom)
    }
}

impl<'de, E: Deserialize<'de>> Deserialize<'de> for Intervals<E> {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        let SavedIntervals::<Vec<_>>::V1 { next_id, intervals } = Deserialize::deserialize(input)?;
        let row = |Interval { id, ticks, period, event }| Row {
            id,
            ticks,
            period,
            event,
            origin: Origin::UNKNOWN,
        };
        let rows = intervals.into_iter().map(row).collect();
        Schedule::rebuild(next_id, rows).map(Self).map_err(Error::custom)
    }
}
