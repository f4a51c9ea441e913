//! A game, which is a state with its registry: how it starts, runs a frame, and is restored from a save.

use super::inputs::Inputs;
use super::simulation::Simulation;
use super::stored::{Live, Loaded};
use super::tick_events::TickEvents;
use super::watcher::Watcher;
use crate::delivery::EventReader;
use crate::encoding::error::{CodecError, Result};
use crate::frames::FrameCodec;
use crate::packet::Checksum;
use crate::queue::JumpId;
use crate::record::RecordingError;
use crate::record::file::RecordKind;
use crate::record::sink::refusal;
use crate::registry::routing::event_of::buffer_mut;
use crate::registry::routing::layout::RegistryLayout;
use crate::registry::routing::walk::VisitAll;
use crate::registry::{CloneRegistry, EventOf, Registry};
use crate::saving::snapshot::reader::CURRENT_FORM;
use crate::state::{Document, decode, encode};

pub struct Game<S: Simulation> {
    pub state: S,
    /// The registry is boxed because rings store their events inline, which can make it too large to move
    /// around on the stack.
    pub events: Box<S::Events>,
    /// Identifies the last start, load or seek. `EventReader`s that are kept outside the game's state use it
    /// to notice that the queues were replaced.
    jump: JumpId,
}

/// Receives the records and the errors of a frame while the frame runs.
pub trait FrameLog {
    /// Takes one record. It is called with the frame's inputs before the tick, and with the frame's events
    /// (its outcome) after the tick. If either cannot be encoded, the record holds the reason instead.
    fn put(&mut self, kind: RecordKind, record: &mut [u8]);
    /// Takes an error that occurred in `frame`. The frame still runs.
    fn fail(&mut self, frame: u64, error: CodecError);
}

impl<S: Simulation> Game<S> {
    /// Creates a game with no events and does not call `Simulation::start`, so that a save can be restored
    /// into it.
    pub fn without_start(state: S) -> Self {
        let mut game = Self { state, events: Box::default(), jump: JumpId::fresh() };
        game.mark_jump();
        game
    }

    /// Creates a new game, and calls `Simulation::start`. Fails if that swaps the buffers.
    pub fn start(state: S, tick: &mut TickEvents<S::Events>) -> Result<Self> {
        let mut game = Self::without_start(state);
        // An error in encoding the state is ignored here. The caller stores the state next, and reports the
        // error with the path of its cause.
        let mut encoded = Vec::new();
        if encode(&game.state, &mut encoded).is_ok()
            && let Ok(Some(resets)) = resets_seen_by_readers(encoded)
        {
            S::Events::__visit_all(SetResets(&mut *game.events, resets.wrapping_add(1)));
        }
        tick.clear();
        tick.begin(&mut game.events);
        game.state.start(&mut game.events);
        tick.end(&mut game.events)?;
        Ok(game)
    }

    /// Swaps the buffers and runs the tick. The frame's inputs must have been sent already. Fails if the tick
    /// swapped the buffers too.
    #[inline]
    pub fn run_frame<W: Watcher<S::Events>>(
        &mut self,
        watcher: &mut W,
        before_tick: impl FnOnce(&mut W),
    ) -> Result {
        self.events.swap_buffers();
        watcher.begin(&mut self.events);
        before_tick(watcher);
        self.state.tick(&mut self.events);
        watcher.end(&mut self.events)
    }

    /// Runs a frame with the waiting inputs, and records it in `log`. The log gets the inputs before the tick
    /// starts, so it has them even if the tick never ends.
    #[inline]
    pub fn record_frame(
        &mut self,
        frame: u64,
        inputs: &mut Inputs<S::Events>,
        tick: &mut TickEvents<S::Events>,
        log: &mut impl FrameLog,
    ) {
        self.record_inputs(frame, inputs, tick, log);
        if let Err(error) = self.run_frame(tick, |_| {}) {
            return refuse(log, RecordKind::RefusedOutcome, frame, error);
        }
        match tick.blocks.record() {
            Ok(record) => log.put(RecordKind::Outcome, record),
            Err(error) => refuse(log, RecordKind::RefusedOutcome, frame, error),
        }
    }

