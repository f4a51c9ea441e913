//! Reads any recording without the game's code, using the schema in the recording's header. `eventlog` is
//! built on this module.
//!
//! A [`Reader`] goes through the file entry by entry. Each frame has a [`Block`] for each type of event
//! that occurs in it, and a block yields its events as [`Value`]s. With the feature `runner`, a `State`
//! shows the game's state in a checkpoint or a save.
//!
//! # Print every event
//!
//! ```
//! use event_core::inspect::{Entry, Reader};
//! # use event_core::{Recorder, prelude::*};
//! # #[derive(Event, serde::Serialize, serde::Deserialize)]
//! # struct Damage { amount: u32 }
//! # events!(<Damage>);
//! # let (mut recorder, mut events) = (Recorder::seekable(Vec::new(), &[])?, Events::new());
//! # events.send(Damage { amount: 9 });
//! # events.swap_buffers();
//! # recorder.record(&events)?;
//! # let file = recorder.finish()?;
//!
//! let mut reader = Reader::new(file.as_slice())?;
//! let mut lines = Vec::new();
//! while let Some(entry) = reader.next_entry()? {
//!     let Entry::Frame { frame, .. } = entry else { continue };
//!     for block in reader.blocks()? {
//!         for event in block.events() {
//!             lines.push(format!("{frame} {}", event?));
//!         }
//!     }
//! }
//! assert_eq!(lines, ["0 Damage { amount: 9 }"]);
//! # Ok::<(), event_core::RecordingError>(())
//! ```
//!
//! | to | use |
//! |---|---|
//! | go to a frame | [`Reader::seek_frame`] |
//! | return straight to an entry, even with no checkpoint near it | [`Reader::bookmark`] and [`Reader::go_to`] |
//! | see the inputs of a runner's frame | [`Reader::inputs`] |
//! | find which variant of an enum an event is | [`Reader::variant_names`] and [`Value::variant`] |
//! | look into a runner's checkpoint | [`Reader::seek_checkpoint`] and `State::of` |
//! | look into a runner's save | `State::of_save` |
//! | compare two frames | [`Reader::first_difference`] |
//! | print a name or metadata from the file | [`printable`] |

mod block;
mod reader;
#[cfg(feature = "runner")]
mod state;
mod text;

pub use crate::dynamic::Value;
pub use crate::record::file::{Bookmark, Entry, is_recording};
#[cfg(feature = "runner")]
pub use crate::state::save_file::is_save;
pub use block::Block;
pub use reader::Reader;
#[cfg(feature = "runner")]
pub use state::State;
pub use text::printable;
