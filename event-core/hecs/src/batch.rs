//! Adds a whole archetype to a world, with given entities in a given order.

use hecs::{ColumnBatchBuilder, ColumnBatchType, Entity, World};

use crate::list::Component;

/// Spawns `entities`, none of which may be alive, with the values that `fill_columns` gives them. The
/// archetype is made even if there are no entities. This replaces the world's free list.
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

    // `spawn_column_batch_at` searches the free list for each entity, which takes quadratic time. A plain
    // batch takes its ids from the free list, so that list can choose them.
    world.set_freelist(entities);
    let mut spawned = world.spawn_column_batch(batch.build().expect("each column is full"));
    assert_eq!(spawned.next().as_ref(), entities.first(), "hecs took the ids in another order");
}

/// Fills the column of `T`.
pub fn fill<T: hecs::Component>(batch: &ColumnBatchBuilder, values: impl Iterator<Item = T>) {
    let mut column = batch.writer().expect("the batch has this component");
    for value in values {
        assert!(column.push(value).is_ok(), "the batch has room for each value");
    }
}
