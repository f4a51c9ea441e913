//! What a playtest takes from its folder before it searches, and what it leaves there.

use std::fs::{self, File};
use std::io::BufReader;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::crew::Crew;
use crate::engine::Engine;
use crate::error::PlaytestError;
use crate::failure::{Failure, Shrinking};
use crate::fault::{Fault, Sighting};
use crate::folder::{ABORT, FAILURE, Folder, PLAY, RUNNING, Trace, error_at};
use crate::game::Game;
use crate::play::{Script, Source, State};
use crate::recording::Recording;
use crate::{child, replay, story};

#[derive(Default)]
pub struct Kept {
    /// If a play still aborts, nothing else is played, since the search would soon abort too.
    pub aborts: Vec<Failure>,
    /// The kept failures that still fail.
    pub sightings: Vec<Sighting>,
    /// The faults among those that need no new file.
    written: Vec<Fault>,
    /// The plays of the kept failures. Mended bugs often have siblings nearby.
    pub failed_plays: Vec<Script>,
    pub furthest_plays: Vec<Script>,
    files_of_plays: Vec<PathBuf>,
}

impl Kept {
    pub fn read(engine: &Arc<Engine>) -> Result<Self, PlaytestError> {
        let (mut kept, game) = (Self::default(), &mut *(engine.new_game)()?);
        let Some(folder) = &engine.folder else { return Ok(kept) };
        let (aborts, mut traces) = (folder.files(ABORT)?, folder.files(RUNNING)?);
        traces.retain(|path| Trace::is_left_over(path));
        for path in &aborts {
            let script = read_trace(path, game, engine)?;
            kept.try_in_child(path, &script, engine)?;
        }
        for path in &traces {
            // A trace that no longer opens is not worth stopping for. Most come from Ctrl-C.
            if let Ok(script) = read_trace(path, game, engine) {
                match kept.try_in_child(path, &script, engine)? {
                    Some(abort) => drop(folder.write(ABORT, &abort.recording)?),
                    None => kept.furthest_plays.push(script),
                }
            }
            Trace::remove(path);
        }
        kept.aborts.dedup_by(|one, other| one.recording == other.recording);
        if kept.aborts.is_empty() {
            for path in folder.files(FAILURE)?.iter().chain(&aborts) {
                kept.replay(path, read(path, game, engine)?, engine)?;
            }
            kept.read_plays(folder, game, engine)?;
        }
        Ok(kept)
    }

    fn try_in_child(
        &mut self,
        path: &Path,
        script: &Script,
        engine: &Arc<Engine>,
    ) -> Result<Option<&Failure>, PlaytestError> {
        let Some((fault, frames)) = child::try_file(path)? else { return Ok(None) };
        let script = Script { origin: script.origin.clone(), play: script.play.part(0..frames) };
        self.aborts.push(story::narrate(engine, script, fault, Shrinking::Skipped)?);
        Ok(self.aborts.last())
    }

    fn replay(
        &mut self,
        path: &Path,
        mut recording: Recording,
        engine: &Arc<Engine>,
    ) -> Result<(), PlaytestError> {
        // Each hang costs the whole limit, and a thread for good.
        if self.sightings.iter().any(|sighting| sighting.fault.is_fatal()) {
            return Ok(());
        }
        let found = replay::first_failure(&mut Crew::new(engine, 1), &mut recording);
        // The search keeps to the rules, so if they refuse a part of its play, they are the fix.
        let found = found.map_err(error_at(path))?.filter(|found| {
            found.script.origin.source != Source::NewGame || found.exempt.is_empty()
        });
        if let Some(found) = found {
            self.written.extend(recording.failure.is_some().then(|| found.fault.clone()));
            self.sightings.push(Sighting { fault: found.fault, script: found.script });
        } else {
            self.failed_plays.extend(recording.into_scripts());
        }
        Ok(())
    }

    /// These plays only save time, so one that this build cannot play is passed over.
    fn read_plays(
        &mut self,
        folder: &Folder,
        game: &mut dyn Game,
        engine: &Arc<Engine>,
    ) -> Result<(), PlaytestError> {
        self.files_of_plays = folder.files(PLAY)?;
        let recordings = self.files_of_plays.iter().flat_map(|path| read(path, game, engine));
        self.furthest_plays.extend(recordings.flat_map(Recording::into_scripts));
        let mut crew = Crew::new(engine, 1);
        self.furthest_plays.retain_mut(|Script { origin, .. }| {
            if origin.source == Source::NewGame {
                origin.state = State::New;
                return true;
            }
            crew.run_one(origin.clone(), |seat, it| seat.attempt(|seat| seat.begin(it))).is_ok()
        });
        Ok(())
    }

    pub fn write_failures(
        &self,
        engine: &Engine,
        failures: &[Failure],
    ) -> Result<(), PlaytestError> {
        let Some(folder) = &engine.folder else { return Ok(()) };
        let mut new =
            failures.iter().filter(|it| !self.written.iter().any(|old| old.is_same(&it.fault)));
        new.try_for_each(|failure| folder.write(FAILURE, &failure.recording).map(drop))
    }

    /// Replaces the plays that this run began with. Those that another has added meanwhile stay.
    pub fn write_plays(
        &self,
        engine: &Arc<Engine>,
        plays: Vec<Script>,
    ) -> Result<(), PlaytestError> {
        let Some(folder) = &engine.folder else { return Ok(()) };
        let recordings = story::record(engine, plays)?;
        let new =
            Result::<Vec<_>, _>::from_iter(recordings.iter().map(|it| folder.write(PLAY, it)))?;
        let old = self.files_of_plays.iter().filter(|path| !new.is_empty() && !new.contains(path));
        old.for_each(|path| drop(fs::remove_file(path)));
        Ok(())
    }
}

fn read(path: &Path, game: &mut dyn Game, engine: &Engine) -> Result<Recording, PlaytestError> {
    let mut file = BufReader::new(File::open(path).map_err(error_at(path))?);
    Recording::read(&mut file, game, engine).map_err(error_at(path))
}

/// The play of a file that may abort. If its last tick ended, the rules may have aborted on the next input.
pub fn read_trace(
    path: &Path,
    game: &mut dyn Game,
    engine: &Engine,
) -> Result<Script, PlaytestError> {
    let mut recording = read(path, game, engine)?;
    let mut script = recording.stretches.swap_remove(0).script;
    if let Some(input) = Trace::read_question(path, &engine.shapes).filter(|_| !recording.has_died)
    {
        script.play.push(input);
        script.play.frames += 1;
    }
    Ok(script)
}
