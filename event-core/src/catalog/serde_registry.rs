use super::json::{JsonEvent, JsonSend};
use super::persistence::OnlyStored;
use super::stored::StoredEvent;
use super::sum::EventSums;
use super::table::Table;
use crate::encoding::error::Result;
use crate::registry::Registry;
use crate::registry::routing::walk::Walk;

/// A registry whose events are each `Serialize + Deserialize` or `#[event(transient)]`.
///
/// Every such registry implements this trait.
// Each method is a walk of its own, so that a program compiles only those that it calls.
pub trait SerdeRegistry: Registry {
    /// The events that are not transient, sorted by name.
    #[doc(hidden)]
    fn __table() -> Vec<&'static dyn StoredEvent<Self>>;
    #[doc(hidden)]
    fn __sum(&self) -> Result<u64>;
    /// The name must be that of a stored event.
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
        walk::<R, _>(JsonSend { events: self, event: Some(event), sent: Ok(()) }).sent
    }
}

fn walk<R: Walk<OnlyStored<V>>, V>(visitor: V) -> V {
    let mut visitor = OnlyStored(visitor);
    R::walk(&mut visitor);
    visitor.0
}
