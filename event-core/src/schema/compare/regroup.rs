//! Compares structs and tuples that nest the same values in different ways.
//!
//! Structs, tuples and units add no bytes of their own. They only *group* other shapes, and so are called
//! *groups* here, which has nothing to do with a plugin's registry. A *leaf* is any other shape: a
//! scalar, an option, a collection or an enum. Leaves are numbered in the order in which they are
//! written.
//!
//! Two shapes with the same leaves have the same bytes, however the leaves are grouped. They are taken to
//! have the same meaning too, unless the name of a field shows that a value has moved. With `f32` leaves:
//!
//! | old | new | result |
//! |---|---|---|
//! | `{ x, y, speed }` | `{ at: { x, y }, speed }` | regrouped: each old name still covers its leaf |
//! | `{ x, y, speed }` | `{ speed, at: { x, y } }` | moved: `speed` was leaf 2, and is leaf 0 |
//!
//! `Groupings` quickly recognizes the usual case, in which the grouping has not changed. Otherwise each
//! shape is expanded into an `Unfolded`, which knows the leaves that each field covers.

use core::ops::Range;
use core::ptr;
use std::collections::{BTreeMap, HashMap, HashSet};

use crate::encoding::error::Step;
use crate::schema::shape::{MAX_DEPTH, Shape, Types};

/// The most parts (nested members, at any depth) that one struct or tuple is expanded into, since a crafted
/// schema could expand without end. A shape with more parts is compared one direct member at a time instead.
const MAX_PARTS: usize = 1 << 16;

/// The addresses of an old shape and a new shape, as a key for caching their comparison.
pub type ShapePair = (*const Shape, *const Shape);

fn is_group(shape: &Shape) -> bool {
    matches!(shape, Shape::Struct(_) | Shape::Tuple(_) | Shape::Unit)
}

/// Checks whether an old and a new shape have the same nesting of structs and tuples, with the same field
/// names, and caches the answers.
pub struct Groupings<'a> {
    old: &'a Types,
    new: &'a Types,
    known: HashMap<ShapePair, bool>,
}

impl<'a> Groupings<'a> {
    pub fn new(old: &'a Types, new: &'a Types) -> Self {
        Self { old, new, known: HashMap::new() }
    }

    /// Returns whether `old` and `new` have the same nesting of structs and tuples and the same field
    /// names, down to `levels` levels. The other shapes inside them are not compared.
    ///
    /// `spend` is called with the size of each pair that is examined. If it returns `false`, so does this
    /// method.
    pub fn are_alike(
        &mut self,
        old: &Shape,
        new: &Shape,
        levels: usize,
        spend: &mut impl FnMut(usize) -> bool,
    ) -> bool {
        let (old, new) = (self.old.resolve(old), self.new.resolve(new));
        if !(is_group(old) || is_group(new)) {
            return true;
        }
        // The answer is remembered for every pair above this one, so it must be the safe one. `false` only
        // makes the caller look more closely.
        if levels == 0 {
            return false;
        }
        let pair = (ptr::from_ref(old), ptr::from_ref(new));
        if let Some(&known) = self.known.get(&pair) {
            return known;
        }
        // Assume that the pair is alike while its members are examined, so that a recursive type
        // terminates.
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

/// A shape with all its nested structs and tuples expanded into a flat list. The shapes that remain, such
/// as scalars, options and collections, are its *leaves*.
#[derive(Default)]
pub struct Unfolded<'a> {
    /// The shape itself, followed by all its nested members. Each member comes before the members inside
    /// it.
    pub parts: Vec<ShapePart<'a>>,
    /// The index in `parts` of each leaf, in the order in which the leaves are written.
    pub leaves: Vec<usize>,
    /// An estimate of the work of comparing these parts, to count against the comparison's limit.
    pub size: usize,
}

/// The root of an unfolded shape, or a member of a struct or a tuple inside it.
pub struct ShapePart<'a> {
    pub shape: &'a Shape,
    /// The index in `Unfolded::parts` of the struct or the tuple that holds this part. It is 0 for the
    /// root too.
    pub parent: usize,
    pub step: Step<'a>,
    aliases: &'a [String],
    /// The leaves (shapes other than structs, tuples and units) that this part is or contains, as a range of
    /// `Unfolded::leaves`.
    leaves: Range<usize>,
}

/// Maps each field name to the leaves (shapes other than structs, tuples and units) that lie in fields of
/// that name. Leaves are numbered in the order in which they are written.
type Named<'a> = HashMap<&'a str, HashSet<usize>>;

impl<'a> Unfolded<'a> {
    /// Expands `shape` into this list. Returns `false` if the shape is too deep or has too many parts.
    pub fn unfold(&mut self, types: &'a Types, shape: &'a Shape) -> bool {
        self.add(
            types,
            ShapePart { shape, parent: 0, step: Step::Inside, aliases: &[], leaves: 0..0 },
            MAX_DEPTH,
        )
    }

    fn add(&mut self, types: &'a Types, part: ShapePart<'a>, levels: usize) -> bool {
        let at = self.parts.len();
        let first_leaf = self.leaves.len();
        let shape = types.resolve(part.shape);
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
        part.leaves = first_leaf..self.leaves.len();
        self.size +=
            1 + part.aliases.len() + part.name().map_or(0, |name| name.len() + part.leaves.len());
        fits
    }

