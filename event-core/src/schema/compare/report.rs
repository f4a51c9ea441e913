//! The changes found so far, and the work that they took.

use crate::schema::changes::Change;

/// Two crafted schemas can pair each type of one with each type of the other, so the work has a
/// limit, counted in bytes of names and paths. The largest schema file compares with itself within it.
const MAX_WORK: usize = 1 << 28;
/// What a shape or a change counts as, beside its text.
pub const ITEM_WORK: usize = 32;

#[derive(Default)]
pub struct ChangeLog {
    pub changes: Vec<Change>,
    pub work: usize,
}

impl ChangeLog {
    pub fn is_full(&self) -> bool {
        self.work > MAX_WORK
    }

    pub fn add(&mut self, change: Change) {
        self.work += ITEM_WORK + change.path.len() + change.kind.to_string().len();
        self.changes.push(change);
    }
}
