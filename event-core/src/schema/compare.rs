//! Finds the changes between two schemas.

use core::ptr;
use std::collections::{BTreeSet, HashMap, HashSet};

use super::changes::{Change, Changes, Kind, MemberKind};
use super::model::Schema;
use super::shape::{EventSchema, MAX_DEPTH, Member, Shape};
use crate::encoding::error::Step;

/// Two crafted schemas can pair each type of one with each type of the other, so the work has a
/// limit, counted in bytes of names and paths. The largest schema file compares with itself within it.
const MAX_WORK: usize = 1 << 28;
/// What a shape or a change counts as, beside its text.
const ITEM_WORK: usize = 32;

impl Schema {
    /// What changed since `old`, and whom each change breaks.
    #[must_use]
    pub fn changes_from(&self, old: &Self) -> Changes {
        compare_schemas(old, self)
    }
}

/// Two schemas are equal if there are no [`Changes`] between them.
impl PartialEq for Schema {
    fn eq(&self, other: &Self) -> bool {
        self.changes_from(other).is_empty()
    }
}

impl Eq for Schema {}

fn compare_schemas(old: &Schema, new: &Schema) -> Changes {
    let report = Report { changes: Vec::new(), work: 0 };
    let mut comparison = Comparison { old, new, report, unchanged: HashSet::new() };
    let names: BTreeSet<_> =
        old.events.iter().chain(&new.events).map(|e| e.name.as_str()).collect();
    for name in names {
        match (old.position(name), new.position(name)) {
            (Some(was), Some(is)) => comparison.event(&old.events[was], &new.events[is]),
            (Some(_), None) => comparison.report(name, Kind::EventRemoved),
            (None, _) => comparison.report(name, Kind::EventAdded),
        }
        if comparison.report.is_full() {
            let (path, kind) = (name.to_owned(), Kind::TooLargeToCompare);
            comparison.report.changes = vec![Change { path, kind, old_version: None }];
            break;
        }
    }
    Changes(comparison.report.changes)
}

struct Report {
    changes: Vec<Change>,
    work: usize,
}

impl Report {
    fn is_full(&self) -> bool {
        self.work > MAX_WORK
    }

    fn add(&mut self, change: Change) {
        self.work += ITEM_WORK + change.path.len() + change.kind.to_string().len();
        self.changes.push(change);
    }
}

type ShapePair = (*const Shape, *const Shape);

struct Comparison<'a> {
    old: &'a Schema,
    new: &'a Schema,
    report: Report,
    /// Pairs that are known to be equal, so that a type that many events share is walked once.
    unchanged: HashSet<ShapePair>,
}

impl<'a> Comparison<'a> {
    fn report(&mut self, event: &str, kind: Kind) {
        if !self.report.is_full() {
            self.report.add(Change { path: event.to_owned(), kind, old_version: None });
        }
    }

    fn event(&mut self, old: &'a EventSchema, new: &'a EventSchema) {
        let (name, from, to) = (new.name.as_str(), old.version, new.version);
        if old.input != new.input {
            self.report(name, Kind::InputMark { is_input: new.input });
        }
        if to < from {
            return self.report(name, Kind::VersionLowered { from, to });
        }
        if to > from {
            self.report(
                name,
                Kind::VersionRaised { from, to, migrates: new.shape_at(from).is_some() },
            );
        }
        let earlier = old.migrates_from.iter().map(|old| (old.version, &old.shape));
        for (version, old_shape) in [(from, &old.shape)].into_iter().chain(earlier) {
            match new.shape_at(version) {
                Some(shape) => {
                    self.shapes(name, old_shape, shape, (version < to).then_some(version));
                }
                None if version < from => self.report(name, Kind::MigrationRemoved(version)),
                None => {}
            }
        }
        for version in new.migrates_from.iter().map(|old| old.version) {
            if version < from && old.shape_at(version).is_none() {
                self.report(name, Kind::MigrationAdded(version));
            }
        }
    }

