//! Reads an event that was written at an older version. Snapshots, saves and recordings share it.

use serde::de::{DeserializeOwned, Error};
use serde::{Deserialize, Deserializer};

use crate::event::{Event, Migrated, Original};

/// An event that can be deserialized, as can all the versions that it migrates from.
pub trait Migrate: Event + DeserializeOwned {
    /// Reads an event of another version than this one.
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

/// Has `F` read the version before an event, as [`MigratesFrom`](crate::event::MigratesFrom) names it.
#[doc(hidden)]
pub trait MigratesOnRead<F>: Sized {
    fn read_previous<'de, D: Deserializer<'de>>(version: u32, input: D) -> Result<Self, D::Error>;
}

#[doc(hidden)]
pub trait ReadPrevious<New, Old> {
    fn read_and_convert<'de, D: Deserializer<'de>>(version: u32, input: D)
    -> Result<New, D::Error>;
}

pub enum Converting {}

impl<New: From<Old>, Old: Migrate> ReadPrevious<New, Old> for Converting {
    fn read_and_convert<'de, D: Deserializer<'de>>(
        version: u32,
        input: D,
    ) -> Result<New, D::Error> {
        Old::read_version(version, input).map(New::from)
    }
}
