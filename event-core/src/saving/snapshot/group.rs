//! Tells a group's queues which prefix the group has in the registry that is being written or read.
//!
//! Two groups may hold events with the same name, and then only the groups' prefixes distinguish them. A
//! group derives serde's traits in its own crate, where the prefix is unknown, and serde cannot pass
//! context to a field. So the registry puts the prefix in a thread-local. Without `std` there are no
//! thread-locals, and a snapshot has no prefixes.

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::registry::Includes;

#[cfg(feature = "std")]
thread_local! {
    static PREFIX: core::cell::Cell<Option<&'static str>> = const { core::cell::Cell::new(None) };
}

/// Serializes a group (a plugin's registry) inside the registry `R`. Meanwhile its queues can get the group's
/// name prefix from `current_prefix`.
#[doc(hidden)]
pub trait SerializeGroup<R> {
    fn serialize_group<S: Serializer>(&self, output: S) -> Result<S::Ok, S::Error>;
}

/// Deserializes a group (a plugin's registry) inside the registry `R`. Meanwhile its queues can get the
/// group's name prefix from `current_prefix`.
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

/// Returns the prefix of the group that this thread is serializing or deserializing; the prefix may be
/// empty. Returns `None` outside a group, and always without the feature `std`.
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

/// A guard that sets the group prefix which `current_prefix` returns on this thread, and restores the earlier
/// prefix when it is dropped, even by a panic.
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
