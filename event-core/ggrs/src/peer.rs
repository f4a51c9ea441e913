use std::fmt::{self, Debug, Formatter};
use std::mem;
use std::panic::{self, AssertUnwindSafe};

use event_core::{CloneRegistry, RecordingError, Registry, Rollback, Runner, Simulation};
use ggrs::{Config, GgrsError, GgrsEvent, GgrsRequest, InputStatus, PlayerHandle};

use crate::checksums::Checksums;
use crate::error::PeerError;
use crate::session::{Check, Sealed, Session};
use crate::sync_test::SyncTest;

/// In a session that exchanges no checksums, a copy of the confirmed game is kept for the crash report at
/// intervals of this many frames. The reports of two peers then have states at the same frames, for
/// `eventlog diff` to compare.
const FRAMES_BETWEEN_KEPT_STATES: u64 = 60;

type Input<N> = <<N as Sealed>::Config as Config>::Input;
type SendInput<S, N> = dyn Fn(&mut <S as Simulation>::Events, PlayerHandle, Input<N>, bool);

/// Runs a game under a ggrs session. ggrs does the networking, and the `Peer` carries out its requests
/// to save, roll back and advance the game.
///
/// `N` is a `P2PSession`, a `SpectatorSession` or a `SyncTestSession`. Its `Config::State` is not used,
/// and can be `()`. The [crate's page](crate) has an example.
pub struct Peer<S: Simulation, N: Session> {
    game: Rollback<S>,
    session: N,
    send_input: Box<SendInput<S, N>>,
    /// The game's frame number at which the session began, which ggrs calls frame 0.
    first_frame: u64,
    /// The game's `confirmed_frames` at the end of the last `advance`, to detect that the user
    /// confirmed frames by hand. It is set to `None` while ggrs's requests are carried out. If a panic
    /// or an error cuts those short, the next `advance` finds the `None`, and fails with `OutOfStep`.
    confirmed_frames: Option<u64>,
    checksums: Option<Checksums<N::Config>>,
    sync_test: Option<SyncTest<S>>,
    /// Whether the session uses ggrs's sparse saving. ggrs has no method that tells, so this is
    /// inferred: without sparse saving, a session that rolls back saves its current frame in every
    /// `advance_frame`.
    is_sparse: bool,
    /// Recording errors that did not stop the match. They are collected here until `advance` returns
    /// them.
    failures: Vec<RecordingError>,
    /// The first error that the sync test found during the current `advance`.
    finding: Option<PeerError>,
    /// The session's events that have not been returned to the user yet, because the `advance` that
    /// collected them returned an error instead.
    events: Vec<GgrsEvent<N::Config>>,
    /// The most players that have been disconnected in any frame so far.
    disconnected_players: usize,
}

