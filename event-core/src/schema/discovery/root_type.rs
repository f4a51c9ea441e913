//! All that discovery needs of a type, so that the rest is compiled once and not for each event.

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::probe::Probe;
use crate::encoding::error::Result;
use crate::encoding::limits::{Budget, Limits};
use crate::encoding::transcript::Transcript;

pub struct RootType {
    /// Builds a value, and then writes it.
    pub(super) build: fn(Probe<'_, '_>) -> Result<Result<Transcript>>,
    pub(super) reread: fn(&[u8], &mut Budget) -> Result<Transcript>,
    pub(super) samples: Result<Vec<Vec<u8>>>,
}

impl RootType {
    pub fn of<T: Serialize + DeserializeOwned>(samples: impl IntoIterator<Item = T>) -> Self {
        fn write(value: impl Serialize) -> Result<Transcript> {
            Transcript::of(&value, Limits::FOR_RECORDINGS)
        }

        fn write_all(samples: impl IntoIterator<Item: Serialize>) -> Result<Vec<Vec<u8>>> {
            // `collect` would compile a dozen adapters for each event.
            let mut written = Vec::new();
            for sample in samples {
                written.push(write(sample)?.bytes);
            }
            Ok(written)
        }

        Self {
            build: |probe| T::deserialize(probe).map(write),
            reread: Transcript::of_reread::<T>,
            samples: write_all(samples),
        }
    }
}
