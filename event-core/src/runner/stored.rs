//! A game as the contents of a save or a checkpoint: how it is written, read and compared.

use core::iter;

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
use crate::saving::save::registry::{DecodedQueues, Described};
use crate::saving::save::saveable::{open, seal};
use crate::state::save_file::{pack_save, unpack};
use crate::state::{
    self, Document, Novelty, Prober, RecordedState, Rules, check_read_back, decode, encode,
    encode_noting, encode_to_compare,
};

/// A save holds the readable and the pending events, the inputs that wait, and some history. So it may take
/// this many times the limits on one frame.
const FRAMES_IN_A_SAVE: usize = 4;

/// A game that is to be stored or compared.
pub struct Live<'a, S: Simulation> {
    pub state: &'a S,
    pub events: &'a S::Events,
    pub codec: &'a FrameCodec<S::Events>,
}

/// A game that was read, and is ready to take the place of another.
pub struct Loaded<S: Simulation> {
    pub state: Box<S>,
    pub events: DecodedQueues<S::Events>,
    /// Those that waited, if any did. A checkpoint has none.
    pub inputs: Option<DecodedQueues<S::Events>>,
}

impl<S: Simulation> Loaded<S> {
    /// Reads a save or a file's checkpoint. Also returns the number of its next frame, if it has one.
    pub fn read(codec: &FrameCodec<S::Events>, save: &[u8]) -> Result<(Self, Option<u64>)> {
        let save = unpack(save)?;
        Ok((StoredGame::read(codec, &save.contents)?.loaded, save.frame))
    }
}

/// A save or a checkpoint, as this build reads it.
pub struct StoredGame<'a, S: Simulation> {
    pub loaded: Loaded<S>,
    /// The state as it was written, and the offsets of the removed fields in that.
    original: Document<'a>,
    dropped: Vec<u32>,
}

/// The events of a queue that are compared.
#[derive(Clone, Copy)]
pub enum ComparedEvents {
    Pending,
    Readable,
}

impl<S: Simulation> Live<'_, S> {
    /// Replaces `bytes` with the contents of a checkpoint.
    pub fn store(&self, bytes: &mut Vec<u8>, novelty: Option<&mut Novelty>) -> Result {
        bytes.clear();
        encode_noting(self.state, bytes, novelty)?;
        self.append_registry(self.events, bytes)
    }

    /// A save of the game before `frame`, with the inputs that wait. It is known to load.
    pub fn save(&self, frame: u64, inputs: Option<&S::Events>) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        self.store(&mut bytes, None)?;
        inputs.map_or(Ok(()), |inputs| self.append_registry(inputs, &mut bytes))?;
        self.check(&bytes).map(|_| pack_save(frame, &bytes))
    }

    /// Where `actual` parts from this game, in its state or in its readable or pending events.
    pub fn first_difference(&self, frame: u64, actual: &Self) -> Result<Option<Mismatch>> {
        let in_state = compare_states(frame, [self.state, actual.state], None);
        // The readable events are those of the frame before.
        let parts =
            [(frame.saturating_sub(1), ComparedEvents::Readable), (frame, ComparedEvents::Pending)];
        let (sides, types) = ([self.events, actual.events], 0..self.codec.table.len());
        let in_events = parts.into_iter().flat_map(|(frame, part)| {
            types.clone().map(move |index| compare_events(frame, sides, self.codec, (index, part)))
        });
        iter::once(in_state).chain(in_events).find_map(Result::transpose).transpose()
    }

    /// Reads back the state that `stored` starts with. Returns what part of its limit on memory it takes.
    pub fn check(&self, mut stored: &[u8]) -> Result<f64> {
        let rules = load_rules::<S>(self.codec);
        let memory = check_read_back(self.state, Document::take(&mut stored)?.root(), rules)?;
        Ok(memory as f64 / rules.memory as f64)
    }

    /// The state as a checkpoint has it, and then the queues in postcard, with no schema.
    pub fn restore_point(&self) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        encode(self.state, &mut bytes)?;
        let queues = described(self.codec).queues(self.events).map_err(CodecError::about_a_save)?;
        postcard::to_extend(&queues, bytes).map_err(CodecError::postcard)
    }

    fn append_registry(&self, events: &S::Events, bytes: &mut Vec<u8>) -> Result {
        let described = described(self.codec);
        // This is a part of the game's whole schema, which a runner has checked once, when it was made.
        let sealed = (described.contents(events)).and_then(|(contents, schema)| {
            seal(contents, schema.to_compact_json(), described.limits)
        });
        encode(&sealed.map_err(CodecError::about_a_save)?, bytes)
    }
}

