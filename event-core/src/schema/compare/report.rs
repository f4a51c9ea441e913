//! Collects the changes that a comparison finds, and counts its work against a limit.

use crate::schema::changes::Change;

/// The limit on the work of one comparison, counted in bytes of names and paths. Without a limit, two
/// crafted schemas could have each type of one compared with each type of the other. The limit is high
/// enough to compare the largest allowed schema file with itself.
const MAX_WORK: usize = 1 << 28;
/// How much each compared shape or reported change counts toward `MAX_WORK`, in addition to the length of its
/// text.
pub const ITEM_WORK: usize = 32;

#[derive(Default)]
pub struct ChangeLog {
    pub changes: Vec<Change>,
    pub work: usize,
}

impl ChangeLog {
    /// Returns whether the work is over its limit, so that the comparison must stop.
    pub fn is_full(&self) -> bool {
        self.work > MAX_WORK
    }

    pub fn add(&mut self, change: Change) {
        self.work += ITEM_WORK + change.path.len() + change.kind.to_string().len();
        self.changes.push(change);
    }
}
