//! Makes the value of an input from its shape. Each part comes from a *source*: a range, or a path of the game.

use event_core::tools::Shape;
use fastrand::Rng;
use foldhash::HashMap;

use super::job::Knowledge;
use super::ranges::{RANGES, Range};
use super::statistics::Choice;
use crate::dice::{below, weighted};
use crate::error::PlaytestError;
use crate::play::Input;
use crate::reading::{Label, Labels, Path, Reading, Sort, Value};
use crate::shapes::{Number, Shapes, Site, Token, put};
use crate::{knob, on};

/// Past this depth, or this many bytes, a value takes the shortest way out.
const MAX_DEPTH: u32 = 8;
const MAX_BYTES: usize = 1024;
/// The keys of two questions about a value from a path: whether to take one of the same owner as the
/// input's first, such as a unit's own position, and whether to take one beside it. The next key is a yes.
const SAME_OWNER: u64 = 10;
const BESIDE: u64 = 12;

/// What the schema says of the inputs.
pub struct Inputs {
    /// The kinds that are inputs.
    pub kinds: Vec<usize>,
    pub labels: Labels,
    /// For each site, values that its type is known to accept.
    examples: HashMap<usize, Vec<Vec<u8>>>,
}

#[derive(Clone, Copy)]
enum Source {
    Range(Range),
    Example,
    /// The place of a path in the reading.
    Path(usize),
}

/// The sources of one site, each with its key in the statistics and the running sum of the weights.
#[derive(Default)]
struct Sources {
    choices: Vec<(Source, u64, f32)>,
    /// How many paths the reading had when they were weighed.
    paths: usize,
}

/// The sources of the sites that a job has drawn values for.
#[derive(Default)]
pub struct SourceCache(HashMap<usize, Sources>);

/// Makes one input.
pub struct Maker<'a> {
    shapes: &'a Shapes,
    knowledge: &'a Knowledge,
    reading: &'a Reading<'a>,
    cache: &'a mut SourceCache,
    rng: &'a mut Rng,
    /// Where the choices are noted.
    choices: &'a mut Vec<Choice>,
    /// The variants that the kind prescribes.
    variants: &'a [(usize, usize)],
    /// The owner of the first value that was taken from a path.
    owner: Option<u64>,
    bytes: Vec<u8>,
}

impl Inputs {
    pub fn of(shapes: &Shapes) -> Result<Self, PlaytestError> {
        let (mut examples, mut by_type) =
            (HashMap::<_, Vec<_>>::default(), HashMap::<_, Vec<_>>::default());
        for (index, event) in shapes.types.iter().enumerate().filter(|(_, event)| event.is_input) {
            if event.examples.is_empty() {
                return Err(PlaytestError::NoValue { name: event.name });
            }
            for example in &event.examples {
                for part in shapes.parts(index, example) {
                    let (site, value) = (&shapes.sites[part.site], example[part.bytes].to_vec());
                    by_type.entry(&site.type_name).or_default().push(part.site);
                    examples.entry(part.site).or_default().push(value);
                }
            }
        }
        examples.values_mut().for_each(|values| {
            values.sort();
            values.dedup();
        });
        let is_input = |&kind: &usize| shapes.types[shapes.kinds[kind].index].is_input;
        let kinds = Vec::from_iter((0..shapes.kinds.len()).filter(is_input));
        if kinds.is_empty() {
            return Err(PlaytestError::NoInputs);
        }
        // A variant may have no example, though the types inside it have.
        for (place, site) in shapes.sites.iter().enumerate() {
            let is_alike = |&&other: &&usize| shapes.sites[other].shape == site.shape;
            let twin = by_type.get(&site.type_name).and_then(|sites| sites.iter().find(is_alike));
            if let Some(twin) = twin.filter(|_| !examples.contains_key(&place)) {
                examples.insert(place, examples[twin].clone());
            }
        }
        Ok(Self { kinds, labels: Labels::of(shapes), examples })
    }
}

