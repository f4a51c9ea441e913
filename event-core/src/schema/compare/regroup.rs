//! Structs, tuples and units only *group* the values that take bytes, their *leaves*. Two groupings
//! of the same leaves have the same bytes, and the same meaning unless a name shows that one moved.

use core::ops::Range;
use core::ptr;
use std::collections::{BTreeMap, HashMap, HashSet};

use crate::encoding::error::Step;
use crate::schema::shape::{MAX_DEPTH, Shape, Types};

/// A crafted schema can unfold without end. A larger group is compared member by member.
const MAX_PARTS: usize = 1 << 16;

pub type ShapePair = (*const Shape, *const Shape);

fn is_group(shape: &Shape) -> bool {
    matches!(shape, Shape::Struct(_) | Shape::Tuple(_) | Shape::Unit)
}

/// Knows which pairs of shapes group their leaves alike and under the same names.
pub struct Groupings<'a> {
    old: &'a Types,
    new: &'a Types,
    known: HashMap<ShapePair, bool>,
}

impl<'a> Groupings<'a> {
    pub fn new(old: &'a Types, new: &'a Types) -> Self {
        Self { old, new, known: HashMap::new() }
    }

    /// `spend` is told the size of each pair that is looked at, and says whether to go on.
    pub fn are_alike(
        &mut self,
        old: &Shape,
        new: &Shape,
        levels: usize,
        spend: &mut impl FnMut(usize) -> bool,
    ) -> bool {
        let (old, new) = (self.old.resolve(old), self.new.resolve(new));
        if levels == 0 || !(is_group(old) || is_group(new)) {
            return true;
        }
        let pair = (ptr::from_ref(old), ptr::from_ref(new));
        if let Some(&known) = self.known.get(&pair) {
            return known;
        }
        self.known.insert(pair, true);
        let members = || old.children().zip(new.children());
        let are_alike =
            spend(old.children().chain(new.children()).map(|(name, _)| 1 + name.len()).sum())
                && old.keyword() == new.keyword()
                && old.children().count() == new.children().count()
                && members().all(|(old, new)| {
                    old.0 == new.0 && self.are_alike(old.1, new.1, levels - 1, spend)
                });
        self.known.insert(pair, are_alike);
        are_alike
    }
}

/// A shape, unfolded down to its leaves.
#[derive(Default)]
pub struct Unfolded<'a> {
    /// The shape itself, and then each member before those inside it.
    pub parts: Vec<ShapePart<'a>>,
    /// Places in `parts`.
    pub leaves: Vec<usize>,
    /// A measure of the work that the parts cause.
    pub size: usize,
}

pub struct ShapePart<'a> {
    pub shape: &'a Shape,
    pub parent: usize,
    pub step: Step<'a>,
    aliases: &'a [String],
    leaves: Range<usize>,
}

/// For each name of a field, the leaves in fields of that name.
type Named<'a> = HashMap<&'a str, HashSet<usize>>;

impl<'a> Unfolded<'a> {
    /// Returns whether all of the shape fits.
    pub fn unfold(&mut self, types: &'a Types, shape: &'a Shape) -> bool {
        self.add(
            types,
            ShapePart { shape, parent: 0, step: Step::Inside, aliases: &[], leaves: 0..0 },
            MAX_DEPTH,
        )
    }

    fn add(&mut self, types: &'a Types, part: ShapePart<'a>, levels: usize) -> bool {
        let (at, first, shape) = (self.parts.len(), self.leaves.len(), types.resolve(part.shape));
        if levels == 0 || at == MAX_PARTS {
            return false;
        }
        self.parts.push(ShapePart { shape, ..part });
        let fits = if is_group(shape) {
            shape.children().enumerate().all(|(position, (name, member))| {
                let (step, aliases) = match shape.members().get(position) {
                    Some(field) => (Step::Field(name), &field.aliases[..]),
                    None => (Step::Position(position), &[][..]),
                };
                self.add(
                    types,
                    ShapePart { shape: member, parent: at, step, aliases, leaves: 0..0 },
                    levels - 1,
                )
            })
        } else {
            self.leaves.push(at);
            true
        };
        let part = &mut self.parts[at];
        part.leaves = first..self.leaves.len();
        self.size +=
            1 + part.aliases.len() + part.name().map_or(0, |name| name.len() + part.leaves.len());
        fits
    }

