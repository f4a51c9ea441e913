//! `SerdeRegistry`, the bound on a registry whose events are to be encoded.

use super::json::{JsonEvent, JsonSend};
use super::persistence::OnlyStored;
use super::stored::StoredEvent;
use super::sum::EventSums;
use super::table::Table;
use crate::encoding::error::{CodecError, Result};
use crate::registry::Registry;
use crate::registry::routing::walk::Walk;

/// A registry whose events are each `Serialize + Deserialize` or `#[event(transient)]`.
///
/// Every such registry implements this trait.
// Each method walks the registry's queues with a visitor type of its own, so that a program compiles that
// code only for the methods that it calls.
pub trait SerdeRegistry: Registry {
    /// Returns, for each type of event that is not transient, an object through which that type's queue can
    /// be encoded and decoded without naming the type. The list is sorted by event name.
    #[doc(hidden)]
    fn __table() -> Vec<&'static dyn StoredEvent<Self>>;
    /// Returns a hash of the readable and the pending events of all types that are not transient.
    #[doc(hidden)]
    fn __sum(&self) -> Result<u64>;
    /// Parses `event` and sends it. Fails if no event has its name, or if that event is transient.
    #[doc(hidden)]
    fn __send_json(&mut self, event: JsonEvent<'_>) -> Result;
}

impl<R> SerdeRegistry for R
where
    R: Registry
        + Walk<OnlyStored<Table<R>>>
        + for<'a> Walk<OnlyStored<EventSums<'a, R>>>
        + for<'a> Walk<OnlyStored<JsonSend<'a, R>>>,
{
    fn __table() -> Vec<&'static dyn StoredEvent<R>> {
        walk::<R, _>(Table(Vec::new())).0
    }

    fn __sum(&self) -> Result<u64> {
        walk::<R, _>(EventSums { events: self, sum: Ok(0) }).sum
    }

    fn __send_json(&mut self, event: JsonEvent<'_>) -> Result {
        let sent = walk::<R, _>(JsonSend { events: self, event: Some(event), sent: None }).sent;
        sent.unwrap_or_else(|| Err(CodecError::invalid("no stored event has this name")))
    }
}

fn walk<R: Walk<OnlyStored<V>>, V>(visitor: V) -> V {
    let mut visitor = OnlyStored(visitor);
    R::walk(&mut visitor);
    visitor.0
}
