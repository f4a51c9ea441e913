//! A crate with no features, strict lints, and event-core only behind a facade.
#![forbid(missing_docs, unused_qualifications, unsafe_code, unexpected_cfgs)]
#![deny(clippy::pedantic, clippy::nursery, rust_2018_idioms, unreachable_pub, unused)]
#![deny(missing_debug_implementations, single_use_lifetimes, unused_lifetimes, unused_results)]

use facade::events::{Event, events};

/// An event that is on its way out.
#[deprecated]
#[derive(Event)]
#[event(crate = facade::events, name = "Hit")]
#[allow(missing_debug_implementations)]
pub struct Old;

/// The event that replaces it.
#[derive(Event, Clone, Debug, PartialEq, Eq)]
#[event(crate = facade::events, version = 2, from = Old, capacity = 4)]
pub struct Hit;

#[allow(deprecated)]
impl From<Old> for Hit {
    fn from(_: Old) -> Self {
        Self
    }
}

#[derive(Event, Clone, Debug, PartialEq, Eq)]
#[event(crate = facade::events, history = 2)]
struct Private<T>(T);

events!(#[derive(Clone, Debug, Default, PartialEq, Eq)] pub struct Public<Hit, Private<u8>>);
events!(#[event(group)] struct Hidden<Hit, Private<u8>>);
events!(struct MostlyUnused<Old, facade::Resized, ..Hidden, ..facade::WindowEvents>);

/// Uses one method of a private registry.
#[must_use]
pub fn count() -> usize {
    facade::present(&mut MostlyUnused::new())
}
