//! Numbers the sites of all events, and sorts the events into kinds.

use std::collections::HashMap;
use std::ops::Range;

use event_core::Registry;
use event_core::tools::Shape::{self, Enum, Struct, Tuple};
use event_core::tools::{EventType, Tap, Types};

/// Types that share other types can have very many places. Past this many, the uses of a type share its sites.
const MAX_SITES: usize = 20_000;

/// The site at which each named type was last laid out.
type Uses = HashMap<String, usize>;

pub struct Shapes {
    pub types: Vec<EventType>,
    pub(super) named: Types,
    /// The site of each type's whole value.
    pub roots: Vec<usize>,
    pub sites: Vec<Site>,
    pub kinds: Vec<Kind>,
}

/// A place in an event. A variant's payload is one too.
pub struct Site {
    /// Never a name. A map's entry is a tuple, and so is a type that only leads to an earlier site.
    pub shape: Shape,
    /// The sites of its fields, of its variants' payloads, or of what an option or a list holds.
    pub inside: Vec<usize>,
    /// The name of the field or the variant that holds it, or "".
    pub member: String,
    /// The name of its type, or "". That of a newtype gives way to the name of what it wraps.
    pub type_name: String,
    /// The kind of the events that have this site, if the site alone tells.
    pub kind: Option<usize>,
    /// This site and all that are nested in it.
    pub extent: Range<usize>,
    /// How deep its smallest value nests, or `u32::MAX` if it has none.
    pub height: u32,
}

impl Site {
    /// The sites of the payloads, if it is an enum.
    pub fn variants(&self) -> &[usize] {
        if matches!(self.shape, Enum(_)) { &self.inside } else { &[] }
    }
}

pub struct Kind {
    /// Its type's place among the types.
    pub index: usize,
    /// The sites of the enums that tell it from its siblings, each with its variant.
    pub variants: Vec<(usize, usize)>,
}

impl Shapes {
    pub fn of<R: Registry>(tap: &Tap<R>) -> Self {
        let (types, named) = (tap.types().to_vec(), tap.named_shapes().clone());
        let (roots, sites, kinds, mut uses) = Default::default();
        let mut shapes = Self { types, named, roots, sites, kinds };
        for (index, event) in tap.types().iter().enumerate() {
            let root = shapes.add_site(event.shape.as_ref().unwrap_or(&Shape::Unit), "", &mut uses);
            shapes.roots.push(root);
            shapes.add_kinds(root, Kind { index, variants: Vec::new() });
        }
        shapes.measure_heights();
        shapes
    }

    /// Such as `Order::Move`.
    pub fn name_of(&self, kind: &Kind) -> String {
        let payloads = kind.variants.iter().map(|&(site, nth)| self.sites[site].inside[nth]);
        payloads.fold(self.types[kind.index].name.to_owned(), |name, payload| {
            format!("{name}::{}", self.sites[payload].member)
        })
    }

    /// The enum with the most variants that each value at `site` has.
    fn largest_enum(&self, site: usize) -> Option<usize> {
        let Site { shape, inside, .. } = &self.sites[site];
        let enums = inside.iter().filter(|&&it| it > site).filter_map(|&it| self.largest_enum(it));
        match shape {
            Enum(_) => Some(site),
            Struct(_) | Tuple(_) => enums.max_by_key(|&it| self.sites[it].inside.len()),
            _ => None,
        }
    }

    fn add_kinds(&mut self, site: usize, kind: Kind) {
        let Some(chooser) = self.largest_enum(site) else {
            self.sites[site].kind = Some(self.kinds.len());
            return self.kinds.push(kind);
        };
        for (variant, payload) in self.sites[chooser].inside.clone().into_iter().enumerate() {
            let variants = [&kind.variants[..], &[(chooser, variant)]].concat();
            self.add_kinds(payload, Kind { variants, ..kind });
        }
    }

    /// Recursive types need several rounds.
    fn measure_heights(&mut self) {
        let mut has_changed = true;
        while std::mem::take(&mut has_changed) {
            for site in (0..self.sites.len()).rev() {
                let Site { shape, inside, .. } = &self.sites[site];
                let heights = inside.iter().map(|&it| self.sites[it].height.saturating_add(1));
                let height = match shape {
                    Struct(_) | Tuple(_) => heights.max().unwrap_or(0),
                    Enum(_) => heights.min().unwrap_or(u32::MAX),
                    _ => 0,
                };
                has_changed |= std::mem::replace(&mut self.sites[site].height, height) != height;
            }
        }
    }

    fn add_site(&mut self, shape: &Shape, member: &str, uses: &mut Uses) -> usize {
        let site = self.sites.len();
        let (inside, type_name, kind, extent) = Default::default();
        let (empty, member, height) = (Tuple(Vec::new()), member.to_owned(), u32::MAX);
        self.sites.push(Site { shape: empty, inside, member, type_name, kind, extent, height });
        self.sites[site].inside = self.fill(site, shape, uses);
        self.sites[site].extent = site..self.sites.len();
        site
    }

    /// Gives a site its shape, and returns the sites inside it.
    fn fill(&mut self, site: usize, shape: &Shape, uses: &mut Uses) -> Vec<usize> {
        if let Shape::Type(reference) = shape {
            self.sites[site].type_name = shape.to_string();
            // A site has no extent while it is being laid out, so a type that meets such a site is recursive.
            let is_shared = |used: &usize| self.sites[*used].extent.is_empty() || site > MAX_SITES;
            if let Some(earlier) = uses.get(&shape.to_string()).copied().filter(is_shared) {
                return vec![earlier];
            }
            uses.insert(shape.to_string(), site);
            let meaning = self.named.entry(reference).cloned().unwrap_or(Shape::Unit);
            return self.fill(site, &meaning, uses);
        }
        self.sites[site].shape = shape.clone();
        let member = self.sites[site].member.clone();
        let mut add = |shape: &Shape, member: &str| self.add_site(shape, member, uses);
        match shape {
            Shape::Option(inner) | Shape::Seq(inner) => vec![add(inner, &member)],
            Shape::Map(entry) => vec![add(&Tuple(entry.to_vec()), "")],
            Tuple(members) => members.iter().map(|it| add(it, "")).collect(),
            Struct(all) | Enum(all) => all.iter().map(|it| add(&it.shape, &it.name)).collect(),
            _ => Vec::new(),
        }
    }
}
