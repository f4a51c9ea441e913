//! Stands in for `jump` in a build with no runner. No queue jumps there, so these types take no memory.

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
