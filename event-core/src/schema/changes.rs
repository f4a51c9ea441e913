//! The compatibility report: the kinds of change, whether each breaks recordings or peers, and the advice
//! for each.

use core::fmt::{self, Display, Formatter};
use core::slice;

use crate::printable::Printable;

/// The differences between two schemas, from [`Schema::changes_from`](crate::Schema::changes_from).
/// It prints as a report.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Changes(pub(crate) Vec<Change>);

/// One difference between two schemas.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Change {
    pub(super) path: String,
    pub(crate) kind: ChangeKind,
    /// If the change is in the shape of a version older than the event's current one in the new schema, the
    /// number of that version. Otherwise `None`.
    pub(super) old_version: Option<u32>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ChangeKind {
    EventAdded,
    EventRemoved,
    InputMark {
        is_input: bool,
    },
    VersionRaised {
        from: u32,
        to: u32,
        migrates: bool,
    },
    VersionLowered {
        from: u32,
        to: u32,
    },
    MigrationAdded(u32),
    MigrationRemoved(u32),
    VariantAppended,
    /// A field or a variant has another name at the same index. `is_same` says that it is known to be the
    /// same member, because it has the old name as an alias or is a field with no data. Otherwise it may
    /// be an unrelated member that took the old one's index.
    Renamed {
        from: String,
        is_same: bool,
    },
    AliasAdded(String),
    AliasRemoved(String),
    /// The shape changed, but the old bytes still decode to the same values, as when a struct becomes a
    /// tuple.
    Regrouped {
        from: String,
        to: String,
    },
    Added(MemberKind),
    Removed(MemberKind),
    Moved(MemberKind),
    Retyped {
        from: String,
        to: String,
    },
    TooLargeToCompare,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MemberKind {
    Field,
    Variant,
}

impl Changes {
    /// Returns whether a recording that the old build could open may fail to open in the new build.
    #[must_use]
    pub fn breaks_recordings(&self) -> bool {
        self.iter().any(Change::breaks_recordings)
    }

    /// Returns whether the two builds refuse each other's packets, unless one of them calls
    /// [`accept`](crate::Codec::accept). This is true whenever their fingerprints differ.
    #[must_use]
    pub fn breaks_peers(&self) -> bool {
        self.iter().any(Change::breaks_peers)
    }

    /// Whether nothing changed.
    #[must_use]
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Iterates over the changes, sorted by the name of their event.
    pub fn iter(&self) -> slice::Iter<'_, Change> {
        self.0.iter()
    }
}

impl<'a> IntoIterator for &'a Changes {
    type Item = &'a Change;
    type IntoIter = slice::Iter<'a, Change>;

    fn into_iter(self) -> Self::IntoIter {
        self.iter()
    }
}

impl Change {
    /// Returns the path to what changed, such as `Damage.source.kind`.
    #[must_use]
    pub fn path(&self) -> &str {
        &self.path
    }

    /// Returns whether this change may keep an old recording from opening. See
    /// [`Changes::breaks_recordings`].
    #[must_use]
    pub fn breaks_recordings(&self) -> bool {
        !matches!(
            self.kind,
            ChangeKind::EventAdded
                | ChangeKind::InputMark { .. }
                | ChangeKind::VersionRaised { migrates: true, .. }
                | ChangeKind::MigrationAdded(_)
                | ChangeKind::VariantAppended
                | ChangeKind::Renamed { is_same: true, .. }
                | ChangeKind::AliasAdded(_)
                | ChangeKind::Regrouped { .. }
        )
    }

    /// Returns whether this change makes the two builds refuse each other's packets. See
    /// [`Changes::breaks_peers`].
    #[must_use]
    pub fn breaks_peers(&self) -> bool {
        !matches!(
            self.kind,
            ChangeKind::MigrationAdded(_)
                | ChangeKind::MigrationRemoved(_)
                | ChangeKind::AliasAdded(_)
                | ChangeKind::AliasRemoved(_)
        )
    }

