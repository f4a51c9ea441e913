//! The integration tests, but for those of `schema_main.rs`, in one binary so that they link once.

mod adapters;
mod allocations;
mod debugging;
mod delivery;
mod groups;
mod injection;
mod macros;
mod manual_links;
mod playtests;
mod record;
mod rollback;
mod runner;
#[allow(dead_code, reason = "the tests of `schema_main.rs` use the rest")]
mod support;
mod threads;
mod timers;