    /// Moves the waiting inputs into the game's own registry, and records them in `log`.
    #[inline]
    pub fn record_inputs(
        &mut self,
        frame: u64,
        inputs: &mut Inputs<S::Events>,
        tick: &mut TickEvents<S::Events>,
        log: &mut impl FrameLog,
    ) {
        tick.clear();
        if let Some(waiting) = inputs.waiting() {
            tick.encode_inputs(waiting, &self.events);
        }
        inputs.hand_over(&mut self.events, |error| log.fail(frame, error));
        match tick.blocks.record() {
            Ok(record) => log.put(RecordKind::Inputs, record),
            Err(error) => refuse(log, RecordKind::Refused, frame, error),
        }
    }

    pub fn checksum(&self) -> core::result::Result<u64, RecordingError> {
        let checksum = Checksum::new().events(&*self.events).and_then(|sum| sum.value(&self.state));
        Ok(checksum.map_err(RecordingError::Store)?.finish())
    }

    /// Borrows the state and the registry together with `codec`, so that the game can be stored or compared.
    pub fn live<'a>(&'a self, codec: &'a FrameCodec<S::Events>) -> Live<'a, S> {
        Live { state: &self.state, events: &self.events, codec }
    }

    pub fn restore(&mut self, saved: Loaded<S>) {
        self.restore_with(saved, S::restore);
    }

    pub fn restore_with(&mut self, saved: Loaded<S>, restore: impl FnOnce(&mut S, S)) {
        saved.events.put_into(&mut self.events);
        self.jump = JumpId::fresh();
        self.mark_jump();
        restore(&mut self.state, *saved.state);
    }

    /// Makes each `EventReader` that is kept outside the game's state skip to the next new event. This does
    /// not affect a reader that has already read since the last start, load or seek, or one that has not read
    /// at all.
    pub fn mark_jump(&mut self) {
        S::Events::__visit_all(MarkJump(&mut *self.events, self.jump));
    }
}

impl<S: Simulation<Events: CloneRegistry> + Clone> Game<S> {
    /// Returns a copy of the game, which reuses the allocations of `spare` if one is given.
    #[inline]
    pub fn copy_into(&self, spare: Option<Box<Self>>) -> Box<Self> {
        let Some(mut spare) = spare else { return Box::new(self.clone()) };
        (*spare).clone_from(self);
        spare
    }
}

impl<S: Simulation<Events: CloneRegistry> + Clone> Clone for Game<S> {
    fn clone(&self) -> Self {
        let mut events = Box::<S::Events>::default();
        events.restore(&self.events);
        Self { state: self.state.clone(), events, jump: self.jump }
    }

    #[inline]
    fn clone_from(&mut self, source: &Self) {
        self.state.clone_from(&source.state);
        self.events.restore(&source.events);
        self.jump = source.jump;
    }
}

/// Handles a frame's inputs or events that could not be recorded. It gives `log` a record of this `kind` with
/// the error's text in their place, and then the error itself.
#[cold]
fn refuse(log: &mut impl FrameLog, kind: RecordKind, frame: u64, error: CodecError) {
    log.put(kind, &mut refusal(&error.to_string()));
    log.fail(frame, error);
}

/// Finds the `EventReader`s in an encoded state, and returns the highest number of queue resets that any of
/// them has seen. Returns `None` if none of them has passed an event or seen a reset.
///
/// A new game's state may hold readers that were used in an earlier game. Such a reader starts over only if
/// its queue counts more resets than the reader has seen, so the new queues must count more than this number.
fn resets_seen_by_readers(state: Vec<u8>) -> Result<Option<u32>> {
    let state = Document::of(state)?;
    // An `EventReader` is serialized as an enum variant whose name is `CURRENT_FORM`. Other values with such
    // a variant fail to decode below.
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
