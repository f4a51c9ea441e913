//! A state with its registry: how the two start, and how they go on from a save.

use super::simulation::Simulation;
use super::state::{Document, decode, encode};
use super::stored::{Live, Loaded};
use super::tick_events::TickEvents;
use crate::delivery::EventReader;
use crate::encoding::error::Result;
use crate::packet::FrameCodec;
use crate::queue::JumpId;
use crate::registry::routing::event_of::buffer_mut;
use crate::registry::routing::layout::RegistryLayout;
use crate::registry::routing::walk::VisitAll;
use crate::registry::{EventOf, Registry};
use crate::saving::snapshot::reader::CURRENT_FORM;

pub struct Game<S: Simulation> {
    pub state: S,
    /// Rings are inline, so a registry can be too large to move around the stack.
    pub events: Box<S::Events>,
    jump: JumpId,
}

impl<S: Simulation> Game<S> {
    /// A game with no events, to restore a save into.
    pub fn without_start(state: S) -> Self {
        let mut game = Self { state, events: Box::default(), jump: JumpId::fresh() };
        game.mark_jump();
        game
    }

    pub fn start(state: S, tick: &mut TickEvents<S::Events>) -> Result<Self> {
        let mut game = Self::without_start(state);
        // A state that cannot be encoded is refused afterwards, with the path of the cause.
        if let Ok(Some(resets)) = resets_seen_by_readers(&game.state) {
            S::Events::__visit_all(SetResets(&mut *game.events, resets.wrapping_add(1)));
        }
        tick.clear();
        tick.begin(&mut game.events);
        game.state.start(&mut game.events);
        tick.end(&mut game.events).map(|()| game)
    }

    pub fn live<'a>(&'a self, codec: &'a FrameCodec<S::Events>) -> Live<'a, S> {
        Live { state: &self.state, events: &self.events, codec }
    }

    pub fn restore(&mut self, saved: Loaded<S>) {
        saved.events.put_into(&mut self.events);
        self.jump = JumpId::fresh();
        self.mark_jump();
        self.state.restore(*saved.state);
    }

    /// Has the readers outside the state go on from here, if they have not read since the last jump.
    pub fn mark_jump(&mut self) {
        S::Events::__visit_all(MarkJump(&mut *self.events, self.jump));
    }
}

/// A new game's state may have readers from an earlier game. They start over only in a queue that counts
/// more resets than they have seen. This is the most that any has seen, if any has moved.
fn resets_seen_by_readers<S: Simulation>(state: &S) -> Result<Option<u32>> {
    let mut bytes = Vec::new();
    encode(state, &mut bytes)?;
    let state = Document::of(bytes)?;
    let candidates = state.root().variants_named(&[CURRENT_FORM]);
    let readers = candidates.filter_map(|node| decode::<EventReader<()>>(node, usize::MAX).ok());
    let moved = readers.map(|reader| reader.progress).filter(|it| it.resets > 0 || it.next > 0);
    Ok(moved.map(|progress| progress.resets).max())
}

struct MarkJump<'a, R>(&'a mut R, JumpId);

impl<R: Registry> VisitAll<R> for MarkJump<'_, R> {
    fn visit<E: EventOf<R>>(&mut self) {
        buffer_mut::<R, E>(self.0).mark_jump(self.1);
    }
}

struct SetResets<'a, R>(&'a mut R, u32);

impl<R: Registry> VisitAll<R> for SetResets<'_, R> {
    fn visit<E: EventOf<R>>(&mut self) {
        buffer_mut::<R, E>(self.0).set_resets(self.1);
    }
}
