//! Which kind is chosen, which are hidden, and which enums have their variants on view.

use std::sync::Arc;

use crate::kinds::EventKind;

pub struct Selection {
    kinds: Arc<[EventKind]>,
    /// Always one of `rows`.
    pub chosen: usize,
    /// An enum is hidden if all its variants are.
    pub hidden: Vec<bool>,
    is_unfolded: Vec<bool>,
}

impl Selection {
    pub fn new(kinds: Arc<[EventKind]>) -> Self {
        // One row would say nothing.
        let is_one_type = kinds.iter().all(|kind| kind.parent == 0);
        let (hidden, is_unfolded) = (vec![false; kinds.len()], vec![is_one_type; kinds.len()]);
        Self { kinds, chosen: 0, hidden, is_unfolded }
    }

    /// The kinds that have a row in the timeline.
    pub fn rows(&self) -> Vec<usize> {
        (0..self.kinds.len()).filter(|&kind| self.row_of(kind) == kind).collect()
    }

    /// The kind itself, or its type if that is folded.
    pub fn row_of(&self, kind: usize) -> usize {
        let parent = self.kinds[kind].parent;
        if self.is_unfolded[parent] { kind } else { parent }
    }

    /// `None` for a kind that has no variants.
    pub fn is_unfolded(&self, kind: usize) -> Option<bool> {
        (!self.kinds.get(kind)?.variants.is_empty()).then(|| self.is_unfolded[kind])
    }

    /// Whether the chosen row is an enum's or a variant's, and unfolded.
    pub fn fold(&self) -> Option<bool> {
        self.is_unfolded(self.kinds.get(self.chosen)?.parent)
    }

    pub fn move_by(&mut self, by: isize) {
        let rows = self.rows();
        let at = rows.partition_point(|&kind| kind < self.chosen).saturating_add_signed(by);
        self.chosen = rows.get(at).or(rows.last()).copied().unwrap_or(0);
    }

    /// Folds or unfolds the chosen enum, and with `all` the others like it.
    pub fn toggle_fold(&mut self, all: bool) {
        let Some(&EventKind { parent, .. }) = self.kinds.get(self.chosen) else { return };
        let unfolds = !self.is_unfolded[parent];
        let changed = if all { 0..self.kinds.len() } else { parent..parent + 1 };
        self.is_unfolded[changed].fill(unfolds);
        self.chosen = self.row_of(self.chosen);
    }

    /// `is_hidden` is told whether a kind is within the chosen one, and whether it is hidden now.
    pub fn hide(&mut self, is_hidden: impl Fn(bool, bool) -> bool) {
        // Backwards, so that variants come before their type.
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
