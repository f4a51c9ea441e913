//! `event-playtest`, and the `tools` that it stands on.

mod determinism;
mod exploring;
mod recordings;
mod ruled;
mod shrinking;
mod tools;
mod values;
