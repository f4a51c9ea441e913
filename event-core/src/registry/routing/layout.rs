use super::slots::ReadHalves;
use super::tree::Tree;
use super::walk::VisitAll;

/// What code that is generic over registries may assume of their trees.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a registry of events",
    label = "expected a struct declared with `events!`"
)]
pub trait RegistryLayout:
    Sized + for<'a> Tree<__Fields<'a> = &'a mut Self, __Slots<ReadHalves<'a>>: Copy>
{
    /// A list with room for one item for each event. It needs no allocator.
    #[doc(hidden)]
    type __List<T>: Default + Extend<T> + IntoIterator<Item = T, IntoIter: ExactSizeIterator>;

    #[doc(hidden)]
    fn __visit_all(visitor: impl VisitAll<Self>);
}
