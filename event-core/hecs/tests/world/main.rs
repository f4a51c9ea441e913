//! Tests of a world that `world!` declares.

mod common;
mod copies;
mod damage;
mod declarations;
mod form;
mod patches;
mod refusals;
