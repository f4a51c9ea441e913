//! [manual]: crate::manual
//! [guide]: crate::manual::guide
//! [features]: crate::manual::features
#![doc = include_str!("../README.md")]
// rustdoc sorts names only by kind and by letter, so these pages list them by topic. They are split by feature,
// since a link to an item that is not built would be broken.
#![doc = include_str!("topics/registry.md")]
#![cfg_attr(feature = "alloc", doc = include_str!("topics/delivery.md"))]
#![cfg_attr(feature = "std", doc = include_str!("topics/mailboxes.md"))]
#![cfg_attr(feature = "rayon", doc = include_str!("topics/workers.md"))]
#![doc = include_str!("topics/debugging.md")]
#![cfg_attr(feature = "trace", doc = include_str!("topics/trace.md"))]
#![cfg_attr(feature = "schema", doc = include_str!("topics/storage.md"))]
#![cfg_attr(feature = "record", doc = include_str!("topics/recording.md"))]
#![cfg_attr(feature = "runner", doc = include_str!("topics/runner.md"))]
#![cfg_attr(docsrs, feature(doc_cfg))]
#![cfg_attr(not(feature = "std"), no_std)]

#[cfg(feature = "alloc")]
extern crate alloc;

mod access;
#[cfg(feature = "schema")]
mod catalog;
mod delivery;
#[cfg(feature = "record")]
mod dynamic;
#[cfg(feature = "schema")]
mod encoding;
mod event;
#[cfg(feature = "schema")]
mod frames;
#[cfg(feature = "record")]
pub mod inspect;
#[cfg(feature = "alloc")]
mod key_table;
// Its snippets need other crates, so the repository's tests run them.
#[cfg(all(doc, not(doctest)))]
#[cfg_attr(docsrs, doc(auto_cfg = false))]
pub mod manual;
#[cfg(feature = "serde")]
mod migration;
#[cfg(feature = "record")]
mod mismatch;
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
#[cfg(feature = "runner")]
mod state;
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
pub use {
    mismatch::Mismatch,
    record::{Checkpoint, CheckpointKind, FlightRecorder, Recorder, RecordingError, Replay},
};

#[cfg(feature = "runner")]
#[doc(hidden)]
pub use runner::tools;
#[cfg(feature = "runner")]
pub use runner::{Effects, Fork, Playback, Reporter, Rollback, Runner, Simulation};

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
