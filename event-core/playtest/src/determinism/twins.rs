//! Plays one script in a first game, repeats it in other games (the *twins*), and compares each of their
//! frames with the first game's.

use std::time::Duration;
use std::{mem, thread};

use event_core::Mismatch;
use event_core::tools::RestorePoint;

use super::cause::{HASH_ORDER, KEPT, NOT_SAVED, OUTSIDE, Repeat, likely_cause};
use crate::error::PlaytestResult;
use crate::fault::{FaultKind, GameFault, Stop, without_indices};
use crate::game::{ErasedGame, RestoreTarget};
use crate::panics::catch;
use crate::play::{EncodedInput, PlayOrigin, PlayStep, Script, StartState};
use crate::pulse::begin_slow_task;
use crate::seat::{Seat, Verdict};

/// How far the first game runs ahead before the other games repeat its frames: at most this many frames, or
/// this many bytes of restore points. If the games ran in lockstep, they would read nearly the same time
/// from a clock, and that bug would be missed.
const WINDOW: (usize, usize) = (256, 32 << 20);
/// How many times a frame that differs is run again, to guess the cause.
const REPEATS: usize = 32;

/// A way of repeating the first game's play in another game.
#[derive(Clone, Copy, PartialEq)]
enum Twin {
    /// Play the same inputs from the start in a second game.
    Again,
    /// Before each frame, load the first game's restore point into a new game.
    Reloaded,
    /// Before each frame, load the first game's restore point into a game that has already run a later
    /// frame, as a seek or an undo does.
    GoneBack,
}

/// One frame as the first game played it, which the other games of the determinism check must reproduce:
/// the state before it, its inputs, and the game after it.
struct ReferenceFrame {
    /// How many frames have been played, including this one. The value 0 stands for the start of the play,
    /// which has no inputs and no tick.
    frames: u64,
    inputs: Vec<EncodedInput>,
    before: PlayOrigin,
    /// A restore point of the game that played first, taken after this frame. The repetitions are compared
    /// with it.
    restore_point: RestorePoint,
}

/// Plays a script, repeats it in each way that `Twin` lists, and returns the earliest difference or other
/// fault. It sleeps for `pause` before the first repetition.
pub fn compare_twins(
    seat: &mut Seat,
    script: &Script,
    mut pause: Duration,
) -> PlaytestResult<Verdict> {
    let mut twins = seat.twins.take().unwrap_or_else(|| [None, None].map(&seat.engine.new_game));
    let mut frames = (0..).zip([&[][..]].into_iter().chain(script.play.by_frame())).peekable();
    let mut before = script.origin.clone();
    let mut fault = None;
    let mut end = None;
    let mut twin_ticks = 0;
    while fault.is_none() && frames.peek().is_some() {
        let mut window = Vec::new();
        fault = seat.attempt(|seat| run_ahead(seat, &mut frames, &mut before, &mut window))?;
        let slow_task = begin_slow_task();
        thread::sleep(mem::take(&mut pause));
        drop(slow_task);
        for twin in [Twin::Again, Twin::Reloaded, Twin::GoneBack] {
            let game = &mut *twins[usize::from(twin != Twin::Again)];
            let mut visits = Vec::from_iter(0..window.len());
            if twin == Twin::GoneBack {
                // Run the window's last frame before each of the other frames, so that each load goes back
                // in time.
                visits = (1..window.len()).flat_map(|next| [window.len() - 1, next - 1]).collect();
                visits.retain(|&place| window[place].frames > 0);
            }
            for place in visits {
                twin_ticks += u64::from(window[place].frames > 0);
                if let Some(difference) = window[place].follow(seat, game, twin)? {
                    let last = if twin == Twin::GoneBack { window.len() - 1 } else { place };
                    fault = Some(difference);
                    end = Some(window[last].frames);
                    // The remaining twins only need to check for an earlier difference.
                    window.truncate(place);
                    break;
                }
            }
            if twin == Twin::Reloaded && fault.is_some() {
                break;
            }
        }
    }
    seat.twins = Some(twins);
    let Verdict { mut script, fault, ticks } = seat.take_verdict(fault);
    script.play.frames = end.unwrap_or(ticks);
    script.play.steps.retain(|step| step.frame < script.play.frames);
    Ok(Verdict { script, fault, ticks: ticks + twin_ticks })
}

