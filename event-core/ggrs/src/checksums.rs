//! Gives a `P2PSession` the checksums that it compares with its peers'.
//!
//! ggrs keeps saved frames in a ring buffer of *cells*, where a frame's index is its number modulo the
//! buffer's length. It hands over a frame's cell each time that the frame is run, but reads the
//! checksum only once the frame is confirmed. So this module keeps the cells, and computes each
//! checksum once, from the confirmed game.
//!
//! ggrs wants the checksums of the frames that are multiples of its interval. With sparse saving it
//! seldom saves those frames. It then sends the checksum of a frame that it did save, which the other
//! peer has most likely not saved, so nothing is compared. But in that mode ggrs loads only the newest
//! cell. So this module can safely write each multiple's checksum into the cell where ggrs looks for
//! it, as if that frame had been saved.

use std::collections::VecDeque;

use ggrs::{Config, Frame, GameStateCell};

/// How many frames to wait for ggrs to hand over the cell (the slot for a saved frame) that a checksum must
/// be written into. If ggrs saves at a steady period, it may never use that cell. After this wait, ggrs is
/// given the checksum of its newest saved frame instead, since the other peer may have saved that frame
/// too.
const PATIENCE: u64 = 600;

/// Queues the checksums of confirmed frames, and writes each into the cell (the slot for a saved frame)
/// where ggrs will look for it.
pub struct Checksums<T: Config> {
    interval: u64,
    /// Handles to the cells of ggrs's ring buffer of saved frames. An element is `None` until ggrs has
    /// asked to save a frame in that cell.
    cells: Vec<Option<GameStateCell<T::State>>>,
    newest_saved: u64,
    /// The frame whose checksum ggrs will look for next. If this frame's slot in ggrs's ring buffer holds a
    /// different frame, ggrs uses the newest saved frame instead, provided that it has a checksum.
    wanted: u64,
    /// Pairs of a frame and its checksum that have been computed but not yet given to ggrs, oldest
    /// first.
    waiting: VecDeque<(u64, u64)>,
    newest_computed: u64,
    /// The frame and the checksum that were last written into a cell (a slot for a saved frame) for ggrs to
    /// read.
    last_given: Option<(u64, u64)>,
}

impl<T: Config> Checksums<T> {
    pub fn new(interval: u32, max_prediction: usize) -> Self {
        Self {
            interval: interval.into(),
            cells: vec![None; max_prediction + 1],
            newest_saved: 0,
            wanted: interval.into(),
            waiting: VecDeque::new(),
            newest_computed: 0,
            last_given: None,
        }
    }

    /// Answers ggrs's request to save `frame` in `cell`, a slot of its ring buffer of saved frames. The
    /// cell gets no state, since the `Peer` holds the copies of the game. While ggrs waits for a remote
    /// peer it saves the same frame repeatedly, so a checksum that was already given for this frame is
    /// written again and not erased.
    pub fn save(&mut self, frame: u64, cell: GameStateCell<T::State>) {
        let given = self.last_given.filter(|&(given, _)| given == frame);
        cell.save(frame as Frame, None, given.map(|(_, checksum)| checksum.into()));
        let place = self.place_of(frame);
        self.cells[place] = Some(cell);
        self.newest_saved = self.newest_saved.max(frame);
    }

    /// Returns whether the caller should compute the checksum of the game as it was before `frame`.
    /// That is so if ggrs may compare that checksum, and it has not been computed yet.
    pub fn wants(&self, frame: u64) -> bool {
        let is_last_resort = frame == self.newest_saved && frame >= self.wanted + PATIENCE;
        frame > self.newest_computed && (frame.is_multiple_of(self.interval) || is_last_resort)
    }

    pub fn add(&mut self, frame: u64, checksum: u64) {
        self.waiting.push_back((frame, checksum));
        self.newest_computed = frame;
    }

    /// Writes the next queued checksum into the cell (the slot for a saved frame) where ggrs will look for
    /// it, if that cell is available. It writes at most one, since ggrs reads one checksum in each
    /// `advance_frame`.
    pub fn give_next(&mut self) {
        let (wanted, newest) = (self.wanted, self.newest_saved);
        let position_of = |frame| self.waiting.iter().position(|&(waiting, _)| waiting == frame);
        let place = self.place_of(wanted);
        // The cell of the newest saved frame must not be given to another frame, since ggrs may still
        // load it.
        let is_free = self.cells[place].is_some() && place != self.place_of(newest);
        let found = position_of(wanted).filter(|_| is_free).or_else(|| position_of(newest));
        let Some(position) = found.filter(|_| wanted <= newest) else { return };
        let (frame, checksum) = self.waiting[position];
        self.waiting.drain(..=position);
        let cell =
            self.cells[self.place_of(frame)].as_ref().expect("ggrs has handed over this cell");
        cell.save(frame as Frame, None, Some(checksum.into()));
        (self.wanted, self.last_given) = (frame + self.interval, Some((frame, checksum)));
    }

    fn place_of(&self, frame: u64) -> usize {
        (frame % self.cells.len() as u64) as usize
    }
}
