//! Writes a whole game as bytes, reads it again, and compares two games.
//!
//! The bytes always start with the state, as the module `state` stores it. What follows depends on their use:
//!
//! ```text
//! contents of a checkpoint   state, registry as saved events
//! contents of a save         state, registry as saved events, waiting inputs as saved events (if any)
//! restore point              state, queues in postcard with no schema
//! ```
//!
//! *Contents* are uncompressed and have no header. `state::save_file` packs them for a save, or for a
//! checkpoint that goes to a file.

use core::ops::Range;

use super::simulation::Simulation;
use crate::catalog::{Description, QueueState};
use crate::dynamic::{self, Values};
use crate::encoding::encoder::Encoder;
use crate::encoding::error::{CodecError, Result};
use crate::encoding::limits::Limits;
use crate::frames::FrameCodec;
use crate::frames::blocks::EncodedBlock;
use crate::mismatch::Mismatch;
use crate::record::file::MAX_STATE_BYTES;
use crate::registry::Registry;
use crate::saving::save::form::Contents;
use crate::saving::save::registry::{DecodedQueues, Described};
use crate::saving::save::saveable::{open, seal};
use crate::schema::Schema;
use crate::state::save_file::{pack_save, unpack};
use crate::state::{
    self, Document, Novelty, Prober, RecordedState, Rules, check_read_back, decode, encode,
    encode_noting, encode_to_compare, encode_with_sorted_lists,
};

/// The factor by which the limits on a save or a checkpoint exceed the limits on one frame. A save holds
/// several frames' worth of events: the readable ones, the pending ones, the waiting inputs, and some
/// history.
const FRAMES_IN_A_SAVE: usize = 4;

/// A running game, borrowed in order to store or compare it.
pub struct Live<'a, S: Simulation> {
    pub state: &'a S,
    pub events: &'a S::Events,
    pub codec: &'a FrameCodec<S::Events>,
}

/// A game that was decoded from a save, a checkpoint or a restore point, and is ready to replace a running
/// game.
pub struct Loaded<S: Simulation> {
    pub state: Box<S>,
    pub events: DecodedQueues<S::Events>,
    /// The inputs that were waiting when a save was made, if there were any. Checkpoints and restore points
    /// have none.
    pub inputs: Option<DecodedQueues<S::Events>>,
}

impl<S: Simulation> Loaded<S> {
    /// Decodes a save, or a checkpoint from a file. Also returns the number of the game's next frame, which a
    /// save of format 1 does not have.
    pub fn read(codec: &FrameCodec<S::Events>, save: &[u8]) -> Result<(Self, Option<u64>)> {
        let save = unpack(save)?;
        Ok((StoredGame::read(codec, &save.contents)?.loaded, save.frame))
    }
}

/// A game that was decoded from a save, a checkpoint or a restore point, together with the original bytes of
/// its state. A comparison needs those to tell which fields the build that wrote them had.
pub struct StoredGame<'a, S: Simulation> {
    pub loaded: Loaded<S>,
    /// The state as it was stored, possibly by another build.
    pub original: Document<'a>,
    /// The offsets in `original` of the values that were dropped because `REMOVED_FIELDS` lists their fields.
    dropped: Vec<u32>,
}

/// Which of a queue's events are compared.
#[derive(Clone, Copy)]
pub enum ComparedEvents {
    Pending,
    Readable,
}

impl ComparedEvents {
    /// Returns the positions of these events in a queue.
    fn range(self, &QueueState { held, pending, frame_len, .. }: &QueueState) -> Range<usize> {
        match self {
            Self::Pending => held..held + pending,
            Self::Readable => held.saturating_sub(frame_len)..held,
        }
    }
}

