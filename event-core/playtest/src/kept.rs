//! Reads the folder of `keep_in` before a search, and writes the search's results to it afterwards.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::crew::Crew;
use crate::engine::Engine;
use crate::error::PlaytestResult;
use crate::failure::Failure;
use crate::fault::{GameFault, Sighting};
use crate::folder::{ABORT, FAILURE, PLAY, PlayTrace, RUNNING, error_at};
use crate::play::{Script, StartState};
use crate::recording::RecordedPlays;
use crate::{child, replay, story};

/// What earlier runs left in the folder of `keep_in`, after it has been replayed in this build.
#[derive(Default)]
pub struct Kept {
    /// The stored plays that still abort the process. If there are any, nothing else is played, because the
    /// search would soon abort too.
    pub aborts: Vec<Failure>,
    /// The faults of the stored recordings that still fail.
    pub sightings: Vec<Sighting>,
    /// The faults that already have a file in the folder, and so need no new one.
    pub written: Vec<GameFault>,
    /// The plays of the stored failures that pass in this build. The search explores from them, because a
    /// fixed bug often has similar bugs nearby.
    pub failed_plays: Vec<Script>,
    /// The plays that got furthest in earlier runs.
    pub furthest_plays: Vec<Script>,
    /// The `play-` files that the folder had at the start, which `write_plays` replaces.
    files_of_plays: Vec<PathBuf>,
}

impl Kept {
    pub fn read(engine: &Arc<Engine>) -> PlaytestResult<Self> {
        let mut kept = Self::default();
        let Some(folder) = &engine.folder else { return Ok(kept) };
        let aborts = folder.files(ABORT)?;
        for path in &aborts {
            kept.aborts.extend(child::try_file(engine, path, PlayTrace::read(path, engine)?.0)?);
        }
        for path in folder.files(RUNNING)?.iter().filter(|path| PlayTrace::is_left_over(path)) {
            // Ignore a `running-` file that cannot be read. Most of them are left by Ctrl-C and not by an
            // abort, so it is not worth an error.
            if let Ok((script, _)) = PlayTrace::read(path, engine)
                && let Some(abort) = child::try_file(engine, path, script)?
            {
                folder.write(ABORT, &abort.recording)?;
                kept.aborts.push(abort);
            }
            PlayTrace::remove(path);
        }
        kept.aborts.dedup_by(|one, other| one.recording == other.recording);
        if !kept.aborts.is_empty() {
            return Ok(kept);
        }
        for path in folder.files(FAILURE)?.iter().chain(&aborts) {
            kept.replay(path, engine)?;
        }
        kept.files_of_plays = folder.files(PLAY)?;
        // These plays only give the search a head start, so skip any that this build cannot read or load.
        let recordings =
            kept.files_of_plays.iter().flat_map(|path| RecordedPlays::open(path, engine));
        let mut crew = Crew::new(engine, 1);
        let can_begin = |script: &Script| {
            let origin = script.origin.clone();
            matches!(origin.state, StartState::New)
                || crew.run_one(move |seat| seat.attempt(|seat| seat.begin(&origin))).is_ok()
        };
        let scripts = recordings.flat_map(|it| it.stretches).map(Script::under_rules);
        kept.furthest_plays = scripts.filter(can_begin).collect();
        Ok(kept)
    }

    /// Replays the recording at `path`, and adds it to `sightings` if it fails, or to `failed_plays` if it
    /// passes.
    fn replay(&mut self, path: &Path, engine: &Arc<Engine>) -> PlaytestResult<()> {
        let mut recording = RecordedPlays::open(path, engine)?;
        // After one hang, replay nothing more. Each hang takes the whole time limit, and leaves a thread
        // running for good.
        if self.sightings.iter().any(|sighting| sighting.fault.is_fatal()) {
            return Ok(());
        }
        let found = replay::first_failure(engine, &mut recording).map_err(error_at(path))?;
        if let Some(found) = found {
            self.written.extend(recording.failure.is_some().then(|| found.fault.clone()));
            self.sightings.push(found);
        } else {
            self.failed_plays.extend(recording.stretches.into_iter().map(Script::under_rules));
        }
        Ok(())
    }

    pub fn write_failures(&self, engine: &Engine, all: &[Failure]) -> PlaytestResult<()> {
        let Some(folder) = &engine.folder else { return Ok(()) };
        let is_new = |it: &&Failure| !self.written.iter().any(|old| old.is_same(&it.fault));
        all.iter().filter(is_new).try_for_each(|it| folder.write(FAILURE, &it.recording).map(drop))
    }

    /// Writes the plays that got furthest to the folder, and deletes the `play-` files that this run
    /// started with. Files that another process has added in the meantime are kept.
    pub fn write_plays(&self, engine: &Arc<Engine>, all: Vec<Script>) -> PlaytestResult<()> {
        let Some(folder) = &engine.folder else { return Ok(()) };
        let mut new = Vec::new();
        for script in all {
            if let Some(recording) =
                story::record(engine, script.with_fresh_game().unwrap_or(script))?
            {
                new.push(folder.write(PLAY, &recording)?);
            }
        }
        let old = self.files_of_plays.iter().filter(|path| !new.is_empty() && !new.contains(path));
        old.for_each(|path| drop(fs::remove_file(path)));
        Ok(())
    }
}
