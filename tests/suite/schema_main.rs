//! The tests of schemas, packets and saves. They have the most registries, so they are built beside
//! the others, on a core of their own.

#[allow(dead_code, reason = "the other tests use the rest")]
mod injection;
mod schema;
#[allow(dead_code, unused_imports, reason = "the other tests use the rest")]
mod support;