impl<S: Simulation> Live<'_, S> {
    /// Replaces `bytes` with the uncompressed contents of a checkpoint: the state, and then the registry. The
    /// state's variants and sets of fields are reported to `novelty`.
    pub fn store(&self, bytes: &mut Vec<u8>, novelty: Option<&mut Novelty>) -> Result {
        bytes.clear();
        encode_noting(self.state, bytes, novelty)?;
        append_registry(self.codec, self.events, bytes)
    }

    /// Returns a save of this game with the waiting `inputs`, where `frame` is the next frame to run. The
    /// encoded state is decoded again as a check, so that a save that would not load is an error here.
    pub fn save(&self, frame: u64, inputs: Option<&S::Events>) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        self.store(&mut bytes, None)?;
        if let Some(inputs) = inputs {
            append_registry(self.codec, inputs, &mut bytes)?;
        }
        self.check(&bytes)?;
        Ok(pack_save(frame, &bytes))
    }

    /// Returns the first difference between this game and `actual`, in the state or in the readable or
    /// pending events. `frame` is the next frame to run.
    pub fn first_difference(&self, frame: u64, actual: &Self) -> Result<Option<Mismatch>> {
        let states = [encode_to_compare(self.state)?, encode_to_compare(actual.state)?];
        if let Some(mismatch) = compare_states(frame, states, None)? {
            return Ok(Some(mismatch));
        }
        // The readable events belong to the frame that ran last, so a difference in them is reported for that
        // frame.
        let parts =
            [(frame.saturating_sub(1), ComparedEvents::Readable), (frame, ComparedEvents::Pending)];
        let sides = [self.events, actual.events];
        for (frame, part) in parts {
            for index in 0..self.codec.table.len() {
                if let Some(mismatch) = compare_events(frame, sides, self.codec, (index, part))? {
                    return Ok(Some(mismatch));
                }
            }
        }
        Ok(None)
    }

    /// Checks that the state at the start of `stored`, which was just encoded from this game, decodes to the
    /// same state. Returns the memory that the decoded state takes, as a fraction of the limit.
    pub fn check(&self, mut stored: &[u8]) -> Result<f64> {
        let rules = load_rules::<S>(self.codec);
        let memory = check_read_back(self.state, Document::take(&mut stored)?.root(), rules)?;
        Ok(memory as f64 / rules.memory as f64)
    }

    /// Returns the bytes of a restore point: the state as a checkpoint stores it, and then the queues in
    /// postcard, with no schema.
    pub fn restore_point(&self) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        encode(self.state, &mut bytes)?;
        let queues = described(self.codec).queues(self.events).map_err(CodecError::about_a_save)?;
        postcard::to_extend(&queues, bytes).map_err(CodecError::postcard)
    }
}

impl<'a, S: Simulation> StoredGame<'a, S> {
    /// Decodes the uncompressed contents of a save or a checkpoint. It fails if this build would lose a part
    /// of the state that `REMOVED_FIELDS` does not list.
    pub fn read(codec: &FrameCodec<S::Events>, mut bytes: &'a [u8]) -> Result<Self> {
        let original = Document::take(&mut bytes)?;
        let (events, inputs) = take_events_and_inputs(codec, bytes)?;
        let (state, dropped) = state::load(original.root(), load_rules::<S>(codec))?;
        Ok(Self { loaded: Loaded { state, events, inputs }, original, dropped })
    }

    /// Decodes a restore point. This build wrote it, so the state is not checked for fields that would be
    /// lost.
    pub fn read_restore_point(codec: &FrameCodec<S::Events>, mut bytes: &'a [u8]) -> Result<Self> {
        let original = Document::take(&mut bytes)?;
        let queues: Vec<_> = postcard::from_bytes(bytes).map_err(CodecError::postcard)?;
        let events = described(codec).decode_queues(&queues, None)?;
        let state = decode(original.root(), load_rules::<S>(codec).memory)
            .map_err(CodecError::on_reading_back)?;
        Ok(Self { loaded: Loaded { state, events, inputs: None }, original, dropped: Vec::new() })
    }

