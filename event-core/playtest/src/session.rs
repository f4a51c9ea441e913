//! One call of a `Playtest`, from opening its folder to its report.

use std::io::Read;
use std::path::Path;
use std::sync::Arc;

use crate::crew::Crew;
use crate::engine::Engine;
use crate::error::PlaytestError;
use crate::explore::Explorer;
use crate::failure::{Failure, Shrinking};
use crate::folder::Folder;
use crate::kept::{self, Kept};
use crate::panics::Hook;
use crate::play::Script;
use crate::recording::Recording;
use crate::report::Report;
use crate::{child, determinism, replay, shrink, story};

pub struct Session {
    engine: Arc<Engine>,
    _hook: Hook,
}

impl Session {
    pub fn begin(mut engine: Engine, folder: Option<&Path>) -> Result<Self, PlaytestError> {
        let (hook, folder) = (Hook::install(), folder.map(Folder::open).transpose()?);
        match child::own_file() {
            None => engine.folder = folder,
            Some(file) if folder.is_some_and(|folder| file.parent() == Some(&folder.path)) => {
                let script = kept::read_trace(&file, &mut *(engine.new_game)()?, &engine)?;
                child::play_and_exit(&Arc::new(engine), script);
            }
            // A child leaves the folders of other playtests to its parent.
            Some(_) => {}
        }
        Ok(Self { engine: Arc::new(engine), _hook: hook })
    }

    pub fn explore(&self, recordings: &[Arc<[u8]>]) -> Result<Report, PlaytestError> {
        self.search(recordings, |explorer, _, kept| {
            explorer.follow(&kept.furthest_plays, true)?;
            explorer.spend_budget()?;
            match self.engine.folder.is_some() && !explorer.must_stop() {
                true => kept.write_plays(&self.engine, explorer.furthest_plays()),
                false => Ok(()),
            }
        })
    }

    pub fn check_determinism(&self, recordings: &[Arc<[u8]>]) -> Result<Report, PlaytestError> {
        self.search(recordings, |explorer, recorded, kept| {
            determinism::check(&self.engine, explorer, &[recorded, &kept.failed_plays].concat())
        })
    }

    pub fn shrink(&self, file: &mut dyn Read) -> Result<Option<Failure>, PlaytestError> {
        let failure = shrink::shrink_recording(&self.engine, self.read(file)?)?;
        Kept::default().write_failures(&self.engine, failure.as_slice())?;
        Ok(failure)
    }

    pub fn replay(&self, file: &mut dyn Read) -> Result<Option<Failure>, PlaytestError> {
        let found = replay::first_failure(&mut Crew::new(&self.engine, 1), &mut self.read(file)?)?;
        found
            .map(|it| story::narrate(&self.engine, it.script, it.fault, Shrinking::Skipped))
            .transpose()
    }

    fn search(
        &self,
        recordings: &[Arc<[u8]>],
        search: impl FnOnce(&mut Explorer, &[Script], &Kept) -> Result<(), PlaytestError>,
    ) -> Result<Report, PlaytestError> {
        let (mut explorer, mut recorded) = (Explorer::new(&self.engine)?, Vec::new());
        for file in recordings {
            // Real play is of use up to where its file is cut.
            recorded.extend(self.read(&mut &**file)?.into_scripts());
        }
        let mut kept = Kept::read(&self.engine)?;
        if !kept.aborts.is_empty() {
            return Ok(Report {
                failures: kept.aborts,
                ..Report::empty(self.engine.settings.seed)
            });
        }
        kept.sightings.drain(..).for_each(|sighting| explorer.sight(sighting));
        explorer.follow(&recorded, false)?;
        explorer.follow(&kept.failed_plays, true)?;
        search(&mut explorer, &recorded, &kept)?;

        let (mut report, sightings) = explorer.finish();
        report.failures = shrink::shrink_all(&self.engine, &sightings)?;
        kept.write_failures(&self.engine, &report.failures)?;
        let refused = report.inputs.iter().map(|kind| kind.refused).sum();
        match refused > 0 && sightings.is_empty() && report.inputs.iter().all(|it| it.sent == 0) {
            true => Err(PlaytestError::NothingSent { refused }),
            false => Ok(report),
        }
    }

    fn read(&self, file: &mut dyn Read) -> Result<Recording, PlaytestError> {
        Recording::read(file, &mut *(self.engine.new_game)()?, &self.engine)
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        self.engine.folder.iter().for_each(Folder::remove_own_traces);
    }
}
