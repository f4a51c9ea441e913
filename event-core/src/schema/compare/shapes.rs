//! Finds the changes between an old shape and a new shape.
//!
//! The comparison keeps a queue of pairs of shapes, and starts with the two shapes of an event. For each
//! pair, it first checks whether structs and tuples were regrouped. If not, it matches the members of the
//! two shapes, reports those that were added, removed, renamed or moved, and queues the matched members
//! as new pairs.

use core::ptr;
use std::collections::{BTreeSet, HashMap, HashSet, VecDeque};

use super::regroup::{Groupings, ShapePair, ShapePart, Unfolded};
use super::report::{ChangeLog, ITEM_WORK};
use crate::encoding::error::Step;
use crate::schema::changes::{Change, ChangeKind, MemberKind};
use crate::schema::shape::{MAX_DEPTH, Member, Shape, Types};

/// The last step of a path to a part of an event, such as `.x` in `Moved.to.x`. `parent` is the index in
/// `ShapeComparison::paths` of the step before it.
#[derive(Clone, Copy)]
struct PathStep<'a> {
    parent: usize,
    step: Step<'a>,
}

pub struct ShapeComparison<'a> {
    old_types: &'a Types,
    new_types: &'a Types,
    /// The paths, such as `Moved.to.x`, to the parts of the current event that have been reached so far. Each
    /// entry has a path's last step and the index of the step before it. A path is identified by its index
    /// here, and is turned into text only if a change is reported at it.
    paths: Vec<PathStep<'a>>,
    /// The index in `paths` of the path to the part of the event whose old and new shapes are being compared.
    current: usize,
    /// The old and new shapes that are yet to be compared, each pair with the index of its path in
    /// `paths`.
    pairs: VecDeque<(usize, &'a Shape, &'a Shape)>,
    pub report: ChangeLog,
    groupings: Groupings<'a>,
    /// Pairs of an old and a new shape that are known to be equal, so that a type that many events share is
    /// compared once.
    unchanged: HashSet<ShapePair>,
    /// Which version of the event the two shapes describe, or `None` if it is the event's latest version in
    /// the new schema. Each reported change is labelled with it.
    old_version: Option<u32>,
}

impl<'a> ShapeComparison<'a> {
    pub fn new(old_types: &'a Types, new_types: &'a Types) -> Self {
        let groupings = Groupings::new(old_types, new_types);
        let (paths, current, pairs, report, unchanged, old_version) = Default::default();
        Self {
            old_types,
            new_types,
            paths,
            current,
            pairs,
            report,
            groupings,
            unchanged,
            old_version,
        }
    }

    /// Compares two shapes of `event`, and adds the changes to the report. The search is breadth first,
    /// so each changed type is reported once, at its shortest path. It needs no limit on its depth, since
    /// it compares each pair only once, even in a recursive type.
    pub fn run(
        &mut self,
        event: &'a str,
        old: &'a Shape,
        new: &'a Shape,
        old_version: Option<u32>,
    ) {
        self.paths = vec![PathStep { parent: 0, step: Step::Event(event) }];
        (self.pairs, self.old_version) = (VecDeque::from([(0, old, new)]), old_version);
        let found_before = self.report.changes.len();
        let mut seen = HashSet::new();
        while let Some((place, old, new)) = self.pairs.pop_front()
            && !self.report.is_full()
        {
            let (old, new) = (self.old_types.resolve(old), self.new_types.resolve(new));
            let pair = (ptr::from_ref(old), ptr::from_ref(new));
            if !self.unchanged.contains(&pair) && seen.insert(pair) {
                self.current = place;
                self.compare(old, new);
            }
        }
        if self.report.changes.len() == found_before {
            self.unchanged.extend(seen);
        }
    }

    fn queue(&mut self, step: Step<'a>, old: &'a Shape, new: &'a Shape) {
        self.pairs.push_back((self.paths.len(), old, new));
        self.paths.push(PathStep { parent: self.current, step });
    }

    fn path(&self, mut place: usize) -> String {
        let mut steps = vec![self.paths[place].step];
        while place != 0 {
            place = self.paths[place].parent;
            steps.push(self.paths[place].step);
        }
        steps.iter().rev().map(Step::to_string).collect()
    }

    fn report(&mut self, step: Step<'_>, kind: ChangeKind) {
        self.report_at(self.current, step, kind);
    }

    fn report_at(&mut self, place: usize, step: Step<'_>, kind: ChangeKind) {
        if !self.report.is_full() {
            let path = format!("{}{step}", self.path(place));
            self.report.add(Change { path, kind, old_version: self.old_version });
        }
    }

    fn report_regrouped(&mut self, old: &Shape, new: &Shape) {
        self.report(
            Step::Inside,
            ChangeKind::Regrouped { from: old.to_string(), to: new.to_string() },
        );
    }

