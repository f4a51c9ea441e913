//! An engine that renames event-core and passes it on.

pub use renamed as events;

#[derive(renamed::Event)]
#[event(crate = renamed)]
pub struct Resized;

renamed::events!(pub struct EngineEvents<Resized>);

#[derive(renamed::Event, Clone, Debug, PartialEq, Eq)]
#[event(crate = renamed)]
struct Vsync;

renamed::events!(#[event(group)] #[derive(Clone, Debug, PartialEq, Eq)] pub struct WindowEvents<Vsync>);

/// Sends a private event in a registry that this crate never sees, and counts the readable ones.
pub fn present<R: renamed::Includes<WindowEvents>>(events: &mut R) -> usize {
    let (inbox, mut outbox) = events.split();
    outbox.send(Vsync);
    inbox.read::<Vsync>().len()
}
