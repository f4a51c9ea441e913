//! The integration tests, in one binary so that they link once.

mod adapters;
mod allocations;
mod debugging;
mod delivery;
mod groups;
mod injection;
mod macros;
mod playtests;
mod record;
mod rollback;
mod runner;
mod schema;
mod support;
mod threads;
mod timers;
