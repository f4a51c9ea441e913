//! Makes one world an exact copy of another.

use hecs::{Archetype, ColumnBatchBuilder, World};

use crate::batch;
use crate::list::ComponentList;
use crate::named::NamedWorld;
use crate::outline::{WorldOutline, entities_in_order};

/// Implements `Clone::clone_from` for a world whose components are listed by `L`.
pub fn clone_from<L: ComponentList>(target: &mut NamedWorld, source: &NamedWorld) {
    let outline = WorldOutline::of(source, L::COMPONENTS)
        .unwrap_or_else(|obstacle| panic!("cannot clone the world: {obstacle}"));
    let target = target.start_over();
    target.flush();
    if has_outline(target, &outline) {
        overwrite(target, &outline);
    } else {
        rebuild(target, &outline);
    }
}

/// Returns whether `world` has the same archetypes, entities and free ids as `outline`, in the same
/// order. If so, a copy only has to overwrite the components' values.
fn has_outline(world: &World, outline: &WorldOutline<'_>) -> bool {
    world.archetypes().len() == outline.archetypes.len()
        && has_no_other_archetypes(world, outline)
        && world.archetypes().zip(&outline.archetypes).all(|(a, b)| a.ids() == b.storage.ids())
        && world.freelist().eq(outline.free.iter().copied())
        && entities_in_order(world) == outline.entities
}

/// Returns whether the world's list of archetypes is a prefix of the outline's list.
fn has_no_other_archetypes(world: &World, outline: &WorldOutline<'_>) -> bool {
    world.archetypes().len() <= outline.archetypes.len()
        && (world.archetypes().zip(&outline.archetypes))
            .all(|(a, b)| a.component_types().eq(b.storage.component_types()))
}

fn overwrite(world: &mut World, outline: &WorldOutline<'_>) {
    for (target, source) in world.archetypes().zip(&outline.archetypes) {
        for component in &source.components {
            (component.clone_in_place)(source.storage, target);
        }
    }
}

fn rebuild(world: &mut World, outline: &WorldOutline<'_>) {
    // Prefer `clear`, which keeps the world's allocations and cached queries. But hecs cannot remove an
    // archetype, so a world with extra or reordered archetypes must be replaced.
    if has_no_other_archetypes(world, outline) {
        world.clear();
    } else {
        *world = World::new();
    }
    for source in &outline.archetypes {
        batch::spawn(world, outline.entities_of(source), &source.components, |batch| {
            for component in &source.components {
                (component.clone_to_batch)(source.storage, batch);
            }
        });
    }
    world.set_freelist(&outline.free);
}

pub fn clone_to_batch<T: hecs::Component + Clone>(source: &Archetype, batch: &ColumnBatchBuilder) {
    let values = source.get::<&T>().expect("the source has this component");
    batch::fill(batch, values.iter().cloned());
}

pub fn clone_in_place<T: hecs::Component + Clone>(source: &Archetype, target: &Archetype) {
    let values = source.get::<&T>().expect("the source has this component");
    target.get::<&mut T>().expect("the target has this component").clone_from_slice(&values);
}
