//! The integration tests, in one binary so that they link once.

mod allocations;
mod delivery;
mod downstream;
mod macros;
mod record;
mod rollback;
mod schema;
mod support;
mod threads;
mod timers;
