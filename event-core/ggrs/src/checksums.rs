//! Gives a `P2PSession` the checksums that it compares with its peers'.
//!
//! ggrs asks to save a frame each time that it is run, but reads the checksum only once the frame is
//! confirmed. So the cell of such a frame is kept, and filled in once, from the confirmed game.

use std::collections::BTreeMap;

use ggrs::{Config, Frame, GameStateCell, GgrsRequest};

pub struct Checksums<T: Config> {
    interval: u32,
    /// Whether the session saves sparsely. It has no method that says so, but its requests show it.
    pub is_sparse: bool,
    /// The cells that wait for a checksum, by their frame.
    waiting: BTreeMap<Frame, GameStateCell<T::State>>,
}

impl<T: Config> Checksums<T> {
    pub fn new(interval: u32) -> Self {
        Self { interval, is_sparse: false, waiting: BTreeMap::new() }
    }

    /// Looks at the requests of one `advance_frame`, which began at the frame `current`.
    pub fn note(&mut self, requests: &[GgrsRequest<T>], current: u64) {
        let saves = requests.iter().filter_map(|request| match request {
            GgrsRequest::SaveGameState { cell, frame } => Some((*frame, cell)),
            _ => None,
        });
        self.is_sparse |= !saves.clone().any(|(frame, _)| frame as u64 == current);
        // ggrs compares the multiples of the interval. If it has not saved one, it takes a later frame.
        for (frame, cell) in saves.filter(|&(frame, _)| frame > 0) {
            if self.is_sparse || (frame as u32).is_multiple_of(self.interval) {
                self.waiting.insert(frame, cell.clone());
            }
        }
    }

    /// Takes the oldest cell that waits, if its state follows from the first `final_frames` frames.
    pub fn take_due(&mut self, final_frames: u64) -> Option<(Frame, GameStateCell<T::State>)> {
        let oldest = self.waiting.first_entry()?;
        (*oldest.key() as u64 <= final_frames).then(|| oldest.remove_entry())
    }
}
