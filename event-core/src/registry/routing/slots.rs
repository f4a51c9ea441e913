//! A registry's *slots* are a collection with one value for each of its event types. A [`Family`] chooses
//! the type of those values. Inboxes, outboxes and deferred buffers are all slots of different families,
//! so they need no generated code of their own.

use core::marker::PhantomData;

use crate::queue::{Editor, Queue, QueueWriter, ReadHalf};

/// Chooses the type of the values in a collection that has one value (a *slot*) for each event type of a
/// registry. The slot of an event whose queue is `Q` has the type `Of<Q>`.
pub trait Family {
    type Of<Q: Queue + 'static>;
}

/// A `Family` whose slots (one value for each event type) can be created without a queue, each as an empty or
/// default value.
pub trait Fresh: Family {
    fn fresh<Q: Queue + 'static>() -> Self::Of<Q>;
}

/// A `Family` whose slots (one value for each event type) can be made from each queue's `Editor`, a mutable
/// borrow of its readable side. Splitting a registry uses it to build a read-only `Inbox` or an editable
/// `InboxMut`.
pub trait FromEditor<'a>: Family {
    fn from_editor<Q: Queue + 'static>(editor: Editor<'a, Q::__Store>) -> Self::Of<Q>;
}

/// Selects what an `Inbox` stores for each event type: read-only access to the queue's history and readable
/// events.
pub struct ReadHalves<'a>(PhantomData<&'a ()>);
/// Selects what an `InboxMut` stores for each event type: mutable access to the queue's history and readable
/// events.
pub struct Editors<'a>(PhantomData<&'a ()>);
/// Selects what an `Outbox` stores for each event type: a writer that adds to the queue's pending events.
pub struct Writers<'a>(PhantomData<&'a ()>);
/// Makes a registry's slots (one value for each event type) hold a plain `T` each.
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
