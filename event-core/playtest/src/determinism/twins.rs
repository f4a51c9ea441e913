//! Plays one script in several games, the *twins*, and compares each frame with that of the first game.

use std::thread;
use std::time::{Duration, Instant};

use event_core::Mismatch;
use event_core::tools::Snapshot;

use super::cause::{Cause, Repeat, likely_cause};
use crate::error::PlaytestError;
use crate::fault::{Fault, FaultKind, Stop, without_indices};
use crate::game::{Game, Target};
use crate::panics::catch;
use crate::play::{Origin, Play, Script, State, Step};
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
struct Moment<'a> {
    /// The frame's number and its inputs, or `None` for the start.
    frame: Option<(u64, &'a [Step])>,
    before: Origin,
    snapshot: Snapshot,
}

enum Parting {
    Differs(Mismatch),
    Fails(Fault),
}

/// The twins start after `pause`.
pub fn compare_twins(
    seat: &mut Seat,
    script: &Script,
    mut pause: Duration,
) -> Result<Verdict, PlaytestError> {
    let mut twins = match seat.twins.take() {
        Some(twins) => twins,
        None => [(seat.engine.new_game)()?, (seat.engine.new_game)()?],
    };
    let mut frames =
        [None].into_iter().chain((0..).zip(script.play.by_frame()).map(Some)).peekable();
    let (mut before, mut fault, mut end, mut twin_ticks) = (script.origin.clone(), None, None, 0);
    while fault.is_none() && frames.peek().is_some() {
        let mut window = Vec::new();
        fault = seat.attempt(|seat| run_ahead(seat, &mut frames, &mut before, &mut window))?;
        wait(seat, std::mem::take(&mut pause));
        for twin in [Twin::Again, Twin::Reloaded, Twin::GoneBack] {
            let game = &mut *twins[usize::from(twin != Twin::Again)];
            let mut visits = Vec::from_iter(0..window.len());
            if twin == Twin::GoneBack {
                // The game runs the window's last frame before each of the others.
                visits = (1..window.len()).flat_map(|next| [window.len() - 1, next - 1]).collect();
                visits.retain(|&place| window[place].frame.is_some());
            }
            for place in visits {
                seat.pulse.beat();
                twin_ticks += u64::from(window[place].frame.is_some());
                if let Some(parting) = window[place].follow(game, twin)? {
                    fault = Some(window[place].explain(seat, game, twin, parting)?);
                    let last = if twin == Twin::GoneBack { window.len() - 1 } else { place };
                    end = Some(window[last].frame.map_or(0, |(frame, _)| frame + 1));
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
    let mut play: Play = seat.take_play();
    let ticks = play.frames + twin_ticks;
    play.frames = end.unwrap_or(play.frames);
    play.steps.retain(|step| step.frame < play.frames);
    Ok(Verdict { play, fault, ticks })
}

fn run_ahead<'a>(
    seat: &mut Seat,
    frames: &mut impl Iterator<Item = Option<(u64, &'a [Step])>>,
    before: &mut Origin,
    window: &mut Vec<Moment<'a>>,
) -> Result<(), Stop> {
    let mut bytes = 0;
    while window.len() < WINDOW.0
        && bytes < WINDOW.1
        && let Some(frame) = frames.next()
    {
        match frame {
            None => seat.begin(before)?,
            Some((_, steps)) => {
                seat.send_all(steps);
                seat.tick()?;
            }
        }
        let snapshot = seat.snapshot()?;
        bytes += snapshot.bytes();
        let after = Origin { state: State::Taken(snapshot.clone()), ..before.clone() };
        window.push(Moment { frame, before: std::mem::replace(before, after), snapshot });
    }
    Ok(())
}

fn wait(seat: &Seat, pause: Duration) {
    let start = Instant::now();
    while start.elapsed() < pause {
        thread::sleep(Duration::from_millis(2));
        seat.pulse.beat();
    }
}

impl Moment<'_> {
    /// Takes a twin here, from its own state or from the first game's save.
    fn follow(&self, game: &mut dyn Game, twin: Twin) -> Result<Option<Parting>, PlaytestError> {
        parting(game, |game| {
            if twin == Twin::GoneBack {
                game.begin(&self.before, Target::LastGame)?;
            } else if twin == Twin::Reloaded || self.frame.is_none() {
                game.begin(&self.before, Target::NewGame)?;
            }
            self.tick(game)
        })
    }

    fn tick(&self, game: &mut dyn Game) -> Result<Option<Mismatch>, Stop> {
        if let Some((_, steps)) = self.frame {
            steps.iter().for_each(|step| _ = game.send(&step.input));
            game.tick()?;
        }
        Ok(game.first_difference(&self.snapshot)?)
    }

    fn explain(
        &self,
        seat: &Seat,
        game: &mut dyn Game,
        twin: Twin,
        parting: Parting,
    ) -> Result<Fault, PlaytestError> {
        let repeats =
            Result::<Vec<_>, _>::from_iter((0..REPEATS).map(|_| self.repeat(seat, game)))?;
        let is_reordered = matches!(&parting, Parting::Differs(mismatch) if mismatch.is_reordered);
        // If the frame does the same each time that it is loaded, the twin's way there is the cause.
        let (cause, how) = match (likely_cause(&repeats), twin) {
            (None, Twin::GoneBack) => (Cause::Kept, "after a load into a game that had run on"),
            (None, Twin::Reloaded) if self.frame.is_some() => {
                (Cause::NotSaved, "after a save and a load")
            }
            _ if is_reordered => (Cause::HashOrder, "in another"),
            (cause, _) => (cause.unwrap_or(Cause::Outside), "in another"),
        };
        let when =
            self.frame.map_or("a new game".to_owned(), |(frame, _)| format!("frame {frame}"));
        let (place, what) = match parting {
            Parting::Differs(Mismatch { path, recorded, actual, .. }) => (
                without_indices(&path),
                format!("differs at `{path}`: {recorded} in one run, but {actual} {how}"),
            ),
            Parting::Fails(fault) => {
                (fault.place.clone(), format!("passed in one run, but {how} it {fault}"))
            }
        };
        Ok(Fault::new(
            FaultKind::Difference,
            place,
            format!("{when} {what}\nthe likely cause is {cause}"),
        ))
    }

    fn repeat(&self, seat: &Seat, game: &mut dyn Game) -> Result<Repeat, PlaytestError> {
        seat.pulse.beat();
        let mut repeat = Repeat::default();
        let parting = parting(game, |game| {
            game.begin(&self.before, Target::NewGame)?;
            repeat.order = game.unsorted_state();
            let mismatch = self.tick(game)?;
            repeat.outcome = Some(game.snapshot()?);
            Ok(mismatch)
        })?;
        if let Some(Parting::Differs(mismatch)) = parting {
            repeat.mismatch = Some(mismatch);
        }
        Ok(repeat)
    }
}

fn parting(
    game: &mut dyn Game,
    play: impl FnOnce(&mut dyn Game) -> Result<Option<Mismatch>, Stop>,
) -> Result<Option<Parting>, PlaytestError> {
    match catch(|| play(game)) {
        Ok(Ok(mismatch)) => Ok(mismatch.map(Parting::Differs)),
        Ok(Err(stop)) => Ok(Some(Parting::Fails(stop.into_fault()?))),
        Err(panic) => Ok(Some(Parting::Fails(panic))),
    }
}
