//! Generates the bytes of an input from its shape. Each part of the value comes from a *source*: a random
//! range, an example from the schema, or a value that was read from the game's state or events.

use std::collections::{BTreeMap, BTreeSet};

use event_core::tools::Shape;
use fastrand::Rng;
use foldhash::HashMap;

use super::job::Knowledge;
use super::ranges::{RANGES, Range, beside};
use super::statistics::Choice;
use crate::dice::{below, weighted};
use crate::error::{PlaytestError, PlaytestResult};
use crate::play::EncodedInput;
use crate::reading::{GameReading, GameValue, Labels, PathLabel, PathSummary, Sort};
use crate::shapes::{Number, PartToken, Shapes, Site, put};

/// Once a generated value nests deeper than this, it is finished as quickly as possible, with empty lists,
/// `None`s and the least nested variants.
const MAX_DEPTH: u32 = 8;
/// Once a generated value has more bytes than this, it is finished as quickly as possible, as for
/// `MAX_DEPTH`.
const MAX_BYTES: usize = 1024;
/// The keys in `Choice::Source` for the two ways to use a value from the game: copying it exactly, and
/// changing its numbers a little.
const EXACT_OR_BESIDE: [u64; 2] = [10, 11];
/// The initial weights for copying a value from the game, indexed by the result of `likeness`. All paths
/// with the same likeness share that one weight.
const WEIGHTS_OF_LIKENESS: [f32; 4] = [16.0, 8.0, 4.0, 3.0];

/// An integer above this is *wide*. Few amounts in a game are, but an id that packs an index and a generation
/// always is. Such an id, as hecs's `Entity`, is serialized as a bare `u64`, with no name to match it by.
const WIDE: i128 = u32::MAX as i128;
/// Scales the weights of the random ranges for a field that accepts only wide integers. A random one is hardly
/// ever an id that exists.
const CHANCE_OF_RANDOM_ID: f32 = 0.05;

/// What the generator of inputs needs to know from the schema.
pub struct InputSchema {
    /// The indices in `Shapes::kinds` of the kinds whose events are marked `input`.
    pub kinds: Vec<usize>,
    pub labels: Labels,
    /// For each site (a field of an event), encoded values that its type is known to accept.
    examples: Vec<Vec<Vec<u8>>>,
}

/// Where the value for one field of an input comes from.
#[derive(Clone, Copy)]
enum ValueSource {
    /// The value is generated at random.
    Range(Range),
    /// The value is one of the schema's examples.
    Example,
    /// The value is copied from the game, from the path with this index in `GameReading::paths`.
    Path(usize),
}

/// Generates a player's inputs. It holds the random number generator, and a cache of the sources of values.
#[derive(Default)]
pub struct Draws {
    pub rng: Rng,
    /// The choices that were made in generating the latest input, to be scored once its effect is known.
    pub choices: Vec<Choice>,
    /// A cache of the result of `weigh` for each site: its sources, each with its key in the statistics and
    /// its cumulative weight.
    sources: HashMap<usize, Vec<(ValueSource, u64, f32)>>,
    /// How many paths the reading had when `sources` was filled. The cache is cleared when that number
    /// changes.
    paths: usize,
}

/// Builds the bytes of one input.
struct Maker<'a> {
    shapes: &'a Shapes,
    known: &'a Knowledge,
    reading: &'a GameReading<'a>,
    draws: &'a mut Draws,
    bytes: Vec<u8>,
}

impl InputSchema {
    pub fn of(shapes: &Shapes) -> PlaytestResult<Self> {
        let mut own = BTreeMap::<usize, BTreeSet<_>>::new();
        for (index, event) in shapes.types.iter().enumerate().filter(|(_, event)| event.is_input) {
            event.examples.first().ok_or(PlaytestError::NoValue { name: event.name })?;
            for example in &event.examples {
                for part in shapes.parts(index, example) {
                    own.entry(part.site).or_default().insert(example[part.bytes].to_vec());
                }
            }
        }
        // A site may have no example of its own, for instance inside a variant that no example uses. It
        // then borrows the examples of another site with the same type.
        let examples_of = |(place, site): (usize, &Site)| {
            let is_alike = |it: &Site| it.type_name == site.type_name && it.shape == site.shape;
            let twin = || own.iter().find(|it| is_alike(&shapes.sites[*it.0])).map(|it| it.1);
            own.get(&place).or_else(twin).into_iter().flatten().cloned().collect()
        };
        let examples = shapes.sites.iter().enumerate().map(examples_of).collect();
        let is_input = |&kind: &usize| shapes.types[shapes.kinds[kind].index].is_input;
        let kinds = Vec::from_iter((0..shapes.kinds.len()).filter(is_input));
        kinds.first().ok_or(PlaytestError::NoInputs)?;
        Ok(Self { kinds, labels: Labels::of(shapes), examples })
    }
}

