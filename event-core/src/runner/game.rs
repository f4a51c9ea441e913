//! A state with its registry: how the two start, are stored, and are compared.

use core::iter;

use super::simulation::Simulation;
use super::state::{Node, Original, decode, encode, encode_to_compare, first_difference, reads};
use super::tick_events::TickEvents;
use crate::catalog::{Description, QueueState};
use crate::encoding::encoder::Encoder;
use crate::encoding::error::{CodecError, Result, Step};
use crate::encoding::limits::Limits;
use crate::packet::FrameCodec;
use crate::packet::blocks::Block;
use crate::queue::JumpId;
use crate::record::Mismatch;
use crate::record::value::{self, Values};
use crate::registry::routing::event_of::buffer_mut;
use crate::registry::routing::layout::RegistryLayout;
use crate::registry::routing::walk::VisitAll;
use crate::registry::{EventOf, Registry};
use crate::saving::save::registry::Described;
use crate::saving::save::saveable::{open, seal};

pub struct Game<S: Simulation> {
    pub state: S,
    /// Rings are inline, so a registry can be too large to move around the stack.
    pub events: Box<S::Events>,
    jump: JumpId,
}

/// A save or a checkpoint, as this build reads it.
pub struct Stored<'a, S: Simulation> {
    pub game: Game<S>,
    /// Those that waited. A checkpoint has none.
    pub inputs: Option<Box<S::Events>>,
    /// The state as it was written.
    original: Node<'a>,
}

/// The events of a queue that are compared.
#[derive(Clone, Copy)]
pub enum Part {
    Pending,
    Readable,
}

impl<S: Simulation> Game<S> {
    fn new(state: S, events: Box<S::Events>) -> Self {
        let mut game = Self { state, events, jump: JumpId::fresh() };
        game.mark_jump();
        game
    }

    /// A game that is under way, with no events.
    pub fn without_start(state: S) -> Self {
        Self::new(state, Box::default())
    }

    pub fn start(state: S, tick: &mut TickEvents<S::Events>) -> Result<Self> {
        let mut game = Self::without_start(state);
        tick.clear();
        tick.begin(&mut game.events);
        game.state.start(&mut game.events);
        tick.end(&mut game.events).map(|()| game)
    }

    pub fn restore(&mut self, saved: Self) {
        (self.events, self.jump) = (saved.events, saved.jump);
        self.state.restore(saved.state);
    }

    /// Has the readers outside the state go on from here, if they have not read since the last jump.
    pub fn mark_jump(&mut self) {
        S::Events::__visit_all(MarkJump(&mut *self.events, self.jump));
    }

    /// Replaces `bytes` with the contents of a checkpoint, or with `inputs` those of a save.
    pub fn store(
        &self,
        codec: &FrameCodec<S::Events>,
        inputs: Option<&S::Events>,
        bytes: &mut Vec<u8>,
    ) -> Result {
        bytes.clear();
        encode(&self.state, bytes)?;
        [&*self.events]
            .into_iter()
            .chain(inputs)
            .try_for_each(|events| encode(&seal(described(codec).contents(events))?, bytes))
    }

    /// The state as a checkpoint has it, and then the queues in postcard, with no schema.
    pub fn snapshot(&self, codec: &FrameCodec<S::Events>) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        encode(&self.state, &mut bytes)?;
        postcard::to_extend(&described(codec).queues(&self.events)?, bytes)
            .map_err(CodecError::postcard)
    }

    /// As `store`, if it reads back as it is. A collection may come back in another order.
    pub fn store_checked(
        &self,
        codec: &FrameCodec<S::Events>,
        inputs: Option<&S::Events>,
        bytes: &mut Vec<u8>,
    ) -> Result {
        self.store(codec, inputs, bytes)?;
        let state =
            decode(Node::take(&mut bytes.as_slice())?).map_err(CodecError::on_reading_back)?;
        match compare_states(0, [&state, &self.state], None)?.filter(|it| !it.is_reordered) {
            None => Ok(()),
            Some(Mismatch { path, recorded, actual, .. }) => {
                let message = format!("it is {actual}, but would read back as {recorded}");
                Err(CodecError::unsupported(message).within(Step::Event(&path)))
            }
        }
    }
}

