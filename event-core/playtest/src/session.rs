//! The top-level steps of each `Playtest` method, from opening the folder to returning the result.

use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::{env, slice};

use crate::determinism::DeterminismCheck;
use crate::engine::Engine;
use crate::error::{PlaytestError, PlaytestResult};
use crate::explore::GameExplorer;
use crate::failure::{Failure, Shrinking};
use crate::folder::Folder;
use crate::kept::Kept;
use crate::panics::install_hook;
use crate::recording::RecordedPlays;
use crate::report::Report;
use crate::{child, replay, shrink, story};

/// What a search looks for.
pub enum SearchGoal {
    Failures,
    Differences,
}

/// Installs the panic hook, opens the folder of `keep_in`, and runs `call`.
///
/// In a child process that was started to try a file of this same folder, it plays that file and exits
/// instead.
pub fn run<T>(
    mut engine: Engine,
    folder: Option<&Path>,
    call: impl FnOnce(&Arc<Engine>) -> PlaytestResult<T>,
) -> PlaytestResult<T> {
    let _hook = install_hook();
    let folder = folder.map(Folder::open).transpose()?;
    match env::var_os(child::FILE).map(PathBuf::from) {
        None => engine.folder = folder,
        Some(file) if folder.is_some_and(|folder| file.parent() == Some(&folder.path)) => {
            match child::play_and_exit(&Arc::new(engine), &file)? {}
        }
        // This is a child process, but its file belongs to a later playtest. Run this playtest without its
        // folder, since only the parent process should change that.
        Some(_) => {}
    }
    let engine = Arc::new(engine);
    let result = call(&engine);
    engine.folder.iter().for_each(Folder::remove_own_traces);
    result
}

pub fn shrink(engine: &Arc<Engine>, file: &mut dyn Read) -> PlaytestResult<Option<Failure>> {
    let failure = shrink::shrink_recording(engine, RecordedPlays::read(file, engine)?)?;
    Kept::default().write_failures(engine, failure.as_slice())?;
    Ok(failure)
}

pub fn replay(engine: &Arc<Engine>, file: &mut dyn Read) -> PlaytestResult<Option<Failure>> {
    let found = replay::first_failure(engine, &mut RecordedPlays::read(file, engine)?)?;
    found.map(|found| story::narrate(engine, found, Shrinking::Skipped)).transpose()
}

/// Replays the folder's files and the user's `recordings`, searches until the budget is spent, and shrinks
/// what was found.
pub fn search(
    engine: &Arc<Engine>,
    goal: SearchGoal,
    recordings: &[Arc<[u8]>],
) -> PlaytestResult<Report> {
    let mut explorer = GameExplorer::new(engine)?;
    let mut recorded = Vec::new();
    for file in recordings {
        // Damage is ignored here, because a recording is still useful up to the point where it is cut off.
        recorded.extend(RecordedPlays::read(&mut &**file, engine)?.stretches);
    }
    let mut kept = Kept::read(engine)?;
    if !kept.aborts.is_empty() {
        return Ok(Report { failures: kept.aborts, ..Report::empty(engine.settings.seed) });
    }
    kept.sightings.drain(..).for_each(|sighting| explorer.add_sighting(sighting));
    for script in &recorded {
        explorer.follow(slice::from_ref(script), script.origin.source.obeys_rules())?;
    }
    explorer.follow(&kept.failed_plays, true)?;
    let mut furthest_plays = Vec::new();
    match goal {
        SearchGoal::Differences => {
            DeterminismCheck::new(engine, &mut explorer).run(&mut kept, &recorded)?;
        }
        SearchGoal::Failures => {
            explorer.follow(&kept.furthest_plays, true)?;
            explorer.spend_budget()?;
            if engine.folder.is_some() && !explorer.must_stop() {
                furthest_plays = explorer.furthest_plays();
            }
        }
    }

    let (mut report, sightings) = explorer.finish();
    let refused = report.inputs.iter().map(|kind| kind.refused).sum();
    // The rules refused every input. Return before `write_plays`, so that the empty plays of this run do
    // not replace the ones in the folder.
    if refused > 0 && sightings.is_empty() && report.inputs.iter().all(|it| it.sent == 0) {
        return Err(PlaytestError::NothingSent { refused });
    }
    kept.write_plays(engine, furthest_plays)?;
    report.failures = shrink::shrink_all(engine, &sightings)?;
    kept.write_failures(engine, &report.failures)?;
    Ok(report)
}
