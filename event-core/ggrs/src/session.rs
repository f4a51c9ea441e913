//! The three kinds of ggrs session, behind one trait.

use ggrs::{
    Config, DesyncDetection, GgrsError, GgrsEvent, GgrsRequest, NULL_FRAME, P2PSession,
    SpectatorSession, SyncTestSession,
};

use crate::error::PeerError;

/// A `P2PSession`, a `SpectatorSession` or a `SyncTestSession`.
pub trait Session: Sealed {}

impl<N: Sealed> Session for N {}

/// How a session finds out that a game does not repeat.
pub enum Check {
    /// In lockstep and for a spectator, ggrs compares nothing.
    Nothing,
    /// Peers exchange a checksum every so many frames.
    Checksums { interval: u32, max_prediction: usize },
    /// Each frame is run again, up to so many frames later.
    SyncTest { distance: usize },
}

/// Frames are counted from the start of the session.
pub trait Sealed {
    type Config: Config;

    fn check(&self) -> Result<Check, PeerError>;
    fn frames_run(&self) -> u64;
    /// How many frames have the real input of every player. Some may not have run yet.
    fn frames_known(&self) -> u64 {
        u64::MAX
    }
    fn requests(&mut self) -> Result<Vec<GgrsRequest<Self::Config>>, GgrsError>;
    fn news(&mut self) -> Vec<GgrsEvent<Self::Config>>;
}

impl<T: Config> Sealed for P2PSession<T> {
    type Config = T;

    fn check(&self) -> Result<Check, PeerError> {
        match self.desync_detection() {
            _ if self.in_lockstep_mode() => Ok(Check::Nothing),
            DesyncDetection::On { interval } => {
                Ok(Check::Checksums { interval, max_prediction: self.max_prediction() })
            }
            DesyncDetection::Off => Err(PeerError::DesyncDetectionIsOff),
        }
    }

    fn frames_run(&self) -> u64 {
        self.current_frame() as u64
    }

    fn frames_known(&self) -> u64 {
        (self.confirmed_frame() - NULL_FRAME) as u64
    }

    fn requests(&mut self) -> Result<Vec<GgrsRequest<T>>, GgrsError> {
        self.advance_frame()
    }

    fn news(&mut self) -> Vec<GgrsEvent<T>> {
        self.events().collect()
    }
}

impl<T: Config> Sealed for SpectatorSession<T> {
    type Config = T;

    fn check(&self) -> Result<Check, PeerError> {
        Ok(Check::Nothing)
    }

    /// Unlike the others, a spectator's `current_frame` is the last one that it ran.
    fn frames_run(&self) -> u64 {
        (self.current_frame() - NULL_FRAME) as u64
    }

    fn requests(&mut self) -> Result<Vec<GgrsRequest<T>>, GgrsError> {
        self.advance_frame()
    }

    fn news(&mut self) -> Vec<GgrsEvent<T>> {
        self.events().collect()
    }
}

impl<T: Config> Sealed for SyncTestSession<T> {
    type Config = T;

    fn check(&self) -> Result<Check, PeerError> {
        Ok(Check::SyncTest { distance: self.check_distance() })
    }

    fn frames_run(&self) -> u64 {
        self.current_frame() as u64
    }

    fn requests(&mut self) -> Result<Vec<GgrsRequest<T>>, GgrsError> {
        self.advance_frame()
    }

    fn news(&mut self) -> Vec<GgrsEvent<T>> {
        Vec::new()
    }
}