pub fn make(
    kind: usize,
    (shapes, knowledge, reading): (&Shapes, &Knowledge, &Reading<'_>),
    cache: &mut SourceCache,
    rng: &mut Rng,
    choices: &mut Vec<Choice>,
) -> Input {
    let bytes = Vec::with_capacity(32);
    choices.clear();
    let (index, variants) = (shapes.kinds[kind].index, &shapes.kinds[kind].variants);
    let mut maker =
        Maker { shapes, knowledge, reading, cache, rng, choices, variants, owner: None, bytes };
    maker.value(shapes.roots[index], 0);
    Input::new(index, &maker.bytes)
}

impl Maker<'_> {
    fn value(&mut self, place: usize, depth: u32) {
        let site @ Site { inside, .. } = &self.shapes.sites[place];
        let fixed = self.variants.iter().find(|(chooser, _)| site.extent.contains(chooser));
        let range =
            match if fixed.is_none() { self.source(place) } else { Source::Range(Range::Tiny) } {
                Source::Range(range) => range,
                Source::Example => {
                    let examples = &self.knowledge.inputs.examples[&place];
                    return self
                        .bytes
                        .extend_from_slice(&examples[below(self.rng, examples.len())]);
                }
                Source::Path(path) if self.take_from(&self.reading.paths[path], place) => return,
                Source::Path(_) => Range::Tiny,
            };
        let must_end = depth > MAX_DEPTH || self.bytes.len() > MAX_BYTES;
        let height = |&inner: &usize| self.shapes.sites[inner].height;
        let may_go_on = !must_end && inside.iter().all(|inner| height(inner) < u32::MAX);
        let (inside, times) = match site.shape {
            Shape::Bool => return put(self.rng.bool(), &mut self.bytes),
            Shape::Char => return put(range.letter(self.rng), &mut self.bytes),
            Shape::String => {
                let letters = (0..range.len(self.rng)).map(|_| range.letter(self.rng));
                return put(String::from_iter(letters), &mut self.bytes);
            }
            Shape::Bytes => {
                let bytes = (0..range.len(self.rng)).map(|_| self.rng.u8(..));
                return put(Vec::from_iter(bytes), &mut self.bytes);
            }
            Shape::Unit | Shape::Struct(_) | Shape::Tuple(_) => (&inside[..], 1),
            Shape::Option(_) | Shape::Seq(_) | Shape::Map(_) => {
                let len = match site.shape {
                    _ if !may_go_on => 0,
                    Shape::Option(_) => usize::from(self.rng.u8(..4) > 0),
                    _ => range.len(self.rng),
                };
                put(len, &mut self.bytes);
                (&inside[..], len)
            }
            Shape::Enum(_) => {
                let lowest = inside.iter().map(height).min().filter(|_| must_end);
                let weights =
                    inside.iter().map(|it| f32::from(height(it) <= lowest.unwrap_or(u32::MAX - 1)));
                // With no variant, the bytes are cut short and so refused.
                let Some(nth) = fixed.map(|it| it.1).or_else(|| weighted(self.rng, weights)) else {
                    return;
                };
                put(nth, &mut self.bytes);
                (&inside[nth..=nth], 1)
            }
            _ => return site.put_number(range.number(site, self.rng), &mut self.bytes),
        };
        // The kind prescribes the outermost variants alone, and not those of a recursive use of its type.
        let variants = self.variants;
        for &inner in std::iter::repeat_n(inside, times).flatten() {
            self.variants = if inner < place { &[] } else { variants };
            self.value(inner, depth + 1);
        }
        self.variants = variants;
    }

    /// Appends one of a path's values, or one beside it. Returns whether there was one that fits.
    fn take_from(&mut self, path: &Path, site: usize) -> bool {
        let (mut values, start) = (&path.values[..], self.bytes.len());
        if let Some(owner) = self.owner.filter(|_| on!("together")) {
            let own = &values[values.partition_point(|it| it.0 < owner)
                ..values.partition_point(|it| it.0 <= owner)];
            values = if !own.is_empty() && self.toss(site, SAME_OWNER, 1.0) { own } else { values };
        }
        let (owner, value) = &values[below(self.rng, values.len())];
        self.owner.get_or_insert(*owner);
        let own_site = &self.shapes.sites[site];
        match *value {
            Value::Whole(whole) => own_site.put_number(Number::Whole(whole), &mut self.bytes),
            Value::FloatBits(bits) => {
                own_site.put_number(Number::Float(f64::from_bits(bits)), &mut self.bytes)
            }
            // Two types may have one name.
            Value::Encoded(ref it) if self.shapes.walk(site, it, 0, drop) != Some(it.len()) => {
                return false;
            }
            Value::Encoded(ref it) => self.bytes.extend_from_slice(it),
        }
        if on!("beside")
            && !matches!(path.sort, Sort::Char | Sort::Text)
            && self.toss(site, BESIDE, 0.5)
        {
            let (value, mut end) = (self.bytes.split_off(start), 0);
            self.shapes.walk(site, &value, 0, |part| {
                if let Token::Number(number) = part.token {
                    self.bytes.extend_from_slice(&value[end..part.bytes.start]);
                    self.shapes.sites[part.site]
                        .put_number(beside(number, self.rng), &mut self.bytes);
                    end = part.bytes.end;
                }
            });
            self.bytes.extend_from_slice(&value[end..]);
        }
        true
    }

    /// Decides a question about a site's value, by how each answer has done. `odds` are those of a yes at first.
    fn toss(&mut self, site: usize, question: u64, odds: f32) -> bool {
        let known = &self.knowledge.statistics;
        let [no, yes] = [question, question + 1].map(|key| known.score(Choice::Source(site, key)));
        let [no, yes] = [no, yes].map(|it| it.merit(it, known.score(Choice::Site(site))));
        let answer = self.rng.f32() * (no + yes * odds) < yes * odds;
        self.choices.push(Choice::Source(site, question + u64::from(answer)));
        answer
    }

    fn source(&mut self, site: usize) -> Source {
        let paths = self.reading.paths.len();
        if self.cache.0.get(&site).is_none_or(|sources| sources.paths != paths) {
            self.cache.0.insert(site, Sources { choices: self.weigh_sources(site), paths });
        }
        let choices = &self.cache.0[&site].choices;
        let choose = || {
            let drawn = self.rng.f32() * choices[choices.len() - 1].2;
            choices[choices.partition_point(|it| it.2 <= drawn).min(choices.len() - 1)]
        };
        let is_empty =
            |source| matches!(source, Source::Path(it) if self.reading.paths[it].values.is_empty());
        let chosen = std::iter::repeat_with(choose).take(8).find(|it| !is_empty(it.0));
        let (source, key, _) = chosen.unwrap_or(choices[0]);
        // The elements of a list count once.
        if choices.len() > 1 && !self.choices.contains(&Choice::Source(site, key)) {
            self.choices.extend([Choice::Site(site), Choice::Source(site, key)]);
        }
        source
    }

    fn weigh_sources(&self, place: usize) -> Vec<(Source, u64, f32)> {
        let (Knowledge { inputs, statistics: known, .. }, reading) = (self.knowledge, self.reading);
        let (site, label) = (&self.shapes.sites[place], inputs.labels.of_sites[place]);
        let has_ranges = site.bounds().is_some()
            || matches!(
                site.shape,
                Shape::Char | Shape::String | Shape::Bytes | Shape::Seq(_) | Shape::Map(_)
            );
        let ranges = if has_ranges { &RANGES[..] } else { &[(Range::Tiny, 10.0)] };
        let mut choices =
            Vec::from_iter((0..).zip(ranges).map(|(key, it)| (Source::Range(it.0), key, it.1)));
        // The words of a console are found nowhere but in its samples, and a parsed type may accept no others.
        if inputs.examples.contains_key(&place) && (has_ranges || label.type_name != 0) {
            choices.push((
                Source::Example,
                RANGES.len() as u64,
                if site.shape == Shape::String { 2.0 } else { 0.3 },
            ));
        }
        // However many paths are alike in one way, they share one weight.
        for (likeness, weight) in [
            (2, knob!("same_type", 16.0)),
            (1, knob!("same_name", 8.0)),
            (0, knob!("same_sort", 3.0)),
            (3, knob!("event_sort", 4.0)),
        ] {
            let paths = reading.paths.iter().enumerate();
            let alike = Vec::from_iter(
                paths.filter(|(_, (_, path))| fit(site, label, path) == Some(likeness)),
            );
            choices.extend(
                alike
                    .iter()
                    .map(|&(at, (&key, _))| (Source::Path(at), key, weight / alike.len() as f32)),
            );
        }
        choices.sort_by_key(|&(_, key, _)| key);
        let (all, mut sum) = (known.score(Choice::Site(place)), 0.0);
        for (_, key, weight) in &mut choices {
            let own = known.score(Choice::Source(place, *key));
            sum += *weight * own.merit(own, all).powf(knob!("source_power", 1.0)) * own.safety(all);
            *weight = sum;
        }
        choices
    }
}

/// If a path's values can stand at a site: 2 if their types have one name, 1 if their fields do, and else 0.
fn fit(site: &Site, label: Label, path: &Path) -> Option<u8> {
    let has_type = label.type_name != 0 && label.type_name == path.label.type_name;
    let fits = match path.sort {
        Sort::Whole => site.bounds().is_some(),
        Sort::Float => site.is_float(),
        Sort::Char => site.shape == Shape::Char,
        Sort::Text => site.shape == Shape::String,
        Sort::Named => has_type,
        Sort::Flag | Sort::Length | Sort::Point => false,
    };
    let has_member = label.member != 0 && label.member == path.label.member;
    fits.then_some(if has_type {
        2
    } else if has_member {
        1
    } else if !path.is_state {
        3
    } else {
        0
    })
}

/// The next cell, one too many, or a little more than last time.
fn beside(number: Number, rng: &mut Rng) -> Number {
    let reach = if rng.bool() { 1.0 } else { (number.as_float().abs() / 3.0).max(3.0) };
    let step = ((2.0 * reach + 1.0) * (rng.f64() - 0.5)).round();
    match number {
        Number::Whole(whole) => Number::Whole(whole.saturating_add(step as i128)),
        Number::Float(float) => Number::Float(float + step),
    }
}