impl<'a, S: Simulation> StoredGame<'a, S> {
    pub fn read(codec: &FrameCodec<S::Events>, mut bytes: &'a [u8]) -> Result<Self> {
        let original = Document::take(&mut bytes)?;
        let events = take_registry(codec, &mut bytes)?;
        let inputs = (!bytes.is_empty()).then(|| take_registry(codec, &mut bytes)).transpose()?;
        if !bytes.is_empty() {
            return Err(CodecError::invalid(format_args!("{} bytes are left over", bytes.len())));
        }
        let (state, dropped) = state::load(original.root(), load_rules::<S>(codec))?;
        Ok(Self { loaded: Loaded { state, events, inputs }, original, dropped })
    }

    pub fn read_restore_point(codec: &FrameCodec<S::Events>, mut bytes: &'a [u8]) -> Result<Self> {
        let original = Document::take(&mut bytes)?;
        let queues: Vec<_> = postcard::from_bytes(bytes).map_err(CodecError::postcard)?;
        let events = described(codec).decode_queues(&queues, None)?;
        let state = decode(original.root(), load_rules::<S>(codec).memory)
            .map_err(CodecError::on_reading_back)?;
        Ok(Self { loaded: Loaded { state, events, inputs: None }, original, dropped: Vec::new() })
    }

    /// Where `actual`, which comes with its stored form, parts from this game, in the fields that both
    /// builds have and in these types of event.
    pub fn first_difference(
        self,
        frame: u64,
        (actual, stored): (&Live<'_, S>, &[u8]),
        types: impl Iterator<Item = usize>,
        parts: &[ComparedEvents],
    ) -> Result<Option<Mismatch>> {
        let prober = Prober::new::<S>(load_rules::<S>(actual.codec).memory);
        let original =
            RecordedState { state: self.original.root(), dropped: &self.dropped, prober };
        // No value is the start of a longer one, so this says that the two states have the same bytes.
        let in_state = if stored.starts_with(original.state.bytes()) {
            Ok(None)
        } else {
            compare_states(frame, [&*self.loaded.state, actual.state], Some(original))
        };
        let mut events = Box::<S::Events>::default();
        self.loaded.events.put_into(&mut events);
        let in_events = (types.flat_map(|index| parts.iter().map(move |&part| (index, part)))).map(
            |compared| compare_events(frame, [&*events, actual.events], actual.codec, compared),
        );
        iter::once(in_state).chain(in_events).find_map(Result::transpose).transpose()
    }
}

fn take_registry<R: Registry>(
    codec: &FrameCodec<R>,
    bytes: &mut &[u8],
) -> Result<DecodedQueues<R>> {
    let described = described(codec);
    let save = decode(Document::take(bytes)?.root(), described.limits.memory)?;
    (open(save, described.limits))
        .and_then(|(contents, written)| described.decode(&contents, &written))
        .map_err(CodecError::about_a_save)
}

fn compare_events<R: Registry>(
    frame: u64,
    sides: [&R; 2],
    codec: &FrameCodec<R>,
    (index, part): (usize, ComparedEvents),
) -> Result<Option<Mismatch>> {
    let (event, Description { layout, lines, .. }) = (codec.table[index], &codec.description);
    let limits = described(codec).limits;
    let [left, right] = sides.map(|events| {
        let QueueState { held, pending, frame_len, .. } = event.state(events);
        let compared = match part {
            ComparedEvents::Pending => held..held + pending,
            ComparedEvents::Readable => held.saturating_sub(frame_len)..held,
        };
        let mut encoder = Encoder::for_comparison(Vec::new(), limits);
        (event.encode_part(events, compared.clone(), layout, lines[index], &mut encoder))
            .map(|()| (compared.len(), encoder.output))
    });
    let sides = [left?, right?];
    let values = sides.each_ref().map(|&(count, ref payload)| {
        Values::of(EncodedBlock { index, count, payload }, codec.schema(), limits)
    });
    dynamic::first_difference(frame, event.listing().name, values)
}

fn compare_states<S: Simulation>(
    frame: u64,
    [recorded, actual]: [&S; 2],
    original: Option<RecordedState<'_>>,
) -> Result<Option<Mismatch>> {
    let (recorded, actual) = (encode_to_compare(recorded)?, encode_to_compare(actual)?);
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

fn described<R: Registry>(codec: &FrameCodec<R>) -> Described<'_, R> {
    let (frame, usual) = (codec.limits, Limits::FOR_RECORDINGS);
    // A history holds the events of any number of frames, so a low limit on one frame cannot bound it.
    let widened = |own: usize, usual: usize| own.max(usual).saturating_mul(FRAMES_IN_A_SAVE);
    let limits = Limits {
        bytes: MAX_STATE_BYTES,
        elements: widened(frame.elements, usual.elements),
        memory: widened(frame.memory, usual.memory),
        depth: frame.depth,
    };
    Described { description: &codec.description, table: &codec.table, limits }
}
