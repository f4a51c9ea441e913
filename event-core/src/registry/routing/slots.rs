//! A registry's *slots* are a collection with one value for each of its event types. A [`Family`] chooses
//! the type of those values. Inboxes, outboxes and deferred buffers are all slots of different families,
//! so they need no generated code of their own.

use core::marker::PhantomData;

use crate::queue::{Editor, Queue, QueueWriter, ReadHalf};

/// Chooses what is stored for each event type of a registry: the slot of an event whose queue is `Q` has
/// the type `Of<Q>`.
pub trait Family {
    type Of<Q: Queue + 'static>;
}

/// A family whose slots can be created without a queue, each with an empty or default value.
pub trait Fresh: Family {
    fn fresh<Q: Queue + 'static>() -> Self::Of<Q>;
}

/// A family whose slots can be made from each queue's `Editor`. A split uses it to build the reading
/// side: read-only for an `Inbox`, or editable for an `InboxMut`.
pub trait FromEditor<'a>: Family {
    fn from_editor<Q: Queue + 'static>(editor: Editor<'a, Q::__Store>) -> Self::Of<Q>;
}

/// The family of an `Inbox`: each slot has read-only access to one queue's held events.
pub struct ReadHalves<'a>(PhantomData<&'a ()>);
/// The family of an `InboxMut`: each slot has mutable access to one queue's held events.
pub struct Editors<'a>(PhantomData<&'a ()>);
/// The family of an `Outbox`: each slot has the write half of one queue.
pub struct Writers<'a>(PhantomData<&'a ()>);
/// The family that stores one `T` for each event type.
pub struct Each<T>(PhantomData<T>);

impl<'a> Family for ReadHalves<'a> {
    type Of<Q: Queue + 'static> = ReadHalf<'a, Q::__Store>;
}

impl<'a> FromEditor<'a> for ReadHalves<'a> {
    #[inline(always)]
    fn from_editor<Q: Queue + 'static>(editor: Editor<'a, Q::__Store>) -> Self::Of<Q> {
        editor.into_read_half()
    }
}

impl<'a> Family for Editors<'a> {
    type Of<Q: Queue + 'static> = Editor<'a, Q::__Store>;
}

impl<'a> FromEditor<'a> for Editors<'a> {
    #[inline(always)]
    fn from_editor<Q: Queue + 'static>(editor: Editor<'a, Q::__Store>) -> Self::Of<Q> {
        editor
    }
}

impl<'a> Family for Writers<'a> {
    type Of<Q: Queue + 'static> = QueueWriter<'a, Q::__Store>;
}

impl<T> Family for Each<T> {
    type Of<Q: Queue + 'static> = T;
}

impl<T: Default> Fresh for Each<T> {
    #[inline]
    fn fresh<Q: Queue + 'static>() -> T {
        T::default()
    }
}
