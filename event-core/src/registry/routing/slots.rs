//! A registry's *slots* are one value for each of its events. A [`Family`] says what they hold, so
//! inboxes, outboxes and buffers need no generated code of their own.

use core::marker::PhantomData;

use crate::queue::{Editor, Queue, QueueWriter, ReadHalf};

pub trait Family {
    type Of<Q: Queue + 'static>;
}

/// A family whose slots start out empty.
pub trait Fresh: Family {
    fn fresh<Q: Queue + 'static>() -> Self::Of<Q>;
}

/// A family of what a split makes of each queue's readable events.
pub trait FromEditor<'a>: Family {
    fn from_editor<Q: Queue + 'static>(editor: Editor<'a, Q::__Store>) -> Self::Of<Q>;
}

/// The slots of an `Inbox`.
pub struct ReadHalves<'a>(PhantomData<&'a ()>);
/// The slots of an `InboxMut`.
pub struct Editors<'a>(PhantomData<&'a ()>);
/// The slots of an `Outbox`.
pub struct Writers<'a>(PhantomData<&'a ()>);
/// The same type in every slot.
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
