//! Which kind (an event type or a variant) is chosen in the timeline, which kinds are hidden, and which
//! enums are unfolded to show a row for each variant.

use std::sync::Arc;

use crate::kinds::EventKind;

pub struct Selection {
    kinds: Arc<[EventKind]>,
    /// The event type or variant that the user has selected in the timeline, as an index into `kinds`. It
    /// always has a row there, so it is never a variant of a folded enum.
    pub chosen: usize,
    /// For each type and variant, whether its events are hidden. An enum counts as hidden if all its
    /// variants are.
    pub hidden: Vec<bool>,
    is_unfolded: Vec<bool>,
}

impl Selection {
    pub fn new(kinds: Arc<[EventKind]>) -> Self {
        // If there is only one event type, start with it unfolded, since a timeline of one row says
        // little.
        let is_one_type = kinds.iter().all(|kind| kind.parent == 0);
        let (hidden, is_unfolded) = (vec![false; kinds.len()], vec![is_one_type; kinds.len()]);
        Self { kinds, chosen: 0, hidden, is_unfolded }
    }

    /// Returns the kinds that have a row in the timeline: every type, and the variants of unfolded
    /// enums.
    pub fn rows(&self) -> Vec<usize> {
        (0..self.kinds.len()).filter(|&kind| self.row_of(kind) == kind).collect()
    }

    /// Returns the type or variant whose timeline row shows the events of `kind`. That is `kind` itself,
    /// unless it is a variant of a folded enum, in which case it is the enum.
    pub fn row_of(&self, kind: usize) -> usize {
        let parent = self.kinds[kind].parent;
        if self.is_unfolded[parent] { kind } else { parent }
    }

    /// Returns whether the enum `kind` shows a row for each variant, or `None` if `kind` has no
    /// variants.
    pub fn is_unfolded(&self, kind: usize) -> Option<bool> {
        (!self.kinds.get(kind)?.variants.is_empty()).then(|| self.is_unfolded[kind])
    }

    /// Returns whether the selected enum, or the enum of the selected variant, is unfolded to show a
    /// timeline row for each variant. It is `None` if the selected type has no variants.
    pub fn fold(&self) -> Option<bool> {
        self.is_unfolded(self.kinds.get(self.chosen)?.parent)
    }

    pub fn move_by(&mut self, by: isize) {
        let rows = self.rows();
        let at = rows.partition_point(|&kind| kind < self.chosen).saturating_add_signed(by);
        self.chosen = rows.get(at).or(rows.last()).copied().unwrap_or(0);
    }

    /// Folds the chosen enum if it is unfolded, and unfolds it otherwise. With `all`, every other enum
    /// is put into the same state.
    pub fn toggle_fold(&mut self, all: bool) {
        let Some(&EventKind { parent, .. }) = self.kinds.get(self.chosen) else { return };
        let unfolds = !self.is_unfolded[parent];
        let changed = if all { 0..self.kinds.len() } else { parent..parent + 1 };
        self.is_unfolded[changed].fill(unfolds);
        self.chosen = self.row_of(self.chosen);
    }

    /// Sets which event types and variants are hidden. `is_hidden(is_chosen, is_hidden_now)` is called for
    /// each variant, and for each type without variants, and returns whether to hide it. `is_chosen` says
    /// whether it, or its enum, is the one selected in the timeline.
    pub fn hide(&mut self, is_hidden: impl Fn(bool, bool) -> bool) {
        // Go backwards, so that an enum's variants are updated before the enum, which is hidden if they
        // all are.
        for (at, kind) in self.kinds.iter().enumerate().rev() {
            self.hidden[at] = if kind.variants.is_empty() {
                is_hidden([at, kind.parent].contains(&self.chosen), self.hidden[at])
            } else {
                !self.hidden[kind.variants.clone()].contains(&false)
            };
        }
    }

    pub fn is_chosen_hidden(&self) -> bool {
        self.hidden.get(self.chosen) == Some(&true)
    }
}
