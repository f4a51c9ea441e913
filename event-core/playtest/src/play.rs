//! A stretch of play as plain data: where it starts, and what is sent when.

use std::ops::Range;
use std::sync::Arc;

use event_core::tools::RestorePoint;
use smallvec::SmallVec;

/// An event, as its type's place in the `Tap` and its bytes.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Input {
    pub index: usize,
    pub bytes: SmallVec<[u8; 16]>,
}

impl Input {
    pub fn new(index: usize, bytes: &[u8]) -> Self {
        Self { index, bytes: SmallVec::from_slice(bytes) }
    }
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Step {
    pub frame: u64,
    pub input: Input,
    /// Its place in the play that is being shrunk, which stays when others are removed.
    pub tag: usize,
}

/// Frames count from 0. The steps are in their order, and within `frames`.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub struct Play {
    pub steps: Vec<Step>,
    pub frames: u64,
}

impl Play {
    /// Adds an input to the frame that comes next.
    pub fn push(&mut self, input: Input) {
        self.steps.push(Step { frame: self.frames, input, tag: self.steps.len() });
    }

    /// Adds other plays, one after another.
    pub fn extend<'a>(&mut self, others: impl IntoIterator<Item = &'a Self>) {
        for other in others {
            for Step { frame, input, .. } in &other.steps {
                let (frame, tag) = (self.frames + frame, self.steps.len());
                self.steps.push(Step { frame, input: input.clone(), tag });
            }
            self.frames += other.frames;
        }
    }

    pub fn part(&self, Range { start, end }: Range<u64>) -> Self {
        let place = |frame| self.steps.partition_point(|step| step.frame < frame);
        let steps = self.steps[place(start)..place(end)].iter().cloned().zip(0..);
        let steps = steps.map(|(step, tag)| Step { frame: step.frame - start, tag, ..step });
        Self { steps: steps.collect(), frames: end - start }
    }

    /// The steps of each frame in turn.
    pub fn by_frame(&self) -> impl Iterator<Item = &[Step]> {
        let mut rest = self.steps.as_slice();
        (0..self.frames).map(move |frame| {
            let count = rest.iter().take_while(|step| step.frame == frame).count();
            rest.split_off(..count).unwrap_or_default()
        })
    }
}

/// The state that a play starts from.
#[derive(Clone)]
pub struct Origin {
    /// For the user's closure, which makes the game or the value that a save is restored into.
    pub seed: u64,
    pub state: State,
    pub source: Source,
    /// The play that led to a state that the search saved.
    pub history: Option<Arc<History>>,
}

/// The play from a first state to a later one. Plays share their beginnings, so they form a tree.
pub struct History {
    pub first: Origin,
    pub earlier: Option<Arc<History>>,
    /// What was played since the earlier state.
    pub play: Play,
}

/// A long history would overflow the stack if each part dropped the one before it.
impl Drop for History {
    fn drop(&mut self) {
        while let Some(mut earlier) = self.earlier.take().and_then(Arc::into_inner) {
            self.earlier = earlier.earlier.take();
        }
    }
}

#[derive(Clone)]
pub enum State {
    New,
    /// A checkpoint, which another build may have written.
    Recorded(Arc<[u8]>),
    Taken(RestorePoint),
}

/// Where an origin comes from, and so who made its play.
#[derive(Clone, Copy, PartialEq)]
pub enum Source {
    NewGame(Author),
    /// The state before this frame of a recording.
    Recording(u64, Author),
    /// A state that the search had saved.
    Branch,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Author {
    /// It sends only what the rules allow, so an input that they come to refuse is left out of its plays.
    Search,
    /// What a player did is a fact, so it is played whatever the rules say.
    Player,
}

impl Source {
    pub fn obeys_rules(self) -> bool {
        !matches!(self, Self::NewGame(Author::Player) | Self::Recording(_, Author::Player))
    }
}

impl Origin {
    pub fn new_game(seed: u64) -> Self {
        Self { seed, state: State::New, source: Source::NewGame(Author::Search), history: None }
    }
}

/// A play with its start.
#[derive(Clone)]
pub struct Script {
    pub origin: Origin,
    pub play: Play,
}

impl Script {
    /// The same play, told from the first state of its origin's history.
    pub fn whole(&self) -> Self {
        let Some(history) = &self.origin.history else { return self.clone() };
        let histories = std::iter::successors(Some(history), |it| it.earlier.as_ref());
        let parts = Vec::from_iter(histories.map(|it| &it.play));
        let mut play = Play::default();
        play.extend(parts.into_iter().rev().chain([&self.play]));
        Self { origin: history.first.clone(), play }
    }

    /// If the play starts from a stored copy of a new game, returns it with that game made anew.
    pub fn afresh(&self) -> Option<Self> {
        let Origin { state, source, .. } = &self.origin;
        let is_stored = matches!(source, Source::NewGame(_)) && !matches!(state, State::New);
        let origin = Origin { state: State::New, ..self.origin.clone() };
        is_stored.then(|| Self { origin, play: self.play.clone() })
    }

    /// The same play, as one that the search made.
    pub fn under_rules(mut self) -> Self {
        if let Source::NewGame(author) | Source::Recording(_, author) = &mut self.origin.source {
            *author = Author::Search;
        }
        self
    }
}
