//! Plays one script in several games, the *twins*, and compares each frame with that of the first game.

use std::thread;
use std::time::Duration;

use event_core::Mismatch;
use event_core::tools::Snapshot;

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
    /// The frame's number and its inputs, or `None` for the start.
    frame: Option<(u64, Vec<Input>)>,
    before: Origin,
    snapshot: Snapshot,
}

enum Parting {
    Differs(Mismatch),
    Fails(Fault),
}

/// The twins start after `pause`.
pub fn compare_twins(seat: &mut Seat, script: &Script, mut pause: Duration) -> Result<Verdict> {
    let new_twins = || [(seat.engine.new_game)(), (seat.engine.new_game)()];
    let mut twins = seat.twins.take().unwrap_or_else(new_twins);
    let mut frames =
        [None].into_iter().chain((0..).zip(script.play.by_frame()).map(Some)).peekable();
    let (mut before, mut fault, mut end, mut twin_ticks) = (script.origin.clone(), None, None, 0);
    while fault.is_none() && frames.peek().is_some() {
        let mut window = Vec::new();
        fault = seat.attempt(|seat| run_ahead(seat, &mut frames, &mut before, &mut window))?;
        wait(std::mem::take(&mut pause));
        for twin in [Twin::Again, Twin::Reloaded, Twin::GoneBack] {
            let game = &mut *twins[usize::from(twin != Twin::Again)];
            let mut visits = Vec::from_iter(0..window.len());
            if twin == Twin::GoneBack {
                // The game runs the window's last frame before each of the others.
                visits = (1..window.len()).flat_map(|next| [window.len() - 1, next - 1]).collect();
                visits.retain(|&place| window[place].frame.is_some());
            }
            for place in visits {
                twin_ticks += u64::from(window[place].frame.is_some());
                if let Some(parting) = window[place].follow(seat, game, twin)? {
                    fault = Some(window[place].explain(seat, game, twin, parting));
                    let last = if twin == Twin::GoneBack { window.len() - 1 } else { place };
                    end = Some(window[last].frame.as_ref().map_or(0, |(frame, _)| frame + 1));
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
    let mut play = seat.take_play();
    let ticks = play.frames + twin_ticks;
    play.frames = end.unwrap_or(play.frames);
    play.steps.retain(|step| step.frame < play.frames);
    Ok(Verdict { play, fault, ticks })
}

fn run_ahead<'a>(
    seat: &mut Seat,
    frames: &mut impl Iterator<Item = Option<(u64, &'a [Step])>>,
    before: &mut Origin,
    window: &mut Vec<Moment>,
) -> Result<(), Stop> {
    let mut bytes = 0;
    while window.len() < WINDOW.0
        && bytes < WINDOW.1
        && let Some(frame) = frames.next()
    {
        let frame = match frame {
            None => seat.begin(before).map(|()| None)?,
            Some((number, steps)) => {
                seat.send_all(steps)?;
                let sent = seat.waiting.iter().map(|(input, _)| input.clone()).collect();
                seat.tick().map(|()| Some((number, sent)))?
            }
        };
        let snapshot = seat.snapshot()?;
        bytes += snapshot.bytes();
        let after = Origin { state: State::Taken(snapshot.clone()), ..before.clone() };
        window.push(Moment { frame, before: std::mem::replace(before, after), snapshot });
    }
    Ok(())
}

fn wait(pause: Duration) {
    let _patience = patiently();
    thread::sleep(pause);
}

impl Moment {
    /// Takes a twin here, from its own state or from the first game's save.
    fn follow(&self, seat: &mut Seat, game: &mut dyn Game, twin: Twin) -> Result<Option<Parting>> {
        let mut mismatch = None;
        let fault = seat.attempt(|seat| {
            if twin == Twin::GoneBack {
                game.begin(&self.before, Target::LastGame)?;
            } else if twin == Twin::Reloaded || self.frame.is_none() {
                game.begin(&self.before, Target::NewGame)?;
            }
            self.tick(seat, game).map(|found| mismatch = found)
        })?;
        Ok(fault.map(Parting::Fails).or(mismatch.map(Parting::Differs)))
    }

    fn tick(&self, seat: &Seat, game: &mut dyn Game) -> Result<Option<Mismatch>, Stop> {
        seat.pulse.beat();
        if let Some((_, inputs)) = &self.frame {
            inputs.iter().for_each(|input| _ = game.send(input));
            game.tick()?;
        }
        Ok(game.first_difference(&self.snapshot)?)
    }

    fn explain(&self, seat: &Seat, game: &mut dyn Game, twin: Twin, parting: Parting) -> Fault {
        let repeats = Vec::from_iter((0..REPEATS).map(|_| self.repeat(seat, game)));
        let is_reordered = matches!(&parting, Parting::Differs(mismatch) if mismatch.is_reordered);
        // If the frame does the same each time that it is loaded, the twin's way there is the cause.
        let (cause, how) = match (likely_cause(&repeats), twin) {
            (None, Twin::GoneBack) => (KEPT, "after a load into a game that had run on"),
            (None, Twin::Reloaded) if self.frame.is_some() => {
                (NOT_SAVED, "after a save and a load")
            }
            _ if is_reordered => (HASH_ORDER, "in another"),
            (cause, _) => (cause.unwrap_or(OUTSIDE), "in another"),
        };
        let when = self.frame.as_ref().map_or("a new game".into(), |it| format!("frame {}", it.0));
        let (place, what) = match parting {
            Parting::Differs(Mismatch { path, recorded, actual, .. }) => (
                without_indices(&path),
                format!("differs at `{path}`: {recorded} in one run, but {actual} {how}"),
            ),
            Parting::Fails(fault) => {
                (fault.place.clone(), format!("passed in one run, but {how} it {fault}"))
            }
        };
        let message = format!("{when} {what}\nthe likely cause is {cause}");
        Fault::new(FaultKind::Difference, place, message)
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
