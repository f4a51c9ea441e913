//! A registry's stored events: their table, their migrations and their schema.

mod describe;
mod file_check;
mod lineage;
mod saved;
mod staged;
mod stored;
mod table;

pub use describe::{Description, EventSubject};
pub use file_check::assert_schema_file;
pub use lineage::{Versioned, decode_block};
pub use saved::{LoadedQueue, SavedQueue};
pub use staged::Staged;
#[cfg(feature = "record")]
pub use stored::QueueState;
pub use stored::StoredEvent;
pub use table::SerdeRegistry;