impl Draws {
    /// Generates a random input of the given kind, which may reuse values from `reading`.
    pub fn input(
        &mut self,
        kind: usize,
        known: &Knowledge,
        reading: &GameReading<'_>,
    ) -> EncodedInput {
        if std::mem::replace(&mut self.paths, reading.paths.len()) != reading.paths.len() {
            self.sources.clear();
        }
        self.choices.clear();
        let shapes = &known.engine.shapes;
        let kind = &known.engine.shapes.kinds[kind];
        let mut maker =
            Maker { shapes, known, reading, draws: self, bytes: Vec::with_capacity(32) };
        maker.value(shapes.roots[kind.index], 0, &kind.variants);
        EncodedInput::new(kind.index, &maker.bytes)
    }
}

impl Maker<'_> {
    /// Appends a random value for the site (an input or a field of it) with the index `place`. `variants`
    /// lists the enums whose variant is fixed by the input's kind, as pairs of the enum's site and the
    /// variant's index.
    fn value(&mut self, place: usize, depth: u32, variants: &[(usize, usize)]) {
        let site @ Site { inside, .. } = &self.shapes.sites[place];
        let fixed = variants.iter().find(|(chooser, _)| site.extent.contains(chooser));
        let examples = &self.known.inputs.examples[place];
        let range = match fixed.is_none().then(|| self.source(place)) {
            Some(ValueSource::Range(range)) => range,
            Some(ValueSource::Path(at)) if self.take_from(&self.reading.paths[at], place) => return,
            Some(ValueSource::Path(_)) | None => Range::Tiny,
            Some(ValueSource::Example) => {
                return self.bytes.extend(&examples[below(&mut self.draws.rng, examples.len())]);
            }
        };
        let rng = &mut self.draws.rng;
        let bytes = &mut self.bytes;
        let must_end = depth > MAX_DEPTH || bytes.len() > MAX_BYTES;
        let heights = inside.iter().map(|&inner| self.shapes.sites[inner].height);
        let (inside, times) = match site.shape {
            Shape::Bool => return put(rng.bool(), bytes),
            Shape::Char => return put(range.letter(rng), bytes),
            Shape::String => return put(String::from_iter(range.some(rng, Range::letter)), bytes),
            Shape::Bytes => return put(range.some(rng, |_, rng| rng.u8(..)), bytes),
            Shape::Unit | Shape::Struct(_) | Shape::Tuple(_) => (&inside[..], 1),
            Shape::Option(_) | Shape::Seq(_) | Shape::Map(_) => {
                let len = match site.shape {
                    _ if must_end || heights.max() == Some(u32::MAX) => 0,
                    Shape::Option(_) => usize::from(rng.u8(..4) > 0),
                    _ => range.len(rng),
                };
                put(len, bytes);
                (&inside[..], len)
            }
            Shape::Enum(_) => {
                let highest = heights.clone().min().filter(|_| must_end).unwrap_or(u32::MAX - 1);
                let draw = || weighted(rng, heights.map(|height| f32::from(height <= highest)));
                // If no variant can be generated, leave the bytes incomplete. The input's type will then
                // refuse them.
                let Some(nth) = fixed.map(|it| it.1).or_else(draw) else { return };
                put(nth, bytes);
                (&inside[nth..=nth], 1)
            }
            _ => return site.put_number(range.number(site, rng), bytes),
        };
        for &inner in std::iter::repeat_n(inside, times).flatten() {
            // A site with a lower index is a recursive use of a type. The kind fixes variants only at the
            // outer level, so they are not passed on to it.
            self.value(inner, depth + 1, if inner < place { &[] } else { variants });
        }
    }

    /// Appends one of the values that the game has at `path`, sometimes with its numbers changed a little.
    /// Returns `false`, and appends nothing, if the chosen value does not fit the site.
    fn take_from(&mut self, path: &PathSummary, site: usize) -> bool {
        let start = self.bytes.len();
        let Self { shapes, known, draws, bytes, .. } = self;
        let mut put_number = |number| shapes.sites[site].put_number(number, bytes);
        match &path.values[below(&mut draws.rng, path.values.len())] {
            GameValue::Whole(whole) => put_number(Number::Whole(*whole)),
            GameValue::FloatBits(bits) => put_number(Number::Float(f64::from_bits(*bits))),
            // The path was matched by its type's name, but two different types can share a name. So check
            // that the bytes have this site's shape.
            GameValue::Encoded(it) if shapes.walk(site, it, 0, drop) != Some(it.len()) => {
                return false;
            }
            GameValue::Encoded(it) => bytes.extend_from_slice(it),
        }
        let ways = EXACT_OR_BESIDE.map(|key| Choice::Source(site, key));
        let [exact, near] = ways.map(|way| known.statistics.weight_of_source(site, way));
        let is_beside = draws.rng.f32() * (2.0 * exact + near) < near;
        draws.choices.push(ways[usize::from(is_beside)]);
        if !is_beside {
            return true;
        }
        let value = bytes.split_off(start);
        let mut end = 0;
        shapes.walk(site, &value, 0, |part| {
            if let PartToken::Number(number) = part.token {
                bytes.extend_from_slice(&value[end..part.bytes.start]);
                shapes.sites[part.site].put_number(beside(number, &mut draws.rng), bytes);
                end = part.bytes.end;
            }
        });
        bytes.extend_from_slice(&value[end..]);
        true
    }

    /// Picks a source for a site's value at random, by weight, and records that choice for scoring.
    fn source(&mut self, site: usize) -> ValueSource {
        let Draws { rng, choices, sources, .. } = &mut *self.draws;
        let paths = &self.reading.paths;
        let sources = sources.entry(site).or_insert_with(|| weigh(site, self.known, self.reading));
        let last = sources.len() - 1;
        let drawn = std::iter::repeat_with(|| rng.f32() * sources[last].2).take(8);
        let mut drawn = drawn.map(|sum| sources[sources[..last].partition_point(|it| it.2 <= sum)]);
        let is_empty =
            |source| matches!(source, ValueSource::Path(at) if paths[at].values.is_empty());
        let (source, key, _) = drawn.find(|it| !is_empty(it.0)).unwrap_or(sources[0]);
        // Record each choice only once for an input, even if a list has many elements at this site.
        if last > 0 && !choices.contains(&Choice::Source(site, key)) {
            choices.extend([Choice::Site(site), Choice::Source(site, key)]);
        }
        source
    }
}

