use std::fmt::{self, Debug, Formatter};
use std::mem;
use std::panic::{self, AssertUnwindSafe};

use event_core::{CloneRegistry, RecordingError, Registry, Rollback, Runner, Simulation};
use ggrs::{Config, GgrsError, GgrsEvent, GgrsRequest, InputStatus, PlayerHandle};

use crate::checksums::Checksums;
use crate::error::PeerError;
use crate::session::{Check, Sealed, Session};
use crate::sync_test::SyncTest;

/// Where ggrs compares nothing, the reports of peers still share a state in every so many frames.
const FRAMES_BETWEEN_KEPT_STATES: u64 = 60;

type Input<N> = <<N as Sealed>::Config as Config>::Input;
type SendInput<S, N> = dyn FnMut(&mut <S as Simulation>::Events, PlayerHandle, Input<N>, bool);

/// A game under a ggrs session. ggrs does the networking, and the peer does all that ggrs asks for.
///
/// `N` is a `P2PSession`, a `SpectatorSession` or a `SyncTestSession`. Its `Config::State` is not used, and
/// can be `()`. The [crate's page](crate) has an example.
pub struct Peer<S: Simulation, N: Session> {
    game: Rollback<S>,
    session: N,
    send_input: Box<SendInput<S, N>>,
    /// The game's number for the session's frame 0.
    first_frame: u64,
    /// The game's `confirmed_frames` as the last `advance` left them. It is `None` while one runs.
    confirmed_frames: Option<u64>,
    checksums: Option<Checksums<N::Config>>,
    sync_test: Option<SyncTest<S>>,
    /// Whether the session saves sparsely. ggrs has no method that says so, but any other session
    /// that rolls back saves its current frame in every `advance_frame`.
    is_sparse: bool,
    /// What went wrong while the match went on, for `advance` to return.
    failures: Vec<RecordingError>,
    /// The first thing that the sync test found in this `advance`.
    finding: Option<PeerError>,
}

impl<S: Simulation<Events: CloneRegistry> + Clone, N: Session> Peer<S, N> {
    /// Puts the runner's game under a new session. Every peer must bring the same game. The session's frame
    /// 0, as a `GgrsEvent` counts, is the runner's next frame.
    ///
    /// Before each run of a frame, `send_input` is called for each player in turn, with the game's inputs, the
    /// player, the player's input, and whether the player is connected. It must depend on nothing else. It is
    /// not told whether an input was predicted, since that differs between peers.
    ///
    /// # Errors
    ///
    /// If the session has already advanced, or is a `P2PSession` whose desync detection is off. In lockstep ggrs
    /// compares nothing, so there detection may be off. A sync test also refuses a runner whose game has panicked.
    pub fn new(
        runner: Runner<S>,
        session: N,
        send_input: impl FnMut(&mut S::Events, PlayerHandle, Input<N>, bool) + 'static,
    ) -> Result<Self, PeerError> {
        if session.frames_run() > 0 {
            return Err(PeerError::SessionHasAdvanced);
        }
        let (checksums, sync_test) = match session.check()? {
            Check::Nothing => (None, None),
            Check::Checksums { interval, max_prediction } => {
                (Some(Checksums::new(interval, max_prediction)), None)
            }
            Check::SyncTest { distance } => (None, Some(SyncTest::new(distance, runner.fork()?))),
        };
        Ok(Self {
            first_frame: runner.frame(),
            confirmed_frames: Some(runner.frame()),
            game: Rollback::new(runner),
            session,
            send_input: Box::new(send_input),
            checksums,
            sync_test,
            is_sparse: false,
            failures: Vec::new(),
            finding: None,
        })
    }

    /// The session, to add the local inputs to. Leave its `advance_frame` and its `events` to
    /// [`advance`](Self::advance).
    pub fn session(&mut self) -> &mut N {
        &mut self.session
    }

    /// The game, to draw, to save and to report. Leave its `inputs`, `step`, `rewind` and `confirm` to
    /// [`advance`](Self::advance).
    pub fn game(&mut self) -> &mut Rollback<S> {
        &mut self.game
    }

    /// Polls the network, rolls back, runs the next frame and confirms what is certain. It returns the
    /// session's events. While ggrs is synchronizing or waits for a slow peer, no new frame runs.
    ///
    /// When it returns a `DesyncDetected`, the game's crash report holds the state at that frame.
    ///
    /// # Errors
    ///
    /// Each [`PeerError`] says whether the match can go on. The session's events then wait for the next call.
    pub fn advance(&mut self) -> Result<Vec<GgrsEvent<N::Config>>, PeerError> {
        self.check_in_step()?;
        let current = self.session.frames_run();
        match self.session.requests() {
            Ok(requests) => self.fulfil(requests, current)?,
            Err(GgrsError::NotSynchronized | GgrsError::PredictionThreshold) => {}
            Err(error) => return Err(error.into()),
        }
        self.take_failures()?;
        let news = self.session.news();
        news.iter().for_each(|event| self.hear(event));
        Ok(news)
    }

    fn check_in_step(&mut self) -> Result<(), PeerError> {
        if self.confirmed_frames != Some(self.game.confirmed_frames())
            || self.game.frame() != self.first_frame + self.session.frames_run()
        {
            return Err(PeerError::OutOfStep);
        }
        let waiting =
            self.game.inputs().stats().iter().find(|queue| queue.pending + queue.readable > 0);
        waiting.map_or(Ok(()), |queue| Err(PeerError::InputPastGgrs { event: queue.name }))
    }

