//! Deserializes an event that was written at an older version, and converts it to the current type.
//! Snapshots, saved events and recordings all use this module.

use serde::de::{DeserializeOwned, Error};
use serde::{Deserialize, Deserializer};

use crate::event::{Event, Migrated, Original};

/// An event that can be deserialized from data of its current version, or of any earlier version that
/// `#[event(from = ..)]` leads back to.
pub trait Migrate: Event + DeserializeOwned {
    /// Deserializes an event that was written at a `version` other than `Self::VERSION`, and converts it to
    /// `Self`. It fails if that version is newer, or has no migration.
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

/// Deserializes an older version of `E`. It is implemented for the two marker types that `E::__Lineage` can
/// be. `Original` (`E` has no `#[event(from = ..)]`) always fails. `Migrated` deserializes the type that
/// `from` names, and converts it to `E`.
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

/// Deserializes an event that was written at an earlier version. The derive implements it for
/// `#[event(from = Old)]`, by calling `F`'s impl of [`ReadPrevious`] with that type `Old`. As in
/// [`MigratesFrom`](crate::event::MigratesFrom), `Old` is passed to `F`, and is not an associated type, so
/// that it can be private.
#[doc(hidden)]
pub trait MigratesOnRead<F>: Sized {
    fn read_previous<'de, D: Deserializer<'de>>(version: u32, input: D) -> Result<Self, D::Error>;
}

/// Deserializes an `Old`, which is the previous version of the event `New`, and converts it to a `New`. The
/// derived impl of [`MigratesOnRead`] calls this, and supplies the type `Old`.
#[doc(hidden)]
pub trait ReadPrevious<New, Old> {
    fn read_and_convert<'de, D: Deserializer<'de>>(version: u32, input: D)
    -> Result<New, D::Error>;
}

/// The only implementor of [`ReadPrevious`]: it deserializes an event as its previous version `Old`, and
/// converts that to the next version with `New::from`. It has no values, and exists only to be the `F` of
/// `MigratesOnRead<F>`, through which this module uses `Old` without having to name it.
pub enum Converting {}

impl<New: From<Old>, Old: Migrate> ReadPrevious<New, Old> for Converting {
    fn read_and_convert<'de, D: Deserializer<'de>>(
        version: u32,
        input: D,
    ) -> Result<New, D::Error> {
        Old::read_version(version, input).map(New::from)
    }
}
