//! Finds the changes between two schemas.

mod events;
mod regroup;
mod report;
mod shapes;