impl<S: Simulation<Events: CloneRegistry> + Clone, N: Session> Peer<S, N> {
    /// Starts playing the runner's game under a session that has not advanced yet. Every peer must
    /// start from the same game. The runner's next frame becomes the session's frame 0, and frame
    /// numbers in a `GgrsEvent` count from there.
    ///
    /// `send_input` turns a player's ggrs input into events. Before each run of a frame, it is called
    /// for each player in turn, with the game's inputs to send to, the player, the player's input, and
    /// whether the player is connected. What it sends must depend only on those arguments. It is not
    /// told whether an input was predicted, since that differs between peers.
    ///
    /// # Errors
    ///
    /// Fails if the session has already advanced, or is a `P2PSession` whose desync detection is off.
    /// In lockstep mode ggrs compares no checksums, so there detection may be off. With a
    /// `SyncTestSession`, it also fails if the runner's game has panicked.
    pub fn new(
        runner: Runner<S>,
        session: N,
        send_input: impl Fn(&mut S::Events, PlayerHandle, Input<N>, bool) + 'static,
    ) -> Result<Self, PeerError> {
        if session.frames_run() > 0 {
            return Err(PeerError::SessionHasAdvanced);
        }
        let (checksums, sync_test) = match session.check()? {
            Check::Nothing => (None, None),
            Check::Checksums { interval, max_prediction } => {
                (Some(Checksums::new(interval, max_prediction)), None)
            }
            Check::SyncTest { distance } => {
                let twin = runner.fork().map_err(PeerError::CannotRun)?;
                (None, Some(SyncTest::new(distance, twin)))
            }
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
            events: Vec::new(),
            disconnected_players: 0,
        })
    }

    /// Returns the ggrs session, so that you can add the local inputs.
    ///
    /// [`advance`](Self::advance) calls the session's `advance_frame` and `events` for you. If you call
    /// `advance_frame` yourself, the game misses its requests. If it ran a new frame, every later `advance`
    /// fails with [`OutOfStep`](PeerError::OutOfStep). If it only asked for a rollback, the game keeps a
    /// wrong prediction, which is a desync.
    ///
    /// If you call `events` yourself, you get only those from your own calls of `poll_remote_clients`, and
    /// `advance` does not return them again. A `DesyncDetected` always comes from `advance`.
    pub fn session(&mut self) -> &mut N {
        &mut self.session
    }

    /// Returns the game, so that you can draw it, save it or get a crash report.
    ///
    /// [`advance`](Self::advance) sends the inputs and moves the game for you. If you send to the game's
    /// `inputs`, `advance` fails with [`InputPastGgrs`](PeerError::InputPastGgrs) until you clear them. If
    /// you move the game with `step`, `rewind` or `confirm`, it fails with
    /// [`OutOfStep`](PeerError::OutOfStep). If you rewind and then step back to the same frame, the game
    /// keeps the inputs that you gave it, which is a desync if they are not the players'.
    pub fn game(&mut self) -> &mut Rollback<S> {
        &mut self.game
    }

    /// Polls the network, rolls back if a prediction was wrong, runs the next frame, and confirms the
    /// frames whose real inputs have all arrived. Returns the session's events. While ggrs is
    /// synchronizing or waits for a slow peer, no new frame runs.
    ///
    /// When the events include a `DesyncDetected`, the game's crash report holds the state at the frame
    /// that the event names.
    ///
    /// # Errors
    ///
    /// Each [`PeerError`] says whether the match can go on. After an error, the session's events are
    /// kept for the next call that succeeds.
    pub fn advance(&mut self) -> Result<Vec<GgrsEvent<N::Config>>, PeerError> {
        self.check_in_step()?;
        let result = self.advance_session();
        // Take the events even after an error. If they stayed in the session, the user could take a
        // `DesyncDetected` from there, and the crash report would never get the state at its frame.
        for event in self.session.take_events() {
            self.handle_event(&event);
            self.events.push(event);
        }
        result.map(|()| mem::take(&mut self.events))
    }

    /// Advances the session, and carries out its requests.
    fn advance_session(&mut self) -> Result<(), PeerError> {
        let current = self.session.frames_run();
        match self.session.requests() {
            Ok(requests) => self.fulfil(requests, current)?,
            Err(GgrsError::NotSynchronized | GgrsError::PredictionThreshold) => {}
            Err(error) => return Err(error.into()),
        }
        self.take_failures()
    }

    /// Fails if the game and the session are no longer at the same frame, or an input was sent directly
    /// to the game.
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

    /// Carries out all the requests from one call of `advance_frame`, and then confirms frames.
    /// `current` is the session's frame number from before that call.
    fn fulfil(
        &mut self,
        requests: Vec<GgrsRequest<N::Config>>,
        current: u64,
    ) -> Result<(), PeerError> {
        self.confirmed_frames = None;
        // Read how many frames have all their real inputs before the network is polled again. A poll
        // can raise the number to cover frames that were run with a wrong prediction and are not yet
        // rolled back.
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
                    // With sparse saving, ggrs may load a frame that is already confirmed. The game
                    // then rewinds only to its first unconfirmed frame, and the requests to run
                    // confirmed frames again are skipped.
                    let confirmed = self.game.confirmed_frames();
                    if next < confirmed && !self.is_sparse {
                        return Err(PeerError::ConfirmedFrameChanged { frame: next });
                    }
                    self.game.rewind(next.max(confirmed)).map_err(PeerError::CannotRun)?;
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

    /// Sends the players' inputs and runs one frame. `is_known` says that the inputs of this frame and
    /// of all earlier frames are real, and not predicted.
    fn step(
        &mut self,
        inputs: Vec<(Input<N>, InputStatus)>,
        is_known: bool,
    ) -> Result<(), PeerError> {
        // A player can leave without `advance` seeing a `Disconnected` event: the user may have taken the
        // event from the session, or disconnected the player by hand, which gives no event. So also look
        // for disconnected players in the inputs.
        let disconnected =
            inputs.iter().filter(|(_, status)| *status == InputStatus::Disconnected).count();
        if disconnected > self.disconnected_players {
            self.disconnected_players = disconnected;
            self.report_recent_states();
        }
        for (player, (input, status)) in inputs.into_iter().enumerate() {
            let is_connected = status != InputStatus::Disconnected;
            (self.send_input)(self.game.inputs(), player, input, is_connected);
        }
        self.sync_test.iter_mut().for_each(|test| test.note_inputs(&mut self.game));
        let frame = self.game.frame();
        let stepped = panic::catch_unwind(AssertUnwindSafe(|| self.game.step()));
        let stepped = stepped.unwrap_or_else(|panic| {
            if is_known {
                // The frame that panicked had only real inputs. Confirm it, so that it is written to
                // the recording, and a replay reaches the same panic.
                drop(self.game.confirm(frame));
            }
            panic::resume_unwind(panic)
        });
        // If the step failed without running the frame, the game is behind ggrs and cannot carry out
        // the remaining requests. So return the error at once.
        if self.game.frame() == frame {
            return stepped.map_err(PeerError::CannotRun);
        }
        self.failures.extend(stepped.err());
        self.run_sync_test();
        Ok(())
    }

    fn run_sync_test(&mut self) {
        let found = self.sync_test.as_mut().and_then(|test| test.check(&self.game).err());
        self.finding = self.finding.take().or(found);
    }

    /// Confirms the session's first `count` frames. It goes one frame at a time, so that it can take a
    /// checksum or a copy of the confirmed game before any of those frames.
    fn confirm(&mut self, count: u64) {
        let start = self.game.confirmed_frames() - self.first_frame;
        for frame in start..=count {
            if frame > start {
                self.failures.extend(self.game.confirm(self.first_frame + frame - 1).err());
            }
            match &mut self.checksums {
                Some(checksums) if checksums.wants(frame) => {
                    // If a checksum were left out, ggrs would wait for it and compare no later one. So
                    // 0 stands in for a checksum that cannot be computed. Peers that are in sync fail
                    // alike, and both send 0.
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

    /// If a session event suggests a desync, adds the copies of the confirmed game that were kept at recent
    /// frames to the crash report.
    fn handle_event(&mut self, event: &GgrsEvent<N::Config>) {
        match event {
            GgrsEvent::DesyncDetected { .. } => self.failures.extend(self.game.note_desync().err()),
            GgrsEvent::NetworkInterrupted { .. } | GgrsEvent::Disconnected { .. } => {
                self.report_recent_states();
            }
            _ => {}
        }
    }

    /// Adds the copies of the confirmed game that were kept at recent frames to every crash report,
    /// including one that a panic hook writes. They are needed when a remote peer leaves, since it may have
    /// detected a desync that this peer has not.
    fn report_recent_states(&self) {
        // Calling `reporter` adds the kept copies of the game to the crash report as a side effect.
        drop(self.game.reporter());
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
