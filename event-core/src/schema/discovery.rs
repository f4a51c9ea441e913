//! Learns the shape of a type by feeding made-up values to its `Deserialize`.
//!
//! One run builds the smallest value that it can: `None`, empty collections, and variants that are
//! known to end. What it passed over is a *hole*, and each hole gets a run of its own, along the
//! route that leads to it. Every value built must then survive a trip through postcard.

mod aliases;
mod explorer;
mod export;
mod flatten;
mod graph;
mod probe;
mod root_type;
mod round_trip;
mod run;

pub use explorer::discover;
pub use export::Exporter;
pub use flatten::flatten;
pub use root_type::RootType;
