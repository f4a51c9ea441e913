//! The signs that runs have come across, and what each is worth.

use foldhash::HashMap;

use super::signs::{Aspect, Sign, gauges};
use crate::shapes::Shapes;

const MAX_CELLS: u32 = 2048;
const MAX_CELLS_OF_A_KIND: u32 = 512;

#[derive(Clone)]
pub struct Known {
    /// For each site, whether it was in a sent event or an input. It holds for types and variants.
    pub seen: Vec<bool>,
    sites: usize,
    /// Each sign's place among the corpus's goals.
    pub goals: HashMap<Sign, usize>,
    /// For each goal, how many runs have passed it.
    pub hits: Vec<u64>,
    /// And whether it could use another state.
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
            hits: Vec::new(),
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
        self.hits.push(0);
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

    /// Whether it is the highest or the lowest of a number in an event.
    pub fn is_record(&self, sign: Sign) -> bool {
        matches!(sign.aspect, Aspect::High | Aspect::Low) && !self.is_count(sign)
    }

    /// Whether it comes from counting the events of a kind.
    pub fn is_count(&self, sign: Sign) -> bool {
        sign.gauge >= self.sites && sign.aspect != Aspect::Cell
    }
}
