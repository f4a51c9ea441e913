//! What counts as new in the events that a tick sent.

use foldhash::{HashMap, HashSet};

use crate::shapes::{Form, Part, Shapes, Token};

/// A record counts once it is beaten by a sixteenth of a power of two. So up to 32, each whole number does.
const LEVEL_BITS: u32 = 4;
const MAX_CELLS: u32 = 2048;
const MAX_CELLS_OF_A_KIND: u32 = 512;

/// Something that a run came across.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Sign {
    /// A site, or one of a kind's measures.
    pub gauge: usize,
    pub aspect: Aspect,
    pub level: i32,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Aspect {
    /// A type or a variant was sent.
    Seen,
    /// A number had this sign and magnitude.
    Size,
    /// A number was the highest of its run so far. That of the number's negative is `Low`.
    High,
    Low,
    /// The small numbers of an event came together, as a position does.
    Cell,
    /// A point of real play.
    Landmark,
}

/// What is measured of each kind, beside the numbers in its events.
#[derive(Clone, Copy)]
pub enum Measure {
    /// How many one tick sent.
    Burst,
    /// How many the game has sent, which stands for counters that no event shows.
    Tally,
    /// In how many ticks in a row.
    Streak,
}

const MEASURES: usize = 3;

fn gauges(shapes: &Shapes) -> usize {
    shapes.sites.len() + shapes.kinds.len() * MEASURES
}

/// All that the runs so far have come across.
#[derive(Clone)]
pub struct Known {
    /// For each site, whether it was in a sent event or an input. It holds for types and variants.
    pub seen: Vec<bool>,
    sites: usize,
    /// Each sign's place among the corpus's goals.
    pub goals: HashMap<Sign, usize>,
    /// For each goal, whether it could use another state.
    pub is_wanted: Vec<bool>,
    gauges: Vec<KnownGauge>,
    cells: u32,
}

#[derive(Clone, Copy)]
struct KnownGauge {
    high: i32,
    low: i32,
    sizes: u32,
    cells: u32,
}

impl Known {
    pub fn new(shapes: &Shapes) -> Self {
        Self {
            seen: vec![false; shapes.sites.len()],
            sites: shapes.sites.len(),
            goals: HashMap::default(),
            is_wanted: Vec::new(),
            gauges: vec![
                KnownGauge { high: i32::MIN, low: i32::MIN, sizes: 0, cells: 0 };
                gauges(shapes)
            ],
            cells: 0,
        }
    }

    /// For a sign that is no goal yet.
    pub fn would_add(&self, sign: Sign) -> bool {
        let gauge = &self.gauges[sign.gauge];
        match sign.aspect {
            Aspect::High => sign.level > gauge.high,
            Aspect::Low => sign.level > gauge.low,
            Aspect::Cell => gauge.cells < MAX_CELLS_OF_A_KIND && self.cells < MAX_CELLS,
            Aspect::Seen | Aspect::Size | Aspect::Landmark => true,
        }
    }

    pub fn add(&mut self, sign: Sign) {
        self.goals.insert(sign, self.is_wanted.len());
        self.is_wanted.push(false);
        let gauge = &mut self.gauges[sign.gauge];
        match sign.aspect {
            Aspect::High => gauge.high = sign.level,
            Aspect::Low => gauge.low = sign.level,
            Aspect::Size => gauge.sizes += 1,
            Aspect::Cell => (gauge.cells, self.cells) = (gauge.cells + 1, self.cells + 1),
            Aspect::Seen | Aspect::Landmark => {}
        }
    }

    /// What part of a variant's ticks a sign deserves. All the sizes of one number share one part, so
    /// that a number that takes any value does not crowd out the rest.
    pub fn worth(&self, sign: Sign) -> f32 {
        let gauge = &self.gauges[sign.gauge];
        let record = |best: i32| match best - sign.level {
            // The best state may be a lost game, so those just short of it count a little.
            behind @ ..=32 => 1.0 / (1 + behind) as f32 / (1 + behind) as f32,
            _ => 0.0,
        };
        match sign.aspect {
            Aspect::Seen | Aspect::Landmark => 1.0,
            Aspect::Size => 1.0 / gauge.sizes as f32,
            Aspect::Cell => 1.0 / gauge.cells as f32,
            Aspect::High => record(gauge.high),
            Aspect::Low => record(gauge.low),
        }
    }

    pub fn is_measure(&self, sign: Sign) -> bool {
        sign.gauge >= self.sites
    }
}

/// Finds the signs that one run has not had before.
pub struct Watcher<'a> {
    shapes: &'a Shapes,
    known: &'a Known,
    /// For each gauge, 0 or one more than its place in `readings`. Most are never used.
    places: Vec<u32>,
    readings: Vec<Readings>,
    cells: HashSet<Sign>,
    /// The signs since the run last emptied it.
    pub fresh: Vec<Sign>,
    is_seen: Vec<bool>,
}

struct Readings {
    sizes: u128,
    low: i32,
    high: i32,
}

