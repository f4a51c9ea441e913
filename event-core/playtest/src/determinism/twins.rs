//! Plays one script in several games, the *twins*, and compares each frame with that of the first game.

use std::time::Duration;
use std::{mem, thread};

use event_core::Mismatch;
use event_core::tools::RestorePoint;

use super::cause::{HASH_ORDER, KEPT, NOT_SAVED, OUTSIDE, Repeat, likely_cause};
use crate::error::Result;
use crate::fault::{Fault, FaultKind, Stop, without_indices};
use crate::game::{Game, Target};
use crate::panics::catch;
use crate::play::{Input, Origin, Script, State, Step};
use crate::pulse::patiently;
use crate::seat::{Seat, Verdict};

/// The first game runs ahead by so many saves, or bytes of them. In step with it, the others would read
/// the same time off a clock.
const WINDOW: (usize, usize) = (256, 32 << 20);
/// How often the frame that differs is run again, to see what it depends on.
const REPEATS: usize = 32;

#[derive(Clone, Copy, PartialEq)]
enum Twin {
    /// It plays the same inputs again.
    Again,
    /// It loads the first game's save into a new game before each frame.
    Reloaded,
    /// It loads that save into a game that has run on, as a seek or an undo does.
    GoneBack,
}

/// The first game's state, and what led there from the one before.
struct Moment {
    /// How many frames have been played. It is 0 for the start.
    frames: u64,
    inputs: Vec<Input>,
    before: Origin,
    snapshot: RestorePoint,
}

/// The twins start after `pause`.
pub fn compare_twins(seat: &mut Seat, script: &Script, mut pause: Duration) -> Result<Verdict> {
    let mut twins = seat.twins.take().unwrap_or_else(|| [None, None].map(&seat.engine.new_game));
    let mut frames = (0..).zip([&[][..]].into_iter().chain(script.play.by_frame())).peekable();
    let (mut before, mut fault, mut end, mut twin_ticks) = (script.origin.clone(), None, None, 0);
    while fault.is_none() && frames.peek().is_some() {
        let mut window = Vec::new();
        fault = seat.attempt(|seat| run_ahead(seat, &mut frames, &mut before, &mut window))?;
        let patience = patiently();
        thread::sleep(mem::take(&mut pause));
        drop(patience);
        for twin in [Twin::Again, Twin::Reloaded, Twin::GoneBack] {
            let game = &mut *twins[usize::from(twin != Twin::Again)];
            let mut visits = Vec::from_iter(0..window.len());
            if twin == Twin::GoneBack {
                // The game runs the window's last frame before each of the others.
                visits = (1..window.len()).flat_map(|next| [window.len() - 1, next - 1]).collect();
                visits.retain(|&place| window[place].frames > 0);
            }
            for place in visits {
                twin_ticks += u64::from(window[place].frames > 0);
                if let Some(parting) = window[place].follow(seat, game, twin)? {
                    let last = if twin == Twin::GoneBack { window.len() - 1 } else { place };
                    (fault, end) = (Some(parting), Some(window[last].frames));
                    // Another twin counts only if it parts sooner.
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

fn run_ahead<'a>(
    seat: &mut Seat,
    script: &mut impl Iterator<Item = (u64, &'a [Step])>,
    before: &mut Origin,
    window: &mut Vec<Moment>,
) -> Result<(), Stop> {
    let mut bytes = 0;
    for (frames, steps) in script.take(WINDOW.0) {
        seat.send_all(steps)?;
        let inputs = seat.waiting.iter().map(|(input, _)| input.clone()).collect();
        if frames == 0 { seat.begin(before) } else { seat.tick() }?;
        let snapshot = seat.snapshot()?;
        bytes += snapshot.bytes();
        let after = Origin { state: State::Taken(snapshot.clone()), ..before.clone() };
        window.push(Moment { frames, inputs, before: mem::replace(before, after), snapshot });
        if bytes >= WINDOW.1 {
            break;
        }
    }
    Ok(())
}

impl Moment {
    /// Takes a twin here, from its own state or from the first game's save, and returns how it differs.
    fn follow(&self, seat: &mut Seat, game: &mut dyn Game, twin: Twin) -> Result<Option<Fault>> {
        let mut mismatch = None;
        let fault = seat.attempt(|seat| {
            match twin {
                Twin::Again if self.frames > 0 => {}
                Twin::GoneBack => _ = game.begin(&self.before, Target::LastGame)?,
                _ => _ = game.begin(&self.before, Target::NewGame)?,
            }
            self.tick(seat, game).map(|found| mismatch = found)
        })?;
        if fault.is_none() && mismatch.is_none() {
            return Ok(None);
        }
        let repeats = Vec::from_iter((0..REPEATS).map(|_| self.repeat(seat, game)));
        // If the frame does the same each time that it is loaded, the twin's way there is the cause.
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
        Ok(Some(Fault::new(FaultKind::Difference, place, message)))
    }

    fn tick(&self, seat: &Seat, game: &mut dyn Game) -> Result<Option<Mismatch>, Stop> {
        seat.pulse.beat();
        if self.frames > 0 {
            self.inputs.iter().for_each(|input| _ = game.send(input));
            game.tick()?;
        }
        Ok(game.first_difference(&self.snapshot)?)
    }

    /// A repeat that fails has no outcome, which is all that its failure tells of the cause.
    fn repeat(&self, seat: &Seat, game: &mut dyn Game) -> Repeat {
        let mut repeat = Repeat::default();
        drop(catch(|| {
            game.begin(&self.before, Target::NewGame)?;
            repeat.order = game.unsorted_state();
            repeat.mismatch = self.tick(seat, game)?;
            repeat.outcome = Some(game.snapshot()?);
            Ok::<_, Stop>(())
        }));
        repeat
    }
}