    /// Does all that one `advance_frame` asks for. That call began at the session's frame `current`.
    fn fulfil(
        &mut self,
        requests: Vec<GgrsRequest<N::Config>>,
        current: u64,
    ) -> Result<(), PeerError> {
        self.confirmed_frames = None;
        // This must be read before the next poll, which moves it on while frames still hold a wrong guess.
        let known = self.session.frames_known();
        self.is_sparse |= !requests.iter().any(
            |request| matches!(request, GgrsRequest::SaveGameState { frame, .. } if *frame as u64 == current),
        );

        let mut next = self.game.frame();
        for request in requests {
            match request {
                GgrsRequest::SaveGameState { cell, frame } => match &mut self.checksums {
                    Some(checksums) => checksums.save(frame as u64, cell),
                    None => cell.save(frame, None, None),
                },
                GgrsRequest::LoadGameState { frame, .. } => {
                    next = self.first_frame + frame as u64;
                    // With sparse saving ggrs also goes over frames that are confirmed, which need no new run.
                    let confirmed = self.game.confirmed_frames();
                    if next < confirmed && !self.is_sparse {
                        return Err(PeerError::ConfirmedFrameChanged { frame: next });
                    }
                    self.game.rewind(next.max(confirmed))?;
                    self.run_sync_test();
                }
                GgrsRequest::AdvanceFrame { inputs } => {
                    if next == self.game.frame() {
                        self.step(inputs, next - self.first_frame < known)?;
                    }
                    next += 1;
                }
            }
        }

        let may_go_back = self.sync_test.as_ref().map_or(0, |test| test.distance);
        self.confirm(known.min(self.session.frames_run().saturating_sub(may_go_back)));
        self.confirmed_frames = Some(self.game.confirmed_frames());
        Ok(())
    }

    /// `is_known` says that these inputs, and all before them, are the real ones.
    fn step(
        &mut self,
        inputs: Vec<(Input<N>, InputStatus)>,
        is_known: bool,
    ) -> Result<(), PeerError> {
        for (player, (input, status)) in inputs.into_iter().enumerate() {
            let is_connected = status != InputStatus::Disconnected;
            (self.send_input)(self.game.inputs(), player, input, is_connected);
        }
        self.sync_test.iter_mut().for_each(|test| test.note_inputs(&mut self.game));
        let frame = self.game.frame();
        let stepped = panic::catch_unwind(AssertUnwindSafe(|| self.game.step()));
        let stepped = stepped.unwrap_or_else(|panic| {
            if is_known {
                // The fatal frame was no guess, so it belongs in the file, which then replays to the panic.
                drop(self.game.confirm(frame));
            }
            panic::resume_unwind(panic)
        });
        // An error with no frame run leaves the game behind ggrs, so the other requests cannot be met.
        if self.game.frame() == frame {
            return Ok(stepped?);
        }
        self.failures.extend(stepped.err());
        self.run_sync_test();
        Ok(())
    }

    fn run_sync_test(&mut self) {
        let found = self.sync_test.as_mut().and_then(|test| test.check(&self.game).err());
        self.finding = self.finding.take().or(found);
    }

    /// Confirms the session's first `count` frames one by one, so that it can take the state before any of them.
    fn confirm(&mut self, count: u64) {
        let start = self.game.confirmed_frames() - self.first_frame;
        for frame in start..=count {
            if frame > start {
                self.failures.extend(self.game.confirm(self.first_frame + frame - 1).err());
            }
            match &mut self.checksums {
                Some(checksums) if checksums.wants(frame) => {
                    // If a checksum were left out, ggrs would wait for it and compare no later one. So a checksum
                    // that fails counts as 0, on which peers that are in sync agree.
                    let checksum = self.game.confirmed_checksum();
                    checksums.add(frame, checksum.as_ref().map_or(0, |&checksum| checksum));
                    self.failures.extend(checksum.err());
                }
                None if frame.is_multiple_of(FRAMES_BETWEEN_KEPT_STATES) => {
                    self.game.keep_confirmed();
                }
                _ => {}
            }
        }
        self.checksums.iter_mut().for_each(Checksums::give_next);
    }

    fn hear(&mut self, event: &GgrsEvent<N::Config>) {
        match event {
            GgrsEvent::DesyncDetected { .. } => self.failures.extend(self.game.note_desync().err()),
            // A peer may leave over a desync that only it has seen. Asking for the reporter adds the
            // states of the recent checksums to every report, also to that of a panic hook.
            GgrsEvent::NetworkInterrupted { .. } | GgrsEvent::Disconnected { .. } => {
                drop(self.game.reporter());
            }
            _ => {}
        }
    }

    fn take_failures(&mut self) -> Result<(), PeerError> {
        if let Some(finding) = self.finding.take() {
            return Err(finding);
        }
        match self.failures.len() {
            0 => Ok(()),
            1 => Err(self.failures.remove(0).into()),
            _ => Err(RecordingError::Several(mem::take(&mut self.failures)).into()),
        }
    }
}

impl<S: Simulation, N: Session> Debug for Peer<S, N> {
    fn fmt(&self, formatter: &mut Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Peer").field("game", &self.game).finish_non_exhaustive()
    }
}