/// Lists the possible sources of values for the site with the index `place`. Each comes with its key in the
/// statistics and its cumulative weight, which is the sum of the weights up to and including its own.
fn weigh(
    place: usize,
    known: &Knowledge,
    reading: &GameReading<'_>,
) -> Vec<(ValueSource, u64, f32)> {
    use Shape::{Bytes, Char, Map, Seq, String};
    let site = &known.engine.shapes.sites[place];
    let label = known.inputs.labels.of_sites[place];
    let has_ranges =
        site.bounds().is_some() || matches!(site.shape, Char | String | Bytes | Seq(_) | Map(_));
    let ranges = (0..).zip(if has_ranges { &RANGES[..] } else { &[(Range::Tiny, 10.0)] });
    let scale = if accepts_only_wide(place, known) { CHANCE_OF_RANDOM_ID } else { 1.0 };
    let mut sources =
        Vec::from_iter(ranges.map(|(key, it)| (ValueSource::Range(it.0), key, scale * it.1)));
    // Examples matter most for strings. Random text would never hit a console's commands, and a type that
    // parses its text may accept nothing but its samples.
    if !known.inputs.examples[place].is_empty() && (has_ranges || label.type_name != 0) {
        let weight = if site.shape == String { 2.0 } else { 0.3 };
        sources.push((ValueSource::Example, RANGES.len() as u64, weight));
    }
    for (way, weight) in WEIGHTS_OF_LIKENESS.into_iter().enumerate() {
        let alike = reading.paths.iter().enumerate();
        let alike = alike.filter(|(_, (_, path))| likeness(site, label, path) == Some(way));
        let share = weight / alike.clone().count() as f32;
        sources.extend(alike.map(|(at, (&key, _))| (ValueSource::Path(at), key, share)));
    }
    sources.sort_by_key(|&(_, key, _)| key);
    let mut sum = 0.0;
    for (_, key, weight) in &mut sources {
        sum += *weight * known.statistics.weight_of_source(place, Choice::Source(place, *key));
        *weight = sum;
    }
    sources
}

/// Whether the field with the index `place` is an integer whose type refuses small values. The schema tries
/// small values first, so only such a field has nothing but wide examples.
fn accepts_only_wide(place: usize, known: &Knowledge) -> bool {
    let examples = &known.inputs.examples[place];
    let is_wide =
        |bytes: &Vec<u8>| postcard::from_bytes(bytes).is_ok_and(|it: u64| i128::from(it) > WIDE);
    known.engine.shapes.sites[place].shape == Shape::U64
        && !examples.is_empty()
        && examples.iter().all(is_wide)
}

/// Ranks how closely a path of the game matches a site (a field of an input), or returns `None` if the
/// path's values do not fit the site. The result is the first of these that applies:
///
/// - 0: their types have the same name, or the path holds wide integers and the site is a `u64`
/// - 1: their fields have the same name
/// - 2: the path belongs to an event
/// - 3: the values merely fit
fn likeness(site: &Site, label: PathLabel, path: &PathSummary) -> Option<usize> {
    let has_type = label.type_name != 0 && label.type_name == path.label.type_name;
    let has_member = label.member != 0 && label.member == path.label.member;
    let fits = match path.sort {
        Sort::Whole => site.bounds().is_some(),
        Sort::Float => site.is_float(),
        Sort::Char => site.shape == Shape::Char,
        Sort::Text => site.shape == Shape::String,
        Sort::Named => has_type,
        Sort::Flag | Sort::Length | Sort::Point => false,
    };
    let is_wide = |value: &GameValue| matches!(*value, GameValue::Whole(whole) if whole > WIDE);
    let has_ids = site.shape == Shape::U64 && path.values.first().is_some_and(is_wide);
    [has_type || has_ids, has_member, !path.is_state, true].iter().position(|&holds| fits && holds)
}
