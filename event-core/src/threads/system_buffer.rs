//! The trait `SystemBuffer`, and its implementations for collections and tuples of buffers.

use alloc::vec::Vec;

/// A buffer of changes that a system collects while `Target` is shared, to be applied once `Target` can be
/// borrowed mutably.
///
/// Tuples, slices, arrays and `Vec`s of buffers implement this trait too, and apply their buffers in order.
///
/// ```
/// use event_core::SystemBuffer;
///
/// struct World { names: Vec<&'static str> }
/// struct Spawns(Vec<&'static str>);
///
/// impl SystemBuffer<World> for Spawns {
///     fn apply(&mut self, world: &mut World) {
///         world.names.append(&mut self.0);
///     }
/// }
///
/// let mut world = World { names: Vec::new() };
/// (Spawns(vec!["orc"]), Spawns(vec!["elf"])).apply(&mut world);
/// assert_eq!(world.names, ["orc", "elf"]);
/// ```
pub trait SystemBuffer<Target: ?Sized> {
    /// Applies the buffered changes to `target`, and leaves this buffer empty for reuse.
    fn apply(&mut self, target: &mut Target);
}

impl<Target: ?Sized, B: SystemBuffer<Target> + ?Sized> SystemBuffer<Target> for &mut B {
    fn apply(&mut self, target: &mut Target) {
        B::apply(self, target);
    }
}

impl<Target: ?Sized, B: SystemBuffer<Target>> SystemBuffer<Target> for [B] {
    fn apply(&mut self, target: &mut Target) {
        self.iter_mut().for_each(|buffer| buffer.apply(target));
    }
}

impl<Target: ?Sized, B: SystemBuffer<Target>, const N: usize> SystemBuffer<Target> for [B; N] {
    fn apply(&mut self, target: &mut Target) {
        self.as_mut_slice().apply(target);
    }
}

impl<Target: ?Sized, B: SystemBuffer<Target>> SystemBuffer<Target> for Vec<B> {
    fn apply(&mut self, target: &mut Target) {
        self.as_mut_slice().apply(target);
    }
}

macro_rules! tuples {
    () => {};
    ($first:ident $($rest:ident)*) => {
        impl<Target: ?Sized, $first: SystemBuffer<Target>, $($rest: SystemBuffer<Target>),*>
            SystemBuffer<Target> for ($first, $($rest,)*)
        {
            #[allow(non_snake_case)]
            fn apply(&mut self, target: &mut Target) {
                let ($first, $($rest,)*) = self;
                $first.apply(target);
                $($rest.apply(target);)*
            }
        }
        tuples!($($rest)*);
    };
}

tuples!(A B C D E F G H I J K L);
