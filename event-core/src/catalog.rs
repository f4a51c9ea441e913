//! A registry's stored events: their table, their migrations and their schema.

mod describe;
mod file_check;
mod lineage;
mod staged;
mod stored;
mod table;

pub use describe::Description;
pub use file_check::assert_schema_file;
pub use staged::Staged;
pub use stored::StoredEvent;
pub use table::SerdeRegistry;
