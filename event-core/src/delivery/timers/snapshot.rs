//! The serialized form of timers. `docs/formats.md` specifies it.

use alloc::vec::Vec;

use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::{Timer, Timers};

/// No game adds this many timers, and below it the counter cannot overflow.
const MAX_ID: u64 = 1 << 63;

#[derive(Serialize, Deserialize)]
#[serde(rename = "Timers", deny_unknown_fields)]
enum Saved<E> {
    V1 { next_id: u64, timers: Vec<Timer<E>> },
}

impl<E: Serialize> Serialize for Timers<E> {
    fn serialize<S: Serializer>(&self, output: S) -> Result<S::Ok, S::Error> {
        Saved::V1 { next_id: self.next_id, timers: self.contents() }.serialize(output)
    }
}

impl<'de, E: Deserialize<'de>> Deserialize<'de> for Timers<E> {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        let Saved::V1 { next_id, timers: saved } = Saved::deserialize(input)?;
        let refuse = |reason| Err(Error::custom(format_args!("impossible timers: {reason}")));
        if next_id > MAX_ID {
            return refuse("`next_id` is out of range");
        }
        let mut timers = Self { next_id, ..Self::new() };
        for Timer { id, ticks, event } in saved {
            if id.0 >= next_id {
                return refuse("an id is not below `next_id`");
            }
            if timers.live.contains_key(&id) {
                return refuse("two timers have the same id");
            }
            timers.insert(id, ticks, event);
        }
        Ok(timers)
    }
}