    /// Returns the first difference between this stored game and the running game `actual`.
    ///
    /// `stored` must start with the encoded state of `actual`. Only the fields that both builds have are
    /// compared. Of the events, only those of the types whose indexes are in `types` are compared, and
    /// `parts` says whether that means the pending ones, the readable ones or both.
    pub fn first_difference(
        self,
        frame: u64,
        (actual, stored): (&Live<'_, S>, &[u8]),
        types: impl Iterator<Item = usize>,
        parts: &[ComparedEvents],
    ) -> Result<Option<Mismatch>> {
        let state = self.original.root();
        // No encoded value is a prefix of another, so if `stored` starts with the original state's bytes, the
        // two states are the same.
        if !stored.starts_with(state.bytes()) {
            let (left, sorted_lists) = encode_with_sorted_lists(&*self.loaded.state)?;
            // This encoding marks each sorted list with a byte, which can affect how the collections around
            // it are sorted. So the actual state needs it too, or equal states could differ in order.
            let (right, _) = encode_with_sorted_lists(actual.state)?;
            let original = RecordedState {
                state,
                dropped: &self.dropped,
                prober: Prober::new::<S>(load_rules::<S>(actual.codec).memory),
                sorted_lists,
            };
            if let Some(mismatch) = compare_states(frame, [left, right], Some(original))? {
                return Ok(Some(mismatch));
            }
        }
        let mut events = Box::<S::Events>::default();
        self.loaded.events.put_into(&mut events);
        let sides = [&*events, actual.events];
        for index in types {
            for &part in parts {
                if let Some(mismatch) = compare_events(frame, sides, actual.codec, (index, part))? {
                    return Ok(Some(mismatch));
                }
            }
        }
        Ok(None)
    }
}

/// Appends the registry `events` to `bytes` in the format of the module `save`, which includes the events'
/// schema.
fn append_registry<R: Registry>(codec: &FrameCodec<R>, events: &R, bytes: &mut Vec<u8>) -> Result {
    let described = described(codec);
    append_saved_events(described.contents(events), described.limits, bytes)
}

fn append_saved_events(
    contents: Result<(Contents, Schema)>,
    limits: Limits,
    bytes: &mut Vec<u8>,
) -> Result {
    // There is no need to check that this schema's JSON parses again. It is a part of the game's whole
    // schema, which the runner checked when it was created.
    let sealed =
        contents.and_then(|(contents, schema)| seal(contents, schema.to_compact_json(), limits));
    encode(&sealed.map_err(CodecError::about_a_save)?, bytes)
}

/// Decodes all that follows the state in a save or a checkpoint: the registry, and the waiting inputs if there
/// are any.
fn take_events_and_inputs<R: Registry>(
    codec: &FrameCodec<R>,
    mut bytes: &[u8],
) -> Result<(DecodedQueues<R>, Option<DecodedQueues<R>>)> {
    let events = take_registry(codec, &mut bytes)?;
    let inputs = if bytes.is_empty() { None } else { Some(take_registry(codec, &mut bytes)?) };
    check_nothing_left(bytes)?;
    Ok((events, inputs))
}

fn check_nothing_left(bytes: &[u8]) -> Result {
    match bytes.len() {
        0 => Ok(()),
        len => Err(CodecError::invalid(format_args!("{len} bytes are left over"))),
    }
}

/// Decodes the registry that `append_registry` wrote at the start of `bytes`, and advances `bytes` past it.
fn take_registry<R: Registry>(
    codec: &FrameCodec<R>,
    bytes: &mut &[u8],
) -> Result<DecodedQueues<R>> {
    let described = described(codec);
    let (contents, written) = take_saved_events(bytes, described.limits)?;
    described.decode(&contents, &written).map_err(CodecError::about_a_save)
}

fn take_saved_events(bytes: &mut &[u8], limits: Limits) -> Result<(Contents, Schema)> {
    let saved_events = decode(Document::take(bytes)?.root(), limits.memory)?;
    open(saved_events, limits).map_err(CodecError::about_a_save)
}

/// Returns the first difference between two registries, in the pending or the readable events of the type at
/// `index` in the codec's table.
fn compare_events<R: Registry>(
    frame: u64,
    sides: [&R; 2],
    codec: &FrameCodec<R>,
    (index, part): (usize, ComparedEvents),
) -> Result<Option<Mismatch>> {
    let event = codec.table[index];
    let Description { layout, lines, schema, .. } = &codec.description;
    let limits = widened(codec.limits);
    let encode_side = |events: &R| -> Result<(usize, Vec<u8>)> {
        let compared = part.range(&event.state(events));
        let mut encoder = Encoder::for_comparison(Vec::new(), limits);
        event.encode_part(events, compared.clone(), layout, lines[index], &mut encoder)?;
        Ok((compared.len(), encoder.output))
    };
    let sides = [encode_side(sides[0])?, encode_side(sides[1])?];
    compare_encoded_events(frame, &sides, (index, event.listing().name), schema, limits)
}

/// Returns the first difference between two lists of events, each given as a count and a payload. Their type
/// has this `index` in `schema`, and this `name`.
fn compare_encoded_events(
    frame: u64,
    sides: &[(usize, Vec<u8>); 2],
    (index, name): (usize, &'static str),
    schema: &Schema,
    limits: Limits,
) -> Result<Option<Mismatch>> {
    let values = sides.each_ref().map(|&(count, ref payload)| {
        Values::of(EncodedBlock { index, count, payload }, schema, limits)
    });
    dynamic::first_difference(frame, name, values)
}

fn compare_states(
    frame: u64,
    [recorded, actual]: [Vec<u8>; 2],
    original: Option<RecordedState<'_>>,
) -> Result<Option<Mismatch>> {
    if recorded == actual {
        return Ok(None);
    }
    let sides = [Document::of(recorded)?, Document::of(actual)?];
    Ok(state::first_difference(frame, sides.each_ref().map(Document::root), original))
}

pub fn load_rules<S: Simulation>(codec: &FrameCodec<S::Events>) -> Rules {
    let memory = codec.limits.memory.saturating_mul(FRAMES_IN_A_SAVE);
    Rules { removed_fields: S::REMOVED_FIELDS, memory }
}

/// Returns what is needed to write or read the registry in a save, a checkpoint or a restore point, with
/// limits that are wider than those on one frame.
fn described<R: Registry>(codec: &FrameCodec<R>) -> Described<'_, R> {
    Described {
        description: &codec.description,
        table: &codec.table,
        limits: widened(codec.limits),
    }
}

/// Returns the limits on a whole registry, given those on one `frame`.
fn widened(frame: Limits) -> Limits {
    let usual = Limits::FOR_RECORDINGS;
    // A queue's history holds the events of any number of frames, so a low limit on one frame must not
    // restrict it. Each limit is therefore raised to at least its default before it is multiplied.
    let widened = |own: usize, usual: usize| own.max(usual).saturating_mul(FRAMES_IN_A_SAVE);
    Limits {
        bytes: MAX_STATE_BYTES,
        elements: widened(frame.elements, usual.elements),
        memory: widened(frame.memory, usual.memory),
        depth: frame.depth,
    }
}
