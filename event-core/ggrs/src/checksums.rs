//! Gives a `P2PSession` the checksums that it compares with its peers'.
//!
//! ggrs keeps saved frames in a ring of *cells*, where a frame's place is its number modulo the ring's length. It
//! hands over a frame's cell each time that the frame is run, but reads the checksum only once the frame is
//! confirmed. So this module keeps the cells, and computes each checksum once, from the confirmed game.
//!
//! ggrs wants the checksums of the frames that are multiples of its interval. With sparse saving it seldom saves
//! those frames, and then sends the checksum of a frame that it did save, which the other peer has most likely not
//! saved. But in that mode ggrs loads only the newest cell. So this module is free to write each multiple into the
//! cell where ggrs looks for it, as if it had been saved.

use std::collections::VecDeque;

use ggrs::{Config, Frame, GameStateCell};

/// If saves come at a steady period, ggrs may never hand over the cell that a checksum needs. After this many frames of
/// waiting, ggrs is given the checksum of its newest saved frame, since the other peer may have saved that frame too.
const PATIENCE: u64 = 600;

pub struct Checksums<T: Config> {
    interval: u64,
    /// A cell is known once ggrs has asked to save a frame in it.
    cells: Vec<Option<GameStateCell<T::State>>>,
    newest_saved: u64,
    /// The frame whose checksum ggrs will look for next. If that cell has another frame, ggrs takes the newest
    /// saved one, provided that it has a checksum.
    wanted: u64,
    /// The frames whose checksums are computed but not yet given, oldest first.
    waiting: VecDeque<(u64, u64)>,
    newest_computed: u64,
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

    /// Saves a frame with no state. While ggrs waits for a peer it saves one frame again and again, and that
    /// must not undo its checksum.
    pub fn save(&mut self, frame: u64, cell: GameStateCell<T::State>) {
        let given = self.last_given.filter(|&(given, _)| given == frame);
        cell.save(frame as Frame, None, given.map(|(_, checksum)| checksum.into()));
        let place = self.place_of(frame);
        self.cells[place] = Some(cell);
        self.newest_saved = self.newest_saved.max(frame);
    }

    /// Whether ggrs may compare the state before this frame, and its checksum is still to be computed.
    pub fn wants(&self, frame: u64) -> bool {
        let is_last_resort = frame == self.newest_saved && frame >= self.wanted + PATIENCE;
        frame > self.newest_computed && (frame.is_multiple_of(self.interval) || is_last_resort)
    }

    pub fn add(&mut self, frame: u64, checksum: u64) {
        self.waiting.push_back((frame, checksum));
        self.newest_computed = frame;
    }

    /// Gives ggrs the next checksum, if it can. It reads one in each `advance_frame`.
    pub fn give_next(&mut self) {
        let (wanted, newest) = (self.wanted, self.newest_saved);
        let position_of = |frame| self.waiting.iter().position(|&(waiting, _)| waiting == frame);
        let place = self.place_of(wanted);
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
