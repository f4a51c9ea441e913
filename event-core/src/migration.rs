//! Deserializes an event that was written at an older version, and converts it to the current type.
//! Snapshots, saved events and recordings all use this module.

use serde::de::{DeserializeOwned, Error};
use serde::{Deserialize, Deserializer};

use crate::event::{Event, Migrated, Original};

/// An event that can be deserialized, and whose earlier versions (named by `#[event(from = ..)]`) can be
/// too.
pub trait Migrate: Event + DeserializeOwned {
    /// Deserializes an event that was written at a `version` other than `Self::VERSION`, and converts it.
    /// It fails if that version is newer, or has no migration.
    fn read_other<'de, D: Deserializer<'de>>(version: u32, input: D) -> Result<Self, D::Error>;

    #[inline]
    fn read_version<'de, D: Deserializer<'de>>(version: u32, input: D) -> Result<Self, D::Error> {
        if version == Self::VERSION {
            Deserialize::deserialize(input)
        } else {
            Self::read_other(version, input)
        }
    }
}

impl<E: Event<__Lineage: ReadOlder<E>> + DeserializeOwned> Migrate for E {
    fn read_other<'de, D: Deserializer<'de>>(version: u32, input: D) -> Result<E, D::Error> {
        if version > E::VERSION {
            return Err(Error::custom(format_args!(
                "`{}` was written at version {version}, which is newer than this build's {}",
                E::NAME,
                E::VERSION
            )));
        }
        E::__Lineage::read_older(version, input)
    }
}

/// Deserializes an older version of `E`. It is implemented for the two types that `E::__Lineage` can be:
/// `Original` always fails, and `Migrated` reads the previous version and converts it.
pub trait ReadOlder<E> {
    fn read_older<'de, D: Deserializer<'de>>(version: u32, input: D) -> Result<E, D::Error>;
}

impl<E: Event> ReadOlder<E> for Original {
    fn read_older<'de, D: Deserializer<'de>>(version: u32, _: D) -> Result<E, D::Error> {
        Err(Error::custom(format_args!(
            "`{}` was written at version {version}, which has no migration; keep the old type, and \
             migrate from it with `#[event(from = ..)]` and `From`",
            E::NAME
        )))
    }
}

impl<E: MigratesOnRead<Converting>> ReadOlder<E> for Migrated {
    fn read_older<'de, D: Deserializer<'de>>(version: u32, input: D) -> Result<E, D::Error> {
        E::read_previous(version, input)
    }
}

/// Deserializes an event from an earlier version, by passing the type of the previous version to `F`'s
/// impl of [`ReadPrevious`]. The derive implements it for `#[event(from = ..)]`. As in
/// [`MigratesFrom`](crate::event::MigratesFrom), the indirection lets the previous version be a private
/// type.
#[doc(hidden)]
pub trait MigratesOnRead<F>: Sized {
    fn read_previous<'de, D: Deserializer<'de>>(version: u32, input: D) -> Result<Self, D::Error>;
}

/// The callback of [`MigratesOnRead`]: deserializes an `Old`, and converts it to `New`.
#[doc(hidden)]
pub trait ReadPrevious<New, Old> {
    fn read_and_convert<'de, D: Deserializer<'de>>(version: u32, input: D)
    -> Result<New, D::Error>;
}

/// The only implementor of [`ReadPrevious`]. It converts with `From`.
pub enum Converting {}

impl<New: From<Old>, Old: Migrate> ReadPrevious<New, Old> for Converting {
    fn read_and_convert<'de, D: Deserializer<'de>>(
        version: u32,
        input: D,
    ) -> Result<New, D::Error> {
        Old::read_version(version, input).map(New::from)
    }
}
