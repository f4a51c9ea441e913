//! Plays as plain data. A *play* is the inputs of one game, each with the frame in which it is sent. A
//! *script* is a play together with the state that it starts from.

use std::ops::Range;
use std::sync::Arc;

use event_core::tools::RestorePoint;
use smallvec::SmallVec;

/// One input event, without its Rust type.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct EncodedInput {
    /// The index of the event's type in `Tap::types`.
    pub index: usize,
    /// The event's value, in postcard's encoding.
    pub bytes: SmallVec<[u8; 16]>,
}

impl EncodedInput {
    pub fn new(index: usize, bytes: &[u8]) -> Self {
        Self { index, bytes: SmallVec::from_slice(bytes) }
    }
}

/// One input of a play, with the frame in which it is sent. A frame may have any number of these.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct PlayStep {
    pub frame: u64,
    pub input: EncodedInput,
    /// Identifies this input during shrinking. It is the input's index in the play before shrinking began,
    /// and does not change when other inputs are removed.
    pub tag: usize,
}

/// The inputs of one game, and the number of frames that the game runs for.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub struct Play {
    /// The inputs in the order in which they are sent. Their frame numbers count from 0, and are less than
    /// `frames`.
    pub steps: Vec<PlayStep>,
    pub frames: u64,
}

impl Play {
    /// Adds an input to the frame after the play's last one. The caller must then increase `frames` to
    /// include that frame.
    pub fn push(&mut self, input: EncodedInput) {
        self.steps.push(PlayStep { frame: self.frames, input, tag: self.steps.len() });
    }

    /// Appends other plays to this one, one after another, and gives their inputs new tags.
    pub fn extend<'a>(&mut self, others: impl IntoIterator<Item = &'a Self>) {
        for other in others {
            for PlayStep { frame, input, .. } in &other.steps {
                let frame = self.frames + frame;
                let tag = self.steps.len();
                self.steps.push(PlayStep { frame, input: input.clone(), tag });
            }
            self.frames += other.frames;
        }
    }

    /// Returns a range of frames as a play of its own, in which the frames and the inputs' `tag`s are
    /// numbered from 0.
    pub fn part(&self, Range { start, end }: Range<u64>) -> Self {
        let place = |frame| self.steps.partition_point(|step| step.frame < frame);
        let steps = self.steps[place(start)..place(end)].iter().cloned().zip(0..);
        let steps = steps.map(|(step, tag)| PlayStep { frame: step.frame - start, tag, ..step });
        Self { steps: steps.collect(), frames: end - start }
    }

    /// Returns the inputs of each frame in turn. A frame with no input gives an empty slice.
    pub fn by_frame(&self) -> impl Iterator<Item = &[PlayStep]> {
        let mut rest = self.steps.as_slice();
        (0..self.frames).map(move |frame| {
            let count = rest.iter().take_while(|step| step.frame == frame).count();
            rest.split_off(..count).unwrap_or_default()
        })
    }
}

/// The state that a play starts from.
#[derive(Clone)]
pub struct PlayOrigin {
    /// The seed for the closure that was given to `Playtest::new`. That closure makes the new game, or the
    /// game that a stored state is restored into.
    pub seed: u64,
    pub state: StartState,
    pub source: OriginSource,
    /// If the search reached this state by playing, the inputs that led to it.
    pub history: Option<Arc<PlayHistory>>,
}

/// The inputs that led from a first state to a state that the search has stored, as a linked list with the
/// latest part first. Histories share their earlier parts, so together they form a tree.
pub struct PlayHistory {
    /// The state in which the whole history starts.
    pub first: PlayOrigin,
    /// The part of the history before `play`. It leads to the last state that the search stored on the way
    /// here, and is `None` if `play` starts from `first`.
    pub earlier: Option<Arc<PlayHistory>>,
    /// The last part of the history: the inputs that were played from the state where `earlier` ends (or
    /// from `first`, if there is no earlier part) to the state that this history leads to.
    pub play: Play,
}

/// Drops the linked list in a loop. The default drop is recursive, and would overflow the stack on a long
/// history.
impl Drop for PlayHistory {
    fn drop(&mut self) {
        while let Some(mut earlier) = self.earlier.take().and_then(Arc::into_inner) {
            self.earlier = earlier.earlier.take();
        }
    }
}

/// How to get the game that a play starts from.
#[derive(Clone)]
pub enum StartState {
    /// Make a new game by calling the closure that was given to `Playtest::new`.
    New,
    /// Load this checkpoint of a recording, which another build may have written.
    Recorded(Arc<[u8]>),
    /// Go back to this restore point, which was taken during this playtest.
    Taken(RestorePoint),
}

/// Where a play's starting state came from, and who chose the play's inputs.
#[derive(Clone, Copy, PartialEq)]
pub enum OriginSource {
    NewGame(Author),
    /// The state that a recording had before the frame with this number.
    Recording(u64, Author),
    /// A state that the search reached and stored, in order to play on from it.
    Branch,
}

/// Who chose a play's inputs. This decides whether the rules of `allow` apply when it is replayed.
#[derive(Clone, Copy, PartialEq)]
pub enum Author {
    /// The playtest's search, which sends only inputs that the rules of `Playtest::allow` accept. If the
    /// rules have changed since and refuse one of its inputs, a replay leaves that input out.
    Search,
    /// A real player. Their inputs did happen, so a replay sends them even if the rules refuse them.
    Player,
}

impl OriginSource {
    /// Returns whether the rules of `allow` apply to the play, which they do unless a real player made it.
    pub fn obeys_rules(self) -> bool {
        !matches!(self, Self::NewGame(Author::Player) | Self::Recording(_, Author::Player))
    }
}

impl PlayOrigin {
    pub fn new_game(seed: u64) -> Self {
        Self {
            seed,
            state: StartState::New,
            source: OriginSource::NewGame(Author::Search),
            history: None,
        }
    }
}

/// A play together with the state that it starts from, which is all that is needed to run it.
#[derive(Clone)]
pub struct Script {
    pub origin: PlayOrigin,
    pub play: Play,
}

impl Script {
    /// Returns a script that also includes the inputs which led to this script's starting state. It starts
    /// from the first state of that history, such as a new game.
    pub fn whole(&self) -> Self {
        let Some(history) = &self.origin.history else { return self.clone() };
        let histories = std::iter::successors(Some(history), |it| it.earlier.as_ref());
        let parts = Vec::from_iter(histories.map(|it| &it.play));
        let mut play = Play::default();
        play.extend(parts.into_iter().rev().chain([&self.play]));
        Self { origin: history.first.clone(), play }
    }

    /// If this script starts by loading a stored copy of a new game, returns a script with the same inputs
    /// that makes the game with the closure of `Playtest::new` instead. Otherwise returns `None`.
    pub fn with_fresh_game(&self) -> Option<Self> {
        let PlayOrigin { state, source, .. } = &self.origin;
        let is_stored =
            matches!(source, OriginSource::NewGame(_)) && !matches!(state, StartState::New);
        let origin = PlayOrigin { state: StartState::New, ..self.origin.clone() };
        is_stored.then(|| Self { origin, play: self.play.clone() })
    }

    /// Marks the script as made by the search, so that the rules of `allow` apply when it is replayed.
    pub fn under_rules(mut self) -> Self {
        if let OriginSource::NewGame(author) | OriginSource::Recording(_, author) =
            &mut self.origin.source
        {
            *author = Author::Search;
        }
        self
    }
}