impl<'a, S: Simulation> Stored<'a, S> {
    pub fn read(codec: &FrameCodec<S::Events>, mut bytes: &'a [u8]) -> Result<Self> {
        let original = Node::take(&mut bytes)?;
        let registry = |bytes: &mut &[u8]| {
            open(decode(Node::take(bytes)?)?, |contents, written| {
                described(codec).registry(contents, written).map(Box::new)
            })
        };
        let events = registry(&mut bytes)?;
        let inputs = (!bytes.is_empty()).then(|| registry(&mut bytes)).transpose()?;
        if !bytes.is_empty() {
            return Err(CodecError::invalid(format_args!("{} bytes are left over", bytes.len())));
        }
        Ok(Self { game: Game::new(decode(original)?, events), inputs, original })
    }

    pub fn read_snapshot(codec: &FrameCodec<S::Events>, mut bytes: &'a [u8]) -> Result<Self> {
        let original = Node::take(&mut bytes)?;
        let queues: Vec<_> = postcard::from_bytes(bytes).map_err(CodecError::postcard)?;
        let events = Box::new(described(codec).load(&queues, None)?);
        let state = decode(original).map_err(CodecError::on_reading_back)?;
        Ok(Self { game: Game::new(state, events), inputs: None, original })
    }

    /// Where `actual`, which comes with its stored form, parts from this game, in the fields that both
    /// builds have and in these types of event.
    pub fn first_difference(
        &self,
        frame: u64,
        (actual, mut stored): (&Game<S>, &[u8]),
        codec: &FrameCodec<S::Events>,
        types: impl Iterator<Item = usize>,
        parts: &[Part],
    ) -> Result<Option<Mismatch>> {
        let in_state = if Node::take(&mut stored)? == self.original {
            Ok(None)
        } else {
            let original = Original { state: self.original, reads: reads::<S> };
            compare_states(frame, [&self.game.state, &actual.state], Some(original))
        };
        let in_events =
            types.flat_map(|index| parts.iter().map(move |&part| (index, part))).map(|compared| {
                compare_events(frame, [&*self.game.events, &*actual.events], codec, compared)
            });
        iter::once(in_state).chain(in_events).find_map(Result::transpose).transpose()
    }
}

fn compare_events<R: Registry>(
    frame: u64,
    sides: [&R; 2],
    codec: &FrameCodec<R>,
    (index, part): (usize, Part),
) -> Result<Option<Mismatch>> {
    let (event, Description { layout, lines, .. }) = (codec.table[index], &codec.description);
    let [left, right] = sides.map(|events| {
        let QueueState { held, pending, frame_len, .. } = event.state(events);
        let compared = match part {
            Part::Pending => held..held + pending,
            Part::Readable => held.saturating_sub(frame_len)..held,
        };
        let mut encoder = Encoder::new(Vec::new(), Limits::default());
        (event.encode_part(events, compared.clone(), layout, lines[index], &mut encoder))
            .map(|()| (compared.len(), encoder.output))
    });
    let sides = [left?, right?];
    let values = sides.each_ref().map(|&(count, ref payload)| {
        Values::of(Block { index, count, payload }, codec.schema(), Limits::default())
    });
    value::first_difference(frame, event.listing().name, values)
}

fn compare_states<S: Simulation>(
    frame: u64,
    sides: [&S; 2],
    original: Option<Original<'_>>,
) -> Result<Option<Mismatch>> {
    let mut bytes = [Vec::new(), Vec::new()];
    sides
        .into_iter()
        .zip(&mut bytes)
        .try_for_each(|(state, bytes)| encode_to_compare(state, bytes))?;
    if bytes[0] == bytes[1] {
        return Ok(None);
    }
    let [left, right] = bytes.each_ref().map(|bytes| Node::take(&mut bytes.as_slice()));
    Ok(first_difference(frame, [left?, right?], original))
}

fn described<R: Registry>(codec: &FrameCodec<R>) -> Described<'_, R> {
    Described { description: &codec.description, table: &codec.table }
}

struct MarkJump<'a, R>(&'a mut R, JumpId);

impl<R: Registry> VisitAll<R> for MarkJump<'_, R> {
    fn visit<E: EventOf<R>>(&mut self) {
        buffer_mut::<R, E>(self.0).mark_jump(self.1);
    }
}
