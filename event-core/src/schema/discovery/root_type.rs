//! Erases the type of an event, so that the rest of discovery is compiled once and not once for each
//! event.

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::probe::Probe;
use crate::encoding::error::Result;
use crate::encoding::limits::{Budget, Limits};
use crate::encoding::transcript::Transcript;

/// A type whose shape is to be discovered, reduced to the functions and samples that discovery needs.
pub struct RootType {
    /// Deserializes a value of the type from a `Probe`, which makes up the data, and then serializes that
    /// value. The outer error comes from deserializing, and the inner error from serializing.
    pub(super) build: fn(Probe<'_, '_>) -> Result<Result<Transcript>>,
    /// Decodes a value from bytes, and serializes it again.
    pub(super) reread: fn(&[u8], &mut Budget) -> Result<Transcript>,
    /// The encoded bytes of each sample that the user gave for the type.
    pub(super) samples: Result<Vec<Vec<u8>>>,
}

impl RootType {
    pub fn of<T: Serialize + DeserializeOwned>(samples: impl IntoIterator<Item = T>) -> Self {
        fn build<T: Serialize + DeserializeOwned>(
            probe: Probe<'_, '_>,
        ) -> Result<Result<Transcript>> {
            Ok(Transcript::of(&T::deserialize(probe)?, Limits::FOR_RECORDINGS))
        }

        fn write_all(samples: impl IntoIterator<Item: Serialize>) -> Result<Vec<Vec<u8>>> {
            // This is a loop because `collect` would instantiate a dozen iterator adapters for each type
            // of event.
            let mut written = Vec::new();
            for sample in samples {
                written.push(Transcript::of(&sample, Limits::FOR_RECORDINGS)?.bytes);
            }
            Ok(written)
        }

        Self { build: build::<T>, reread: Transcript::of_reread::<T>, samples: write_all(samples) }
    }
}