    pub(crate) fn advice(&self) -> String {
        let advice = match &self.kind {
            ChangeKind::EventRemoved => {
                "if it was renamed, keep the old name with `#[event(name = \"..\")]`; if it is gone \
                 or `transient` now, `skipping_unknown` opens old recordings and packets"
            }
            ChangeKind::VersionRaised { migrates: false, .. } | ChangeKind::MigrationRemoved(_) => {
                "keep the old type, and migrate from it with `#[event(from = ..)]` and `From`"
            }
            ChangeKind::VersionLowered { .. } => {
                "versions only rise; use the newer build, or restore the version"
            }
            ChangeKind::InputMark { .. } => {
                "update all peers together, since a `Codec` refuses what it has not marked; \
                 `feed_inputs` follows the new mark in old recordings too"
            }
            ChangeKind::MigrationAdded(_) => "recordings of that version now open",
            ChangeKind::TooLargeToCompare => {
                "one of them is unlikely to be a game's; check where they came from"
            }
            ChangeKind::Renamed { from, is_same: false } => {
                return format!(
                    "if it means the same, say so with `#[serde(alias = {from:?})]`; if not, keep the \
                     old type, raise `version`, and migrate with `#[event(version = .., from = ..)]`"
                );
            }
            ChangeKind::AliasAdded(_) => "recordings that have this name in its place now open",
            ChangeKind::AliasRemoved(_) => {
                "keep the alias for as long as recordings have that name"
            }
            ChangeKind::Regrouped { .. } => {
                "check that the values keep their order and their meaning"
            }
            _ if !self.breaks_recordings() => {
                "update all peers together, or give the old schema to the new build's `Codec::accept`"
            }
            _ if self.old_version.is_some() => {
                "an old version must keep the shape that it was released with"
            }
            ChangeKind::Added(MemberKind::Variant) | ChangeKind::Moved(MemberKind::Variant) => {
                "keep the variants in order, and add new ones at the end"
            }
            _ => {
                "undo this, or keep the old type, raise `version`, and migrate with \
                 `#[event(version = .., from = ..)]`"
            }
        };
        advice.to_owned()
    }
}

impl Display for ChangeKind {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let noun = |kind: &MemberKind| if *kind == MemberKind::Field { "field" } else { "variant" };
        match self {
            Self::EventAdded => write!(f, "event added"),
            Self::EventRemoved => write!(f, "event removed"),
            Self::InputMark { is_input: true } => write!(f, "now marked `input`"),
            Self::InputMark { is_input: false } => write!(f, "no longer marked `input`"),
            Self::VersionRaised { from, to, migrates } => {
                let migration = if *migrates { "with a" } else { "with no" };
                write!(f, "version raised from {from} to {to}, {migration} migration")
            }
            Self::VersionLowered { from, to } => write!(f, "version lowered from {from} to {to}"),
            Self::MigrationAdded(version) => write!(f, "migration from version {version} added"),
            Self::MigrationRemoved(version) => {
                write!(f, "migration from version {version} removed")
            }
            Self::VariantAppended => write!(f, "variant appended"),
            Self::Renamed { from, .. } => write!(f, "renamed from `{from}`"),
            Self::AliasAdded(alias) => write!(f, "alias `{alias}` added"),
            Self::AliasRemoved(alias) => write!(f, "alias `{alias}` removed"),
            Self::Regrouped { from, to } if from == to => {
                write!(f, "members regrouped, with the same bytes")
            }
            Self::Regrouped { from, to } => {
                write!(f, "changed from `{from}` to `{to}`, with the same bytes")
            }
            Self::Added(MemberKind::Field) => write!(f, "field added"),
            Self::Added(MemberKind::Variant) => write!(f, "variant inserted before others"),
            Self::Removed(kind) => write!(f, "{} removed", noun(kind)),
            Self::Moved(kind) => write!(f, "{} moved", noun(kind)),
            Self::Retyped { from, to } => write!(f, "type changed from `{from}` to `{to}`"),
            Self::TooLargeToCompare => write!(f, "the schemas differ too much to compare"),
        }
    }
}

impl Display for Change {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let (level, breaks) = match (self.breaks_recordings(), self.breaks_peers()) {
            (true, true) => ("error", "old recordings and old peers"),
            (true, false) => ("error", "old recordings"),
            (false, true) => ("warning", "old peers; old recordings still open"),
            (false, false) => ("note", "nothing"),
        };
        write!(f, "{level}: {}\n  --> {}", Printable(&self.kind), Printable(&self.path))?;
        if let Some(version) = self.old_version {
            write!(f, " (version {version})")?;
        }
        write!(f, "\n   = breaks: {breaks}\n   = help: {}", Printable(self.advice()))
    }
}

impl Display for Changes {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let Some((first, rest)) = self.0.split_first() else { return f.write_str("no changes") };
        write!(f, "{first}")?;
        rest.iter().try_for_each(|change| write!(f, "\n\n{change}"))
    }
}