    pub fn leaf_shapes(&self) -> impl Iterator<Item = &'a Shape> {
        self.leaves.iter().map(|&leaf| self.parts[leaf].shape)
    }

    /// Returns the direct members of the root shape.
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

    /// Returns whether this shape and `old` can be compared member by member. They must be of the same kind,
    /// and each direct member must contain the same range of leaves (scalars, options, collections and enums)
    /// as the old member at its index.
    ///
    /// The result is also `false` if a field that takes no bytes has moved. Such a move is harmless, but
    /// a comparison by members would report it as a break.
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

    /// Returns the fields that have moved since `old`, as indices in `parts`. The leaves (scalars, options,
    /// collections and enums) are numbered in the order in which they are written. A field has moved if its
    /// name now holds a leaf number that it did not hold in `old`, and either it no longer holds one that it
    /// did, or it took the new one from a name that still exists.
    pub fn moved_since(&self, old: &Self) -> Vec<usize> {
        let (was, is) = (old.named(), self.named());
        let lost = losses(&was, &is);
        let (names, leaves): (HashSet<_>, HashSet<_>) = lost.into_iter().unzip();
        self.arrivals(&was, |_, name, leaf| names.contains(name) || leaves.contains(&leaf))
    }

    /// Returns the nested fields that have traded places with fields of another direct member, as indices
    /// in `parts`. An example is `({ x }, { dx })` becoming `({ dx }, { x })`, where a comparison member
    /// by member would see only two renames.
    pub fn exchanged_since(&self, old: &Self) -> Vec<usize> {
        let (was, is) = (old.named(), self.named());
        let old_names: HashSet<_> = old.members().filter_map(ShapePart::name).collect();
        let has_moved = |(was, is): (&ShapePart<'_>, &ShapePart<'_>)| {
            was.name() != is.name() && is.name().is_some_and(|name| old_names.contains(name))
        };
        // If a direct member has kept its name but changed its index, the member-by-member comparison reports
        // that.
        if old.members().zip(self.members()).any(has_moved) {
            return Vec::new();
        }
        // For each leaf (scalar, option, collection or enum), the index of the direct member that contains
        // it.
        let member_of = Vec::from_iter(
            self.members()
                .enumerate()
                .flat_map(|(at, member)| member.leaves.clone().map(move |_| at)),
        );
        let (lost, gained) = (losses(&was, &is), losses(&is, &was));
        // A field name that moved within one direct member is not reported here, but when that member is
        // compared.
        let within: HashSet<_> = lost.iter().map(|&(name, leaf)| (name, member_of[leaf])).collect();
        let [gone, come] = [&lost, &gained]
            .map(|changes| changes.iter().map(|change| change.0).collect::<HashSet<_>>());
        // The leaves that a field name has moved away from: the name no longer holds them, and holds some
        // leaf that it did not hold before.
        let vacated: HashSet<_> =
            lost.iter().filter(|(name, _)| come.contains(name)).map(|change| change.1).collect();
        self.arrivals(&was, |part, name, leaf| {
            part.parent != 0
                && gone.contains(name)
                && vacated.contains(&leaf)
                && !within.contains(&(name, member_of[leaf]))
        })
    }

    /// Returns the renamed fields: those that contain exactly the leaves (scalars, options, collections and
    /// enums) that a field of another name contained in `old`. Each item has the field's index in `parts`,
    /// the old name, and whether the field has that name as an alias.
    pub fn renamed_since(&self, old: &Self) -> Vec<(usize, &'a str, bool)> {
        let (was, is) = (old.fields_by_leaves(), self.fields_by_leaves());
        let renamed = is.iter().filter_map(|(leaves, is)| {
            let was = was.get(leaves)?;
            let gone = || was.keys().filter(|name| !is.contains_key(*name));
            let come = || is.iter().filter(|(name, _)| !was.contains_key(*name)).map(|it| *it.1);
            let by_alias = come().find_map(|at| {
                let mut aliases = self.parts[at].aliases.iter();
                let alias = aliases.find(|alias| was.contains_key(alias.as_str()))?;
                Some((at, alias.as_str(), true))
            });
            by_alias.or_else(|| Some((come().next()?, *gone().next()?, false)))
        });
        renamed.collect()
    }

    /// Groups the fields by the range of `leaves` that they contain, which is the same for a field and the
    /// only field inside it. Each range maps to the names of those fields and their indices in `parts`.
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

    /// Returns the indices in `parts` of the fields that have gained a leaf (a scalar, option, collection or
    /// enum). Such a field's name is in the old shape's map `was`, and the field contains a leaf that `was`
    /// does not list for that name. Only the leaves for which `counts` returns `true` are considered.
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

/// Returns each pair of a field name and a leaf's number that `from` lists for that name and `to` does not.
/// (A leaf is a scalar, option, collection or enum.) Names that `to` lacks altogether are left out.
fn losses<'a>(from: &Named<'a>, to: &Named<'_>) -> Vec<(&'a str, usize)> {
    let shared = from.iter().filter_map(|(&name, leaves)| Some((name, leaves, to.get(name)?)));
    shared.flat_map(|(name, from, to)| from.difference(to).map(move |&leaf| (name, leaf))).collect()
}
