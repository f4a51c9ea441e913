//! Learns the shape of a type by feeding made-up values to its `Deserialize`.
//!
//! A `Deserialize` reveals its structure through the methods that it calls, such as `deserialize_struct`
//! and `deserialize_u32`. But one value shows only one variant of each enum, and nothing of what is
//! inside a `None`. So the type is deserialized many times. Each attempt is a *run*.
//!
//! A run builds the smallest value that it can: `None`, empty collections, and variants that do not
//! recurse forever. Each part of the type that no run has entered yet is a *hole*. Each hole gets a run
//! of its own, which follows the hole's *route*: the child indices that lead to it from the root. For
//! example:
//!
//! ```text
//! struct Hit { amount: u32, source: Option<Source> }
//! enum Source { Fall, Trap(u8) }
//!
//! run 1 builds Hit { amount: 1, source: None }           and finds a hole inside the option
//! run 2 builds Hit { amount: 1, source: Some(Fall) }     and finds a hole in the variant `Trap`
//! run 3 builds Hit { amount: 1, source: Some(Trap(1)) }  and leaves no hole
//! ```
//!
//! If a type refuses a made-up value, the run is repeated with other values. For a type that refuses them
//! all, the user supplies *samples*, which are valid events whose parts are fed instead. Every value that
//! is built must also survive being encoded and decoded.
//!
//! - `root_type` wraps each type to be discovered, so that the other files need not be generic over it.
//! - `explorer` is the main loop, which starts runs until no hole is left.
//! - `probe` is the `Deserializer` of a run, and `run` holds the run's state and chooses its values.
//! - `graph` holds what the runs have learned.
//! - `round_trip` checks each value that was built, and `aliases` assigns serde's aliases to their
//!   members.
//! - `export` converts the finished graph to shapes, and `flatten` converts it to the encoder's layout.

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