/// Plays the next frames of the script in the first game, which the repetitions will be compared with. It
/// adds each frame to `window`, up to the limits of `WINDOW`. `before` is the state before the next frame,
/// and is kept up to date.
fn run_ahead<'a>(
    seat: &mut Seat,
    script: &mut impl Iterator<Item = (u64, &'a [PlayStep])>,
    before: &mut PlayOrigin,
    window: &mut Vec<ReferenceFrame>,
) -> Result<(), Stop> {
    let mut bytes = 0;
    for (frames, steps) in script.take(WINDOW.0) {
        seat.send_all(steps)?;
        let inputs = seat.waiting.iter().map(|(input, _)| input.clone()).collect();
        if frames == 0 { seat.begin(before) } else { seat.tick() }?;
        let restore_point = seat.restore_point()?;
        bytes += restore_point.bytes();
        let after =
            PlayOrigin { state: StartState::Taken(restore_point.clone()), ..before.clone() };
        window.push(ReferenceFrame {
            frames,
            inputs,
            before: mem::replace(before, after),
            restore_point,
        });
        if bytes >= WINDOW.1 {
            break;
        }
    }
    Ok(())
}

impl ReferenceFrame {
    /// Runs this frame in `game`, in the way that `twin` selects, and returns a fault if the result differs
    /// from that of the game which played it first. With `Twin::Again`, `game` continues from its own
    /// state. Otherwise it first loads the state before the frame.
    fn follow(
        &self,
        seat: &mut Seat,
        game: &mut dyn ErasedGame,
        twin: Twin,
    ) -> PlaytestResult<Option<GameFault>> {
        let mut mismatch = None;
        let fault = seat.attempt(|seat| {
            match twin {
                Twin::Again if self.frames > 0 => {}
                Twin::GoneBack => _ = game.begin(&self.before, RestoreTarget::LastGame)?,
                _ => _ = game.begin(&self.before, RestoreTarget::NewGame)?,
            }
            self.tick(seat, game).map(|found| mismatch = found)
        })?;
        if fault.is_none() && mismatch.is_none() {
            return Ok(None);
        }
        let repeats = Vec::from_iter((0..REPEATS).map(|_| self.repeat(seat, game)));
        // If all repeats agree, the frame itself is deterministic. The cause is then the way in which this
        // twin reached the state before the frame.
        let (cause, how) = match (likely_cause(&repeats), twin) {
            (None, Twin::GoneBack) => (KEPT, "after a load into a game that had run on"),
            (None, Twin::Reloaded) if self.frames > 0 => (NOT_SAVED, "after a save and a load"),
            _ if mismatch.as_ref().is_some_and(|it| it.is_reordered) => (HASH_ORDER, "in another"),
            (cause, _) => (cause.unwrap_or(OUTSIDE), "in another"),
        };
        let failed = fault.map(|it| (format!("passed in one run, but {how} it {it}"), it.place));
        let differs = mismatch.map(|Mismatch { path, recorded, actual, .. }| {
            let what = format!("differs at `{path}`: {recorded} in one run, but {actual} {how}");
            (what, without_indices(&path))
        });
        let (what, place) = failed.or(differs).unwrap_or_default();
        let frame = self.frames.checked_sub(1);
        let when = frame.map_or("a new game".into(), |frame| format!("frame {frame}"));
        let message = format!("{when} {what}\nthe likely cause is {cause}");
        Ok(Some(GameFault::new(FaultKind::Difference, place, message)))
    }

    /// Runs this frame's inputs and tick in `game`, and compares the result with the first game's.
    fn tick(&self, seat: &Seat, game: &mut dyn ErasedGame) -> Result<Option<Mismatch>, Stop> {
        seat.pulse.beat();
        if self.frames > 0 {
            self.inputs.iter().for_each(|input| _ = game.send(input));
            game.tick()?;
        }
        Ok(game.first_difference(&self.restore_point)?)
    }

    /// Runs this frame once more in a new game, for `likely_cause`. If it fails, the fault is dropped and
    /// `outcome` stays `None`, which is all that the guess needs.
    fn repeat(&self, seat: &Seat, game: &mut dyn ErasedGame) -> Repeat {
        let mut repeat = Repeat::default();
        drop(catch(|| {
            game.begin(&self.before, RestoreTarget::NewGame)?;
            repeat.order = game.unsorted_state();
            repeat.mismatch = self.tick(seat, game)?;
            repeat.outcome = Some(game.restore_point()?);
            Ok::<_, Stop>(())
        }));
        repeat
    }
}
