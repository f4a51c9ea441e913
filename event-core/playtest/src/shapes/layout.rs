//! Builds the table of all sites (the fields, variants and elements of every event), and divides the events
//! into kinds.

use std::collections::HashMap;
use std::ops::Range;

use event_core::Registry;
use event_core::tools::Shape::{self, Enum, Struct, Tuple};
use event_core::tools::{EventType, Tap, Types};

/// Normally each use of a named type gets sites (entries for its fields and variants) of its own, so nested
/// types can multiply into a huge number of sites. Once there are more than this many, further uses of a
/// type point to the sites of an earlier use.
const MAX_SITES: usize = 20_000;

/// For the name of each type, the index in `Shapes::sites` of the most recent use of that type which was
/// given sites of its own.
type Uses = HashMap<String, usize>;

/// The structure of all events of a registry, as two tables. A site is a position in an event's type, such
/// as the field `Hit.at.x`. A kind is a type of event or one of its variants, such as `Order::Move`.
pub struct Shapes {
    pub types: Vec<EventType>,
    pub(super) named: Types,
    /// For each event type, the index of the site that stands for the whole event.
    pub roots: Vec<usize>,
    pub sites: Vec<Site>,
    pub kinds: Vec<KindOfEvent>,
}

/// One position in an event's type: the whole event, a field, a list's element, or a variant's payload.
pub struct Site {
    /// The shape of the values here. It is never a `Shape::Type`, since named types are resolved. A map's
    /// entry is a tuple of key and value. A recursive or shared use of a type is an empty tuple here, with
    /// the earlier site of that type in `inside`.
    pub shape: Shape,
    /// The indices of the sites (positions in an event's type) directly inside this one: its fields, its
    /// variants' payloads, or the element of an option, a list or a map.
    pub inside: Vec<usize>,
    /// The name of the field or the variant that this site belongs to, or "" if there is none.
    pub member: String,
    /// The name of this site's type, or "" if there is none. For a newtype around another named type, it is
    /// the name of the inner type.
    pub type_name: String,
    /// The index in `Shapes::kinds` of the kind of event, such as `Order::Move`, that a value at this site
    /// implies. It is set only on the innermost site that decides the kind: a variant's payload, or the
    /// whole event if its type has only one kind.
    pub kind: Option<usize>,
    /// The indices of this site and of all sites nested in it, which are consecutive.
    pub extent: Range<usize>,
    /// The smallest depth of nesting that a value at this site can have. It is `u32::MAX` if no finite
    /// value exists, as for an enum with no variants.
    pub height: u32,
}

impl Site {
    /// Returns the site of each variant's payload, or an empty slice if this site is not an enum.
    pub fn variants(&self) -> &[usize] {
        if matches!(self.shape, Enum(_)) { &self.inside } else { &[] }
    }
}

/// A type of event, or one variant of an enum in that type, such as `Order::Move`.
pub struct KindOfEvent {
    /// The index of the event's type in `Shapes::types`.
    pub index: usize,
    /// The variants that select this kind within its type, outermost first. Each pair is the site of an
    /// enum and the index of a variant.
    pub variants: Vec<(usize, usize)>,
}

impl Shapes {
    pub fn of<R: Registry>(tap: &Tap<R>) -> Self {
        let types = tap.types().to_vec();
        let named = tap.named_shapes().clone();
        let mut uses = Uses::new();
        let mut shapes =
            Self { types, named, roots: Vec::new(), sites: Vec::new(), kinds: Vec::new() };
        for (index, event) in tap.types().iter().enumerate() {
            let root = shapes.add_site(event.shape.as_ref().unwrap_or(&Shape::Unit), "", &mut uses);
            shapes.roots.push(root);
            shapes.add_kinds(root, KindOfEvent { index, variants: Vec::new() });
        }
        shapes.measure_heights();
        shapes
    }

    /// Returns the name of a kind, such as `Order::Move`.
    pub fn name_of(&self, kind: &KindOfEvent) -> String {
        let payloads = kind.variants.iter().map(|&(site, nth)| self.sites[site].inside[nth]);
        payloads.fold(self.types[kind.index].name.to_owned(), |name, payload| {
            format!("{name}::{}", self.sites[payload].member)
        })
    }

    /// Returns the site of the enum with the most variants, among the enums that every value at `site`
    /// contains. Enums inside options, lists or other enums do not count.
    fn largest_enum(&self, site: usize) -> Option<usize> {
        let Site { shape, inside, .. } = &self.sites[site];
        let enums = inside.iter().filter(|&&it| it > site).filter_map(|&it| self.largest_enum(it));
        match shape {
            Enum(_) => Some(site),
            Struct(_) | Tuple(_) => enums.max_by_key(|&it| self.sites[it].inside.len()),
            _ => None,
        }
    }

    /// Divides an event type into kinds, such as `Order::Move`. It adds one kind for each variant of the
    /// largest enum in the value at `site`, and splits each variant's payload further in the same way. If
    /// there is no enum, it adds `kind` itself.
    fn add_kinds(&mut self, site: usize, kind: KindOfEvent) {
        let Some(chooser) = self.largest_enum(site) else {
            self.sites[site].kind = Some(self.kinds.len());
            return self.kinds.push(kind);
        };
        for (variant, payload) in self.sites[chooser].inside.clone().into_iter().enumerate() {
            let variants = [&kind.variants[..], &[(chooser, variant)]].concat();
            self.add_kinds(payload, KindOfEvent { variants, ..kind });
        }
    }

    /// Computes `Site::height`, the smallest depth of nesting that a value can have, for all sites. It
    /// repeats until nothing changes, because the height of a recursive type depends on itself.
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
        self.sites.push(Site {
            shape: Tuple(Vec::new()),
            inside: Vec::new(),
            member: member.to_owned(),
            type_name: String::new(),
            kind: None,
            extent: 0..0,
            height: u32::MAX,
        });
        self.sites[site].inside = self.fill(site, shape, uses);
        self.sites[site].extent = site..self.sites.len();
        site
    }

    /// Sets the shape and the type name of `site`, adds the sites inside it, and returns their indices.
    fn fill(&mut self, site: usize, shape: &Shape, uses: &mut Uses) -> Vec<usize> {
        if let Shape::Type(reference) = shape {
            self.sites[site].type_name = shape.to_string();
            // A site's `extent` stays empty until all sites inside it have been added. So if an earlier use
            // of this type has an empty extent, we are still inside that use, and the type is recursive.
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
