//! The supertrait through which `Registry` gives generic code access to the routing.

use super::slots::ReadHalves;
use super::tree::Tree;
use super::walk::VisitAll;

/// The operations on a registry's tree of events that generic code can use with any registry. `events!`
/// implements it.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a registry of events",
    label = "expected a struct declared with `events!`"
)]
pub trait RegistryLayout:
    Sized + for<'a> Tree<__Fields<'a> = &'a mut Self, __Slots<ReadHalves<'a>>: Copy>
{
    /// A list with room for one item for each event type of the registry. It needs no allocator.
    #[doc(hidden)]
    type __List<T>: Default + Extend<T> + IntoIterator<Item = T, IntoIter: ExactSizeIterator>;

    /// Calls the visitor for each event type, in the order of the registry's fields.
    #[doc(hidden)]
    fn __visit_all(visitor: impl VisitAll<Self>);
}
