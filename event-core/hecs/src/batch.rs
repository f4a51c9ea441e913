//! Adds a whole archetype to a world, with given entity ids in a given order.

use hecs::{ColumnBatchBuilder, ColumnBatchType, Entity, World};

use crate::list::Component;

/// Spawns one archetype's `entities` with exactly those ids, none of which may be alive. `fill_columns`
/// supplies their components' values. The archetype is created even if there are no entities. This
/// overwrites the world's list of free ids, so the caller must set that list afterwards.
pub fn spawn(
    world: &mut World,
    entities: &[Entity],
    components: &[&Component],
    fill_columns: impl FnOnce(&ColumnBatchBuilder),
) {
    let mut types = ColumnBatchType::new();
    for component in components {
        (component.add_type)(&mut types);
    }
    let batch = types.into_batch(entities.len().try_into().expect("hecs has at most 2^32 ids"));
    fill_columns(&batch);

    // hecs's `spawn_column_batch_at` takes ids, but searches the free list for each one, which takes
    // quadratic time. `spawn_column_batch` takes its ids from the free list, so setting that list
    // chooses the ids.
    world.set_freelist(entities);
    let mut spawned = world.spawn_column_batch(batch.build().expect("each column is full"));
    assert_eq!(spawned.next().as_ref(), entities.first(), "hecs took the ids in another order");
}

/// Pushes `values` into the batch's column for the component `T`.
pub fn fill<T: hecs::Component>(batch: &ColumnBatchBuilder, values: impl Iterator<Item = T>) {
    let mut column = batch.writer().expect("the batch has this component");
    for value in values {
        assert!(column.push(value).is_ok(), "the batch has room for each value");
    }
}
