//! Typed, double-buffered events for games and simulations that run their own loop.
//!
//! [`events!`] generates a plain struct with one queue for each type of event. It costs what a
//! hand-written struct of `Vec`s costs, and an event that is not in the list does not compile.
//!
//! ```
//! use event_core::prelude::*;
//!
//! #[derive(Event)]
//! struct Damage { amount: u32 }
//! #[derive(Event)]
//! struct PlayerDied;
//!
//! events!(pub struct GameEvents<Damage, PlayerDied>);
//!
//! fn combat(inbox: &impl Reads<Damage>, outbox: &mut impl Sends<PlayerDied>) {
//!     for damage in inbox.read::<Damage>() {
//!         if damage.amount > 99 {
//!             outbox.send(PlayerDied);
//!         }
//!     }
//! }
//!
//! let mut events = GameEvents::new();
//! events.send(Damage { amount: 100 });
//! events.swap_buffers();
//! let (inbox, mut outbox) = events.split();
//! combat(&inbox, &mut outbox);
//! assert_eq!(events.player_died.pending_len(), 1);
//! ```
//!
//! An event is *pending* from its send to the next `swap_buffers`, and *readable* from there to
//! the swap after. A *frame* is the time between two swaps.
//!
//! # Features
//!
//! Features only add, and none puts a bound on an event that compiled without it.
//!
//! | feature | adds |
//! |---|---|
//! | none | `no_std` with no allocator: the macros, [`RingQueue`], [`EventReader`], [`Edits`], [`Log`] |
//! | `alloc` | `EventQueue`, `HistoryQueue`, `CoalescingQueue`, `Timers`, `Intervals`, `EventIndex`, `Deferred`, `EffectGate` |
//! | `std` (default) | `Mailbox` |
//! | `serde` | `Serialize` and `Deserialize` for queues, readers and timers; works without `std` |
//! | `rayon` | `Workers` |
//! | `trace` | `Trace`; reads then change a registry, so a `const` can no longer borrow one, but a `static` can |
//! | `schema` | `Schema`, compatibility reports, packets (`Codec`), `Checksum`, `save` |
//! | `record` | `Recorder`, `Replay`, `FlightRecorder`, `inspect` |
//! | `runner` | `Simulation`, `Runner`, `Playback`, `tools` |

#![cfg_attr(not(feature = "std"), no_std)]

#[cfg(feature = "alloc")]
extern crate alloc;

mod access;
#[cfg(feature = "schema")]
mod catalog;
mod delivery;
#[cfg(feature = "schema")]
mod encoding;
mod event;
#[cfg(feature = "record")]
pub mod inspect;
#[cfg(feature = "alloc")]
mod key_table;
#[cfg(feature = "serde")]
mod migration;
#[cfg(feature = "schema")]
mod packet;
mod printable;
mod queue;
#[cfg(feature = "record")]
mod record;
mod registry;
#[cfg(feature = "runner")]
mod runner;
#[cfg(feature = "serde")]
mod saving;
#[cfg(feature = "schema")]
mod schema;
#[cfg(feature = "alloc")]
mod threads;
#[cfg(feature = "serde")]
mod unhashed;

pub use access::{
    Adapter, EditEvents, Edits, EventSink, EventSource, ReadEvents, Readable, Reads, SendEvents,
    Sends,
};
pub use delivery::{EventReader, Unread};
pub use event::Event;
pub use event_derive::Event;
pub use queue::{DrainableQueue, DropNewest, DropOldest, Overflow, Queue, RingQueue};
pub use registry::{
    CloneRegistry, EventOf, FeedbackLoop, Inbox, InboxMut, Includes, Log, Outbox, QueueStats,
    QueueView, QueueVisitor, Registry, Stats, VisitQueues,
};

#[cfg(feature = "alloc")]
pub use {
    delivery::{Effect, EffectGate, EventIndex, Grouped, Intervals, TimerId, Timers},
    queue::{Coalesce, CoalescingQueue, EventQueue, HistoryQueue},
    threads::{BufferedWriter, Deferred, SystemBuffer},
};

#[cfg(feature = "std")]
pub use threads::{Mailbox, MailboxSender, SendError, TrySendError, WaitStatus};

#[cfg(feature = "rayon")]
pub use threads::Workers;

#[cfg(feature = "trace")]
pub use registry::{ConsumedCount, Trace, UnreadCount};

#[cfg(feature = "schema")]
pub use {
    catalog::{PacketSink, SerdeRegistry, assert_schema_file},
    encoding::{CodecError, CodecErrorKind, Limits},
    packet::{Checksum, Codec},
    saving::save,
    schema::{Change, Changes, Schema, SchemaError},
};

#[cfg(feature = "record")]
pub use record::{
    Checkpoint, CheckpointKind, FlightRecorder, Mismatch, Recorder, RecordingError, Replay,
};

#[cfg(feature = "runner")]
pub use runner::{Playback, Reporter, Runner, Simulation, tools};

/// What most games need: `use event_core::prelude::*;`.
pub mod prelude {
    #[cfg(feature = "alloc")]
    pub use crate::{Coalesce, Deferred, EventQueue, Intervals, SystemBuffer, Timers};
    pub use crate::{
        EditEvents, Edits, Event, EventReader, Inbox, Includes, Outbox, ReadEvents, Reads,
        SendEvents, Sends, events,
    };
}

#[doc(hidden)]
pub mod __private;
