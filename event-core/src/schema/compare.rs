//! Finds the changes between two schemas.
//!
//! postcard's bytes identify a field or a variant only by its index. So the comparison asks whether the
//! new shape reads the old bytes with the same meaning, and uses names as evidence of that meaning. If
//! `{ x: f32, y: f32 }` becomes `{ y: f32, x: f32 }`, the old bytes still decode, but the names show that
//! the fields moved. If it becomes `(f32, f32)`, the same values are merely grouped in another way.
//!
//! - `events` pairs the events of the two schemas by name, and then pairs their versions.
//! - `shapes` walks each pair of shapes, breadth first, and reports the differences.
//! - `regroup` helps `shapes` with structs and tuples that nest the same values differently.
//! - `report` collects the changes, and limits the work that a crafted schema can cause.

mod events;
mod regroup;
mod report;
mod shapes;