    /// Checks whether `new` reads the bytes of `old` with the same meaning, although they are different
    /// kinds of shape, such as a `char` and a string. If so, returns the pairs of shapes inside them that
    /// must still be compared.
    fn recast(
        &self,
        old: &'a Shape,
        new: &'a Shape,
    ) -> Option<Vec<(Step<'a>, &'a Shape, &'a Shape)>> {
        let (was, is) =
            (|shape| self.old_types.resolve(shape), |shape| self.new_types.resolve(shape));
        Some(match (old, new) {
            (Shape::Char, Shape::String) => Vec::new(),
            (Shape::Bytes, Shape::Seq(element)) if *is(element) == Shape::U8 => Vec::new(),
            (Shape::Seq(element), Shape::Bytes) if *was(element) == Shape::U8 => Vec::new(),
            (Shape::Option(old), Shape::Enum(variants)) => match &variants[..] {
                [none, some, ..] if *is(&none.shape) == Shape::Unit => {
                    vec![(Step::Variant(&some.name), &**old, &some.shape)]
                }
                _ => return None,
            },
            (Shape::Enum(variants), Shape::Option(new)) => match &variants[..] {
                [none, some] if *was(&none.shape) == Shape::Unit => {
                    vec![(Step::Inside, &some.shape, &**new)]
                }
                _ => return None,
            },
            // A map may become a sequence of pairs, but not the reverse: pairs with equal keys would be
            // lost.
            (Shape::Map(entry), Shape::Seq(element)) => match is(element) {
                pair @ (Shape::Tuple(_) | Shape::Struct(_)) if pair.children().count() == 2 => {
                    entry
                        .iter()
                        .zip(pair.children())
                        .map(|(old, (_, new))| (Step::Element, old, new))
                        .collect()
                }
                _ => return None,
            },
            _ => return None,
        })
    }

    /// Checks whether `old` and `new` hold the same values, but nested differently in structs and tuples,
    /// such as `(a, b, c)` and `((a, b), c)`. If so, it reports the new nesting or the fields that moved.
    /// Returns `false` if it reported nothing; the caller must then compare the shapes member by member.
    fn regroup(&mut self, old: &'a Shape, new: &'a Shape) -> bool {
        let mut spend = |size| {
            self.report.work += ITEM_WORK + size;
            !self.report.is_full()
        };
        if self.groupings.are_alike(old, new, MAX_DEPTH, &mut spend) {
            return false;
        }
        let (mut was, mut is) = (Unfolded::default(), Unfolded::default());
        let fits = was.unfold(self.old_types, old) && is.unfold(self.new_types, new);
        self.report.work += ITEM_WORK * (was.size + is.size);
        let may_agree = |(old, new): (&'a Shape, &'a Shape)| {
            old.keyword() == new.keyword() || self.recast(old, new).is_some()
        };
        if !fits
            || self.report.is_full()
            || was.leaves.len() != is.leaves.len()
            || !was.leaf_shapes().zip(is.leaf_shapes()).all(may_agree)
        {
            return false;
        }

        // Add a path to `paths` for the new shape and for each member nested in it, so that the path of
        // `is.parts[n]` has the index `first + n`.
        let first = self.paths.len();
        self.paths.push(PathStep { parent: self.current, step: Step::Inside });
        let place =
            |part: &ShapePart<'a>| PathStep { parent: first + part.parent, step: part.step };
        self.paths.extend(is.parts[1..].iter().map(place));

        let has_same_members = is.has_members_of(&was);
        let moved = if has_same_members { is.exchanged_since(&was) } else { is.moved_since(&was) };
        for &part in &moved {
            self.report_at(first + part, Step::Inside, ChangeKind::Moved(MemberKind::Field));
        }
        if moved.is_empty() && !has_same_members {
            self.report_regrouped(old, new);
            for (part, from, is_same) in is.renamed_since(&was) {
                let kind = ChangeKind::Renamed { from: from.to_owned(), is_same };
                self.report_at(first + part, Step::Inside, kind);
            }
            let leaves = was.leaf_shapes().zip(&is.leaves);
            self.pairs.extend(leaves.map(|(old, &leaf)| (first + leaf, old, is.parts[leaf].shape)));
        }
        !(has_same_members && moved.is_empty())
    }

    fn compare(&mut self, old: &'a Shape, new: &'a Shape) {
        let children = old.children().chain(new.children());
        let aliases = old.members().iter().chain(new.members()).flat_map(|member| &member.aliases);
        let names = children.map(|(name, _)| name).chain(aliases.map(String::as_str));
        self.report.work += names.map(|name| ITEM_WORK + name.len()).sum::<usize>();
        if self.regroup(old, new) {
            return;
        }
        match (old, new) {
            (Shape::Option(old), Shape::Option(new)) => self.queue(Step::Inside, old, new),
            (Shape::Seq(old), Shape::Seq(new)) => self.queue(Step::Element, old, new),
            (Shape::Map(old), Shape::Map(new)) => {
                self.queue(Step::Key, &old[0], &new[0]);
                self.queue(Step::Element, &old[1], &new[1]);
            }
            (Shape::Tuple(old), Shape::Tuple(new)) if old.len() == new.len() => {
                for (position, (old, new)) in old.iter().zip(new).enumerate() {
                    self.queue(Step::Position(position), old, new);
                }
            }
            (Shape::Struct(old), Shape::Struct(new)) => self.members(MemberKind::Field, old, new),
            (Shape::Enum(old), Shape::Enum(new)) => self.members(MemberKind::Variant, old, new),
            _ if old == new => {}
            _ => match self.recast(old, new) {
                Some(inside) => {
                    self.report_regrouped(old, new);
                    inside.into_iter().for_each(|(step, old, new)| self.queue(step, old, new));
                }
                None => self.report(
                    Step::Inside,
                    ChangeKind::Retyped { from: old.to_string(), to: new.to_string() },
                ),
            },
        }
    }

