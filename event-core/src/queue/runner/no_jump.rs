//! Replaces the module `jump` in a build without the feature `runner`. Only a runner loads, restarts or
//! seeks, so there is nothing to record, and these types take no memory.

#[derive(Clone, Copy)]
pub struct Jump {
    pub id: JumpId,
}

#[derive(Clone, Copy)]
pub struct JumpId;

impl Jump {
    pub const NONE: Self = Self { id: JumpId };

    pub fn restart(&mut self) {}

    #[inline]
    pub fn position_after(self, _seen: JumpId) -> Option<u64> {
        None
    }
}

impl JumpId {
    pub const NONE: Self = Self;
}