    pub fn leaf_shapes(&self) -> impl Iterator<Item = &'a Shape> {
        self.leaves.iter().map(|&leaf| self.parts[leaf].shape)
    }

    fn members(&self) -> impl Iterator<Item = &ShapePart<'a>> {
        self.parts.iter().skip(1).filter(|part| part.parent == 0)
    }

    fn named(&self) -> Named<'a> {
        let mut named = Named::new();
        for part in self.parts.iter().filter(|part| !part.leaves.is_empty()) {
            if let Some(name) = part.name() {
                named.entry(name).or_default().extend(part.leaves.clone());
            }
        }
        named
    }

    /// Whether the two can be compared member by member. Members with no bytes may move freely.
    pub fn has_members_of(&self, old: &Self) -> bool {
        let old_names: HashSet<_> = old.members().filter_map(ShapePart::name).collect();
        let stays = |(was, is): (&ShapePart<'_>, &ShapePart<'_>)| {
            !is.leaves.is_empty()
                || was.name() == is.name()
                || is.name().is_none_or(|name| !old_names.contains(name))
        };
        self.parts[0].shape.keyword() == old.parts[0].shape.keyword()
            && self.members().map(|part| &part.leaves).eq(old.members().map(|part| &part.leaves))
            && old.members().zip(self.members()).all(stays)
    }

    /// The fields that are elsewhere than in `old`, as places in `parts`.
    pub fn moved_since(&self, old: &Self) -> Vec<usize> {
        let (was, is) = (old.named(), self.named());
        let left = losses(&was, &is);
        let (names, leaves): (HashSet<_>, HashSet<_>) = left.into_iter().unzip();
        self.arrivals(&was, |_, name, leaf| names.contains(name) || leaves.contains(&leaf))
    }

    /// The inner fields that changed places with those of another member, as when two members with
    /// no names of their own are swapped. A comparison by members would see only renames.
    pub fn exchanged_since(&self, old: &Self) -> Vec<usize> {
        let (was, is) = (old.named(), self.named());
        let old_names: HashSet<_> = old.members().filter_map(ShapePart::name).collect();
        let has_moved = |(was, is): (&ShapePart<'_>, &ShapePart<'_>)| {
            was.name() != is.name() && is.name().is_some_and(|name| old_names.contains(name))
        };
        if old.members().zip(self.members()).any(has_moved) {
            return Vec::new();
        }
        let member_of = Vec::from_iter(
            self.members()
                .enumerate()
                .flat_map(|(at, member)| member.leaves.clone().map(move |_| at)),
        );
        let (left, arrived) = (losses(&was, &is), losses(&is, &was));
        let within: HashSet<_> = left.iter().map(|&(name, leaf)| (name, member_of[leaf])).collect();
        let [gone, come] = [&left, &arrived]
            .map(|changes| changes.iter().map(|change| change.0).collect::<HashSet<_>>());
        let vacated: HashSet<_> =
            left.iter().filter(|(name, _)| come.contains(name)).map(|change| change.1).collect();
        self.arrivals(&was, |part, name, leaf| {
            part.parent != 0
                && gone.contains(name)
                && vacated.contains(&leaf)
                && !within.contains(&(name, member_of[leaf]))
        })
    }

    /// The fields that hold just what a field of another name held, as places in `parts`. Each comes
    /// with that name, and whether an alias vouches for it.
    pub fn renamed_since(&self, old: &Self) -> Vec<(usize, &'a str, bool)> {
        let (was, is) = (old.fields_by_leaves(), self.fields_by_leaves());
        let renamed = is.iter().filter_map(|(leaves, is)| {
            let was = was.get(leaves)?;
            let gone = || was.keys().filter(|name| !is.contains_key(*name));
            let come = || is.iter().filter(|(name, _)| !was.contains_key(*name)).map(|it| *it.1);
            let vouched = come().find_map(|at| {
                let mut aliases = self.parts[at].aliases.iter();
                let alias = aliases.find(|alias| was.contains_key(alias.as_str()))?;
                Some((at, alias.as_str(), true))
            });
            vouched.or_else(|| Some((come().next()?, *gone().next()?, false)))
        });
        renamed.collect()
    }

    /// For each run of leaves, the fields that hold just it, with their places in `parts`.
    fn fields_by_leaves(&self) -> BTreeMap<(usize, usize), BTreeMap<&'a str, usize>> {
        let mut fields = BTreeMap::<_, BTreeMap<_, _>>::new();
        for (at, part) in self.parts.iter().enumerate().filter(|(_, part)| !part.leaves.is_empty())
        {
            if let Some(name) = part.name() {
                fields.entry((part.leaves.start, part.leaves.end)).or_default().insert(name, at);
            }
        }
        fields
    }

    /// The fields with an old name that now cover another leaf, for which `counts` holds.
    fn arrivals(
        &self,
        was: &Named<'_>,
        counts: impl Fn(&ShapePart<'_>, &str, usize) -> bool,
    ) -> Vec<usize> {
        let has_arrived = |part: &ShapePart<'_>| {
            let Some((name, before)) = part.name().and_then(|name| was.get_key_value(name)) else {
                return false;
            };
            part.leaves.clone().any(|leaf| !before.contains(&leaf) && counts(part, name, leaf))
        };
        (0..self.parts.len()).filter(|&at| has_arrived(&self.parts[at])).collect()
    }
}

impl<'a> ShapePart<'a> {
    fn name(&self) -> Option<&'a str> {
        if let Step::Field(name) = self.step { Some(name) } else { None }
    }
}

/// Each name that both sides have, with each leaf that has it only in `from`.
fn losses<'a>(from: &Named<'a>, to: &Named<'_>) -> Vec<(&'a str, usize)> {
    let shared = from.iter().filter_map(|(&name, leaves)| Some((name, leaves, to.get(name)?)));
    shared.flat_map(|(name, from, to)| from.difference(to).map(move |&leaf| (name, leaf))).collect()
}
