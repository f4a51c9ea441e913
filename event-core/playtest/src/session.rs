//! One call of a `Playtest`, from opening its folder to its report.

use std::io::Read;
use std::path::Path;
use std::slice;
use std::sync::Arc;

use crate::engine::Engine;
use crate::error::PlaytestError;
use crate::explore::Explorer;
use crate::failure::{Failure, Shrinking};
use crate::folder::Folder;
use crate::kept::Kept;
use crate::panics::Hook;
use crate::recording::Recording;
use crate::report::Report;
use crate::{child, determinism, replay, shrink, story};

pub struct Session {
    engine: Arc<Engine>,
    _hook: Hook,
}

/// What a search looks for.
pub enum Goal {
    Failures,
    Differences,
}

impl Session {
    pub fn begin(mut engine: Engine, folder: Option<&Path>) -> Result<Self, PlaytestError> {
        let (hook, folder) = (Hook::install(), folder.map(Folder::open).transpose()?);
        match child::own_file() {
            None => engine.folder = folder,
            Some(file) if folder.is_some_and(|folder| file.parent() == Some(&folder.path)) => {
                match child::play_and_exit(&Arc::new(engine), &file)? {}
            }
            // A child leaves the folders of other playtests to its parent.
            Some(_) => {}
        }
        Ok(Self { engine: Arc::new(engine), _hook: hook })
    }

    pub fn shrink(&self, file: &mut dyn Read) -> Result<Option<Failure>, PlaytestError> {
        let failure = shrink::shrink_recording(&self.engine, Recording::read(file, &self.engine)?)?;
        Kept::default().write_failures(&self.engine, failure.as_slice())?;
        Ok(failure)
    }

    pub fn replay(&self, file: &mut dyn Read) -> Result<Option<Failure>, PlaytestError> {
        let found = replay::first_failure(&self.engine, &mut Recording::read(file, &self.engine)?)?;
        found.map(|found| story::narrate(&self.engine, found, Shrinking::Skipped)).transpose()
    }

    pub fn search(&self, goal: Goal, recordings: &[Arc<[u8]>]) -> Result<Report, PlaytestError> {
        let (engine, mut recorded) = (&self.engine, Vec::new());
        let mut explorer = Explorer::new(engine)?;
        for file in recordings {
            // Real play is of use up to where its file is cut.
            recorded.extend(Recording::read(&mut &**file, engine)?.into_scripts());
        }
        let mut kept = Kept::read(engine)?;
        if !kept.aborts.is_empty() {
            return Ok(Report { failures: kept.aborts, ..Report::empty(engine.settings.seed) });
        }
        kept.sightings.drain(..).for_each(|sighting| explorer.sight(sighting));
        for script in &recorded {
            explorer.follow(slice::from_ref(script), script.origin.source.obeys_rules())?;
        }
        explorer.follow(&kept.failed_plays, true)?;
        let mut furthest_plays = Vec::new();
        match goal {
            Goal::Differences => determinism::check(engine, &mut explorer, &mut kept, &recorded)?,
            Goal::Failures => {
                explorer.follow(&kept.furthest_plays, true)?;
                explorer.spend_budget()?;
                if engine.folder.is_some() && !explorer.must_stop() {
                    furthest_plays = explorer.furthest_plays();
                }
            }
        }

        let (mut report, sightings) = explorer.finish();
        let refused = report.inputs.iter().map(|kind| kind.refused).sum();
        // Such a run got nowhere, so its plays must not replace those in the folder.
        if refused > 0 && sightings.is_empty() && report.inputs.iter().all(|it| it.sent == 0) {
            return Err(PlaytestError::NothingSent { refused });
        }
        kept.write_plays(engine, furthest_plays)?;
        report.failures = shrink::shrink_all(engine, &sightings)?;
        kept.write_failures(engine, &report.failures)?;
        Ok(report)
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        self.engine.folder.iter().for_each(Folder::remove_own_traces);
    }
}
