//! Pairs the events of two schemas by name, and compares their versions, their migrations and their
//! shapes.

use std::collections::BTreeSet;

use super::shapes::ShapeComparison;
use crate::schema::changes::{Change, ChangeKind, Changes};
use crate::schema::model::Schema;
use crate::schema::shape::EventSchema;

impl Schema {
    /// Returns what changed from `old` to this schema, and whether each change breaks recordings or
    /// peers.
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
    let mut comparison = Comparison { shapes: ShapeComparison::new(&old.types, &new.types) };
    let names: BTreeSet<_> =
        old.events.iter().chain(&new.events).map(|e| e.name.as_str()).collect();
    for name in names {
        match (old.position(name), new.position(name)) {
            (Some(was), Some(is)) => comparison.event(&old.events[was], &new.events[is]),
            (Some(_), None) => comparison.report(name, ChangeKind::EventRemoved),
            (None, _) => comparison.report(name, ChangeKind::EventAdded),
        }
        if comparison.shapes.report.is_full() {
            let (path, kind) = (name.to_owned(), ChangeKind::TooLargeToCompare);
            comparison.shapes.report.changes = vec![Change { path, kind, old_version: None }];
            break;
        }
    }
    Changes(comparison.shapes.report.changes)
}

struct Comparison<'a> {
    shapes: ShapeComparison<'a>,
}

impl<'a> Comparison<'a> {
    fn report(&mut self, event: &str, kind: ChangeKind) {
        if !self.shapes.report.is_full() {
            self.shapes.report.add(Change { path: event.to_owned(), kind, old_version: None });
        }
    }

    fn event(&mut self, old: &'a EventSchema, new: &'a EventSchema) {
        let (name, from, to) = (new.name.as_str(), old.version, new.version);
        if old.input != new.input {
            self.report(name, ChangeKind::InputMark { is_input: new.input });
        }
        if to < from {
            return self.report(name, ChangeKind::VersionLowered { from, to });
        }
        if to > from {
            self.report(
                name,
                ChangeKind::VersionRaised { from, to, migrates: new.shape_at(from).is_some() },
            );
        }
        let earlier = old.migrates_from.iter().map(|old| (old.version, &old.shape));
        for (version, old_shape) in [(from, &old.shape)].into_iter().chain(earlier) {
            match new.shape_at(version) {
                Some(shape) => {
                    self.shapes.run(name, old_shape, shape, (version < to).then_some(version));
                }
                None if version < from => self.report(name, ChangeKind::MigrationRemoved(version)),
                None => {}
            }
        }
        for version in new.migrates_from.iter().map(|old| old.version) {
            if version < from && old.shape_at(version).is_none() {
                self.report(name, ChangeKind::MigrationAdded(version));
            }
        }
    }
}
