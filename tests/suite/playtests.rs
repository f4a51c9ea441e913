//! `event-playtest`, and the `tools` that it stands on.

mod aborts;
mod callers;
mod determinism;
mod exploring;
mod keeping;
mod recordings;
mod regressions;
mod reports;
mod ruled;
mod shrinking;
mod tools;
mod values;
