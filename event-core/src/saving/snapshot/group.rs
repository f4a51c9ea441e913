//! Tells a group's queues which prefix the group has in the registry that is being written or read.
//!
//! Two groups may hold events of one name, and then only their prefixes tell them apart. A group derives
//! serde's traits in its own crate, where the prefix is unknown, and serde passes no context down. So the
//! registry leaves the prefix in a thread-local, and without `std` a snapshot has no prefixes.

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::registry::Includes;

#[cfg(feature = "std")]
thread_local! {
    static PREFIX: core::cell::Cell<Option<&'static str>> = const { core::cell::Cell::new(None) };
}

/// A group of the registry `R` that can be written.
#[doc(hidden)]
pub trait SerializeGroup<R> {
    fn serialize_group<S: Serializer>(&self, output: S) -> Result<S::Ok, S::Error>;
}

/// A group of the registry `R` that can be read.
#[doc(hidden)]
pub trait DeserializeGroup<'de, R>: Sized {
    fn deserialize_group<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error>;
}

impl<R: Includes<G>, G: Serialize> SerializeGroup<R> for G {
    fn serialize_group<S: Serializer>(&self, output: S) -> Result<S::Ok, S::Error> {
        let _scope = Scope::enter(R::__GROUP_LISTING.name);
        self.serialize(output)
    }
}

impl<'de, R: Includes<G>, G: Deserialize<'de>> DeserializeGroup<'de, R> for G {
    fn deserialize_group<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        let _scope = Scope::enter(R::__GROUP_LISTING.name);
        G::deserialize(input)
    }
}

/// The prefix of the group that is being written or read, which may be empty. Outside a group it is
/// `None`.
pub fn current_prefix() -> Option<&'static str> {
    #[cfg(feature = "std")]
    return PREFIX.get();
    #[cfg(not(feature = "std"))]
    None
}

fn set_prefix(_prefix: Option<&'static str>) {
    #[cfg(feature = "std")]
    PREFIX.set(_prefix);
}

/// Puts the earlier prefix back, after a panic too.
struct Scope(Option<&'static str>);

impl Scope {
    fn enter(prefix: &'static str) -> Self {
        let earlier = current_prefix();
        set_prefix(Some(prefix));
        Self(earlier)
    }
}

impl Drop for Scope {
    fn drop(&mut self) {
        set_prefix(self.0);
    }
}