    /// Reports the serde aliases that a field or a variant gained or lost. An alias that equals the member's
    /// old or new name is skipped, since it belongs to a rename.
    fn aliases(&mut self, step: Step<'a>, old: &Member, new: &Member) {
        let [was, is] = [old, new].map(|member| BTreeSet::from_iter(&member.aliases));
        for &alias in was.symmetric_difference(&is) {
            if *alias != old.name && *alias != new.name {
                let kind = if is.contains(alias) {
                    ChangeKind::AliasAdded
                } else {
                    ChangeKind::AliasRemoved
                };
                self.report(step, kind(alias.clone()));
            }
        }
    }

    /// Compares the fields of two structs, or the variants of two enums. The bytes identify a member only
    /// by its index, so names and aliases are used to tell a rename from a move.
    fn members(&mut self, kind: MemberKind, old: &'a [Member], new: &'a [Member]) {
        let step = |member: &'a Member| match kind {
            MemberKind::Field => Step::Field(&member.name),
            MemberKind::Variant => Step::Variant(&member.name),
        };
        let positions = |members: &'a [Member]| -> HashMap<&str, usize> {
            members.iter().enumerate().map(|(at, member)| (member.name.as_str(), at)).collect()
        };
        let (old_positions, new_positions) = (positions(old), positions(new));
        let is_gone = |member: &Member| !new_positions.contains_key(member.name.as_str());
        let aliased: HashSet<_> = new.iter().flat_map(|member| &member.aliases).collect();

        let mut taken = HashSet::new();
        let mut moved = Vec::new();
        let found_before = self.report.changes.len();
        for (at, member) in new.iter().enumerate() {
            let in_place = old.get(at).filter(|was| was.name == member.name).map(|_| at);
            let old_position = |name: &String| old_positions.get(name.as_str()).copied();
            let is_alias_here = old.get(at).is_some_and(|was| member.aliases.contains(&was.name));
            let moved_alias = || {
                let mut indices = member.aliases.iter().filter_map(old_position);
                indices.find(|&was_at| !is_alias_here && is_gone(&old[was_at]))
            };
            // Find the old field or variant that corresponds to this new one. It is the one with the same
            // name, or else one at another index whose name is no longer used and is now an alias of this
            // member. If there is neither, this member may be the old one at the same index, renamed.
            match (in_place.or(old_position(&member.name)).or_else(moved_alias), old.get(at)) {
                (Some(was_at), _) => {
                    taken.insert(was_at);
                    moved.extend((was_at != at).then_some(member));
                    self.aliases(step(member), &old[was_at], member);
                    self.queue(step(member), &old[was_at].shape, &member.shape);
                }
                (None, Some(was))
                    if is_gone(was) && (is_alias_here || !aliased.contains(&was.name)) =>
                {
                    taken.insert(at);
                    let is_empty = *self.new_types.resolve(&member.shape) == Shape::Unit;
                    let is_same = is_alias_here || (kind == MemberKind::Field && is_empty);
                    self.report(
                        step(member),
                        ChangeKind::Renamed { from: was.name.clone(), is_same },
                    );
                    self.aliases(step(member), was, member);
                    self.queue(step(member), &was.shape, &member.shape);
                }
                (None, None) if kind == MemberKind::Variant => {
                    self.report(step(member), ChangeKind::VariantAppended);
                }
                (None, _) => self.report(step(member), ChangeKind::Added(kind)),
            }
        }
        for (at, member) in old.iter().enumerate() {
            // serde allows two members to have the same name, and then a name does not show that one was
            // removed. In that case, each old member past the end of the new list counts as removed.
            let is_cut_off = at >= new.len() && old_positions.len() < old.len();
            if (is_gone(member) && !taken.contains(&at)) || is_cut_off {
                self.report(step(member), ChangeKind::Removed(kind));
            }
        }
        // An insertion or a removal shifts all the members after it, so moves are reported only if there
        // was neither.
        let shifts =
            |change: &Change| matches!(change.kind, ChangeKind::Added(_) | ChangeKind::Removed(_));
        if !self.report.changes[found_before..].iter().any(shifts) {
            moved.into_iter().for_each(|member| self.report(step(member), ChangeKind::Moved(kind)));
        }
    }
}
