//! An engine that renames event-core and passes it on.

pub use renamed as events;

#[derive(renamed::Event)]
#[event(crate = renamed)]
pub struct Resized;

renamed::events!(pub struct EngineEvents<Resized>);