    /// Goes breadth first, so each changed type is reported once, at its shortest path.
    fn shapes(&mut self, event: &'a str, old: &'a Shape, new: &'a Shape, old_version: Option<u32>) {
        let root = Place { old, new, parent: 0, step: Step::Event(event), depth: 0 };
        let found_before = self.report.changes.len();
        let mut shapes = ShapeComparison {
            places: vec![root],
            current: 0,
            report: &mut self.report,
            old_version,
        };
        let mut seen = HashSet::new();
        while let Some(&Place { old, new, depth, .. }) = shapes.places.get(shapes.current)
            && !shapes.report.is_full()
        {
            let (old, new) = (self.old.types.resolve(old), self.new.types.resolve(new));
            let pair = (ptr::from_ref(old), ptr::from_ref(new));
            if depth < MAX_DEPTH && !self.unchanged.contains(&pair) && seen.insert(pair) {
                shapes.compare(old, new);
            }
            shapes.current += 1;
        }
        if self.report.changes.len() == found_before {
            self.unchanged.extend(seen);
        }
    }
}

#[derive(Clone, Copy)]
struct Place<'a> {
    old: &'a Shape,
    new: &'a Shape,
    parent: usize,
    step: Step<'a>,
    depth: usize,
}

struct ShapeComparison<'a, 'r> {
    places: Vec<Place<'a>>,
    current: usize,
    report: &'r mut Report,
    old_version: Option<u32>,
}

impl<'a> ShapeComparison<'a, '_> {
    fn queue(&mut self, step: Step<'a>, old: &'a Shape, new: &'a Shape) {
        let depth = self.places[self.current].depth + 1;
        self.places.push(Place { old, new, parent: self.current, step, depth });
    }

    fn path(&self, place: usize) -> String {
        let Place { parent, step, .. } = self.places[place];
        if place == 0 { step.to_string() } else { self.path(parent) + &step.to_string() }
    }

    fn report(&mut self, step: Step<'_>, kind: Kind) {
        if !self.report.is_full() {
            let path = format!("{}{step}", self.path(self.current));
            self.report.add(Change { path, kind, old_version: self.old_version });
        }
    }

    fn compare(&mut self, old: &'a Shape, new: &'a Shape) {
        let children = old.children().chain(new.children());
        self.report.work += children.map(|(name, _)| ITEM_WORK + name.len()).sum::<usize>();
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
            _ => self
                .report(Step::Inside, Kind::Retyped { from: old.to_string(), to: new.to_string() }),
        }
    }

    /// The bytes know members by position alone. Names tell a rename from a move.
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

        let mut renamed = HashSet::new();
        let mut moved = Vec::new();
        let found_before = self.report.changes.len();
        for (at, member) in new.iter().enumerate() {
            let in_place = old.get(at).filter(|was| was.name == member.name).map(|_| at);
            match (in_place.or(old_positions.get(member.name.as_str()).copied()), old.get(at)) {
                (Some(was_at), _) => {
                    moved.extend((was_at != at).then_some(member));
                    self.queue(step(member), &old[was_at].shape, &member.shape);
                }
                (None, Some(was)) if is_gone(was) => {
                    renamed.insert(at);
                    self.report(step(member), Kind::Renamed { from: was.name.clone() });
                    self.queue(step(member), &was.shape, &member.shape);
                }
                (None, None) if kind == MemberKind::Variant => {
                    self.report(step(member), Kind::VariantAppended);
                }
                (None, _) => self.report(step(member), Kind::Added(kind)),
            }
        }
        for (at, member) in old.iter().enumerate() {
            // A repeated name, which serde allows, is gone if the list no longer reaches it.
            let is_cut_off = at >= new.len() && old_positions.len() < old.len();
            if (is_gone(member) || is_cut_off) && !renamed.contains(&at) {
                self.report(step(member), Kind::Removed(kind));
            }
        }
        // An insertion or a removal shifts the members after it, which is no news.
        let shifts = |change: &Change| matches!(change.kind, Kind::Added(_) | Kind::Removed(_));
        if !self.report.changes[found_before..].iter().any(shifts) {
            moved.into_iter().for_each(|member| self.report(step(member), Kind::Moved(kind)));
        }
    }
}
