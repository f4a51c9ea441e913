//! The serialized forms of `Timers` and `Intervals` in a snapshot.

use alloc::string::String;
use alloc::vec::Vec;
use core::fmt::{self, Formatter};
use core::marker::PhantomData;
use core::num::NonZeroU64;

use serde::de::{Error, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::lists::{AtVersion, ListSeed, Sequence, member};
use crate::delivery::timers::intervals::{Interval, Intervals};
use crate::delivery::timers::once::{Timer, Timers};
use crate::delivery::timers::schedule::{Schedule, TimerId};
use crate::event::Event;
use crate::migration::Migrate;
use crate::printable::Printable;

/// The name of the newest variant of both `TimersForm` and `IntervalsForm`, which is the one that is written.
/// A runner uses it to rewrite timers that were stored with `event_core::save` into the form that they have
/// in a snapshot.
pub const CURRENT_FORM: &str = "V2";
/// The index of that variant in both enums.
const CURRENT_INDEX: u32 = 1;

#[derive(Deserialize)]
#[serde(rename = "Timers", deny_unknown_fields)]
enum TimersForm<List, CurrentTimers> {
    V1 { next_id: u64, timers: List },
    V2(CurrentTimers),
}

#[derive(Deserialize)]
#[serde(rename = "Intervals", deny_unknown_fields)]
enum IntervalsForm<List, CurrentTimers> {
    V1 { next_id: u64, intervals: List },
    V2(CurrentTimers),
}

/// Timers are serialized as a pair, and this is its first member: everything but their events. The second
/// member is a list with one event for each item of `times`.
#[derive(Serialize, Deserialize)]
#[serde(rename = "Head", deny_unknown_fields)]
struct TimersHead<Name, Times> {
    name: Name,
    version: u32,
    next_id: u64,
    times: Times,
}

/// One timer without its event: its id, the ticks that are left, and its period (0 if it fires once).
type Time = (TimerId, u64, u64);

/// Converts a timer's period to and from the number that is stored. A timer that fires once has no period
/// and stores 0, so that `Timers` never load as `Intervals`, nor the other way round.
trait Period: Copy {
    fn stored(self) -> u64;
    fn from_stored(period: u64) -> Result<Self, &'static str>;
}

impl Period for () {
    fn stored(self) -> u64 {
        0
    }

    fn from_stored(period: u64) -> Result<Self, &'static str> {
        (period == 0).then_some(()).ok_or("the snapshot has `Intervals` here, not `Timers`")
    }
}

impl Period for NonZeroU64 {
    fn stored(self) -> u64 {
        self.get()
    }

    fn from_stored(period: u64) -> Result<Self, &'static str> {
        Self::new(period).ok_or("the snapshot has `Timers` here, not `Intervals`")
    }
}

/// Converts the stored period of each of `times` to a `P`.
fn with_periods<P: Period>(times: &[Time]) -> Result<Vec<(TimerId, u64, P)>, &'static str> {
    times.iter().map(|&(id, ticks, period)| Ok((id, ticks, P::from_stored(period)?))).collect()
}

fn current_form<E: Event + Serialize>(schedule: &Schedule<E, impl Period>) -> impl Serialize {
    let times = Sequence(schedule.rows().map(|row| (row.id, row.ticks, row.period.stored())));
    let head =
        TimersHead { name: E::NAME, version: E::VERSION, next_id: schedule.next_id(), times };
    (head, Sequence(schedule.rows().map(|row| row.event)))
}

impl<E: Event + Serialize> Serialize for Timers<E> {
    fn serialize<S: Serializer>(&self, output: S) -> Result<S::Ok, S::Error> {
        output.serialize_newtype_variant(
            "Timers",
            CURRENT_INDEX,
            CURRENT_FORM,
            &current_form(&self.0),
        )
    }
}

impl<E: Event + Serialize> Serialize for Intervals<E> {
    fn serialize<S: Serializer>(&self, output: S) -> Result<S::Ok, S::Error> {
        output.serialize_newtype_variant(
            "Intervals",
            CURRENT_INDEX,
            CURRENT_FORM,
            &current_form(&self.0),
        )
    }
}

impl<'de, E: Migrate> Deserialize<'de> for Timers<E> {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        match TimersForm::<Vec<Timer<E>>, _>::deserialize(input)? {
            TimersForm::V1 { next_id, timers } => {
                let (mut times, mut events) = (Vec::new(), Vec::new());
                for it in timers {
                    times.push((it.id, it.ticks, ()));
                    events.push(it.event);
                }
                Ok(Self(Schedule::rebuild(next_id, &times, events).map_err(D::Error::custom)?))
            }
            TimersForm::V2(CurrentTimers(schedule)) => Ok(Self(schedule)),
        }
    }
}

impl<'de, E: Migrate> Deserialize<'de> for Intervals<E> {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        match IntervalsForm::<Vec<Interval<E>>, _>::deserialize(input)? {
            IntervalsForm::V1 { next_id, intervals } => {
                let (mut times, mut events) = (Vec::new(), Vec::new());
                for it in intervals {
                    times.push((it.id, it.ticks, it.period));
                    events.push(it.event);
                }
                Ok(Self(Schedule::rebuild(next_id, &times, events).map_err(D::Error::custom)?))
            }
            IntervalsForm::V2(CurrentTimers(schedule)) => Ok(Self(schedule)),
        }
    }
}

/// Wraps the schedule of `Timers` or `Intervals`, to deserialize it from the tuple in `V2`, their newest
/// serialized form.
struct CurrentTimers<E, P>(Schedule<E, P>);
struct TimersFormVisitor<E, P>(PhantomData<(E, P)>);

impl<'de, E: Migrate, P: Period> Deserialize<'de> for CurrentTimers<E, P> {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        input.deserialize_tuple(2, TimersFormVisitor(PhantomData)).map(Self)
    }
}

impl<'de, E: Migrate, P: Period> Visitor<'de> for TimersFormVisitor<E, P> {
    type Value = Schedule<E, P>;

    fn expecting(&self, formatter: &mut Formatter<'_>) -> fmt::Result {
        formatter.write_str("timers")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut tuple: A) -> Result<Self::Value, A::Error> {
        let TimersHead::<String, Vec<Time>> { name, version, next_id, times } =
            member(&mut tuple, PhantomData)?;
        if name != E::NAME && !times.is_empty() {
            return Err(Error::custom(OtherTimers { found: &name, own: E::NAME }));
        }
        let times = with_periods::<P>(&times).map_err(A::Error::custom)?;
        let events: Vec<E> =
            member(&mut tuple, ListSeed::new(AtVersion::new(Some(version)), None))?;
        if events.len() != times.len() {
            return Err(Error::custom("impossible timers: there is not one event for each"));
        }
        Schedule::rebuild(next_id, &times, events).map_err(Error::custom)
    }
}

/// The error message for stored timers that hold another event than the expected one. Both snapshots and
/// saved timers use it.
pub struct OtherTimers<'a> {
    pub found: &'a str,
    pub own: &'a str,
}

impl fmt::Display for OtherTimers<'_> {
    fn fmt(&self, formatter: &mut Formatter<'_>) -> fmt::Result {
        let (found, own) = (Printable(self.found), self.own);
        write!(
            formatter,
            "these are timers of `{found}`, not of `{own}`; if the event was renamed, put \
             `#[event(name = \"{found}\")]` on its type, since timers do not see a registry's \
             entries; otherwise keep the order and the types of your struct's fields"
        )
    }
}