impl<'a> Watcher<'a> {
    pub fn new(shapes: &'a Shapes, known: &'a Known) -> Self {
        let (places, is_seen) = (vec![0; gauges(shapes)], vec![false; shapes.sites.len()]);
        Self {
            shapes,
            known,
            places,
            readings: Vec::new(),
            cells: HashSet::default(),
            fresh: Vec::new(),
            is_seen,
        }
    }

    /// Looks at the event of type `index` that starts at `start`. Returns its kind, and where it ends.
    #[inline]
    pub fn event(&mut self, index: usize, bytes: &[u8], start: usize) -> (usize, usize) {
        let (shapes, mut kind, mut cell) = (self.shapes, 0, Cell::default());
        let end = shapes.walk(index, bytes, start, |Part { site, token, .. }| {
            let place = &shapes.sites[site];
            kind = place.kind.unwrap_or(kind);
            match (token, &place.form) {
                (Token::Number(number), _) => {
                    let number = number.as_float();
                    cell.add(number);
                    self.number(site, number, true);
                }
                (Token::Choice(variant), Form::Enum(payloads)) => self.see(payloads[variant]),
                (Token::Choice(choice), _) => self.size(site, choice as u32),
                (Token::Length(len), _) => self.number(site, len as f64, true),
                (Token::Char(letter), _) => self.size(site, u32::from(letter).min(127)),
                (Token::Fields, _) => {}
            }
        });
        if let Some(level) = cell.level() {
            let sign =
                Sign { gauge: self.gauge_of(kind, Measure::Burst), aspect: Aspect::Cell, level };
            if self.known.would_add(sign) && self.cells.insert(sign) {
                self.fresh.push(sign);
            }
        }
        (kind, end)
    }

    #[inline]
    pub fn see(&mut self, site: usize) {
        if !std::mem::replace(&mut self.is_seen[site], true) {
            self.fresh.push(Sign { gauge: site, aspect: Aspect::Seen, level: 0 });
        }
    }

    #[inline]
    pub fn measure(&mut self, kind: usize, measure: Measure, count: u64) {
        if count > 1 {
            self.number(self.gauge_of(kind, measure), count as f64, false);
        }
    }

    fn gauge_of(&self, kind: usize, measure: Measure) -> usize {
        self.shapes.sites.len() + kind * MEASURES + measure as usize
    }

    /// A count only grows, so only its record is of interest.
    #[inline]
    fn number(&mut self, gauge: usize, number: f64, can_fall: bool) {
        let level = level(number);
        let readings = self.readings(gauge);
        let (is_high, is_low) = (level > readings.high, can_fall && level < readings.low);
        if is_high | is_low {
            (readings.high, readings.low) = (readings.high.max(level), readings.low.min(level));
            self.fresh.extend(is_high.then_some(Sign { gauge, aspect: Aspect::High, level }));
            self.fresh.extend(is_low.then_some(Sign { gauge, aspect: Aspect::Low, level: -level }));
        }
        if can_fall {
            self.size(gauge, size(number));
        }
    }

    #[inline]
    fn size(&mut self, gauge: usize, size: u32) {
        let sizes = &mut self.readings(gauge).sizes;
        if *sizes >> size & 1 == 0 {
            *sizes |= 1 << size;
            self.fresh.push(Sign { gauge, aspect: Aspect::Size, level: size as i32 });
        }
    }

    #[inline]
    fn readings(&mut self, gauge: usize) -> &mut Readings {
        if self.places[gauge] == 0 {
            self.readings.push(Readings { sizes: 0, low: i32::MAX, high: i32::MIN });
            self.places[gauge] = self.readings.len() as u32;
        }
        &mut self.readings[self.places[gauge] as usize - 1]
    }
}

/// It rises with the number. What is nearly 0 counts as 0, or a speed that decays would be new for ever.
#[inline]
fn level(number: f64) -> i32 {
    const LEAST: f64 = 1.0 / 16.0;
    let bits = |number: f64| (number.to_bits() >> (f64::MANTISSA_DIGITS - 1 - LEVEL_BITS)) as i32;
    let level = bits(number.abs().max(LEAST).min(u64::MAX as f64)) - bits(LEAST);
    if number < 0.0 { -level } else { level }
}

/// Below 128: each whole number up to 16, and then each power of two, for either sign.
#[inline]
fn size(number: f64) -> u32 {
    const NEGATIVE: u32 = 64;
    let size = match number.abs() {
        0.0 => return 0,
        small @ ..16.0 => (small as u32).max(1),
        large @ 16.0.. => (12 + (large as u64).ilog2()).min(NEGATIVE - 1),
        _nan => return NEGATIVE,
    };
    if number < 0.0 { NEGATIVE + size } else { size }
}

/// The numbers of one event, if they are few and small.
#[derive(Default)]
struct Cell {
    packed: i32,
    numbers: u32,
}

impl Cell {
    #[inline]
    fn add(&mut self, number: f64) {
        self.packed = self.packed << 8 | i32::from(number as i8 as u8);
        self.numbers = self.numbers.saturating_add(if number.abs() < 128.0 { 1 } else { u32::MAX });
    }

    fn level(&self) -> Option<i32> {
        (2..=4).contains(&self.numbers).then_some(self.packed)
    }
}
