//! Reads any recording without the game's code, by the schema in its header. `eventlog` is built
//! on this.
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
//! | come back to a place at once, with no checkpoint near | [`Reader::bookmark`] and [`Reader::go_to`] |
//! | see what entered a runner's frame | [`Reader::inputs`] |
//! | tell an enum's events apart | [`Reader::variant_names`] and [`Value::variant`] |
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
