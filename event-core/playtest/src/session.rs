//! The top-level steps of each `Playtest` method, from opening the folder to returning the result.

use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::{env, slice};

use event_core::RecordingError;

use crate::crew::Crew;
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
        // This is a child process, started to try a play that may abort. But that play's file belongs to a
        // later playtest in the same program. Run this playtest without its folder, since only the parent
        // process should change that.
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
    let mut warnings = check_rules(engine, recordings)?;
    let mut recorded = Vec::new();
    let mut flaky = Vec::new();
    for (number, file) in (1..).zip(recordings) {
        let recording = RecordedPlays::read(&mut &**file, engine)?;
        match recording.damage {
            // A game that is killed leaves a file that is cut off, which still has all that was written.
            None | Some(RecordingError::Truncated { .. }) => {}
            Some(error @ RecordingError::Corrupt { .. }) => return Err(error.into()),
            // The file is sound, but the game that wrote it could not record a frame.
            Some(gap) => warnings
                .push(format!("recording {number} of `start_from` was played only in part: {gap}")),
        }
        if recording.is_flaky {
            flaky.extend_from_slice(&recording.stretches);
        }
        recorded.extend(recording.stretches);
    }
    let mut kept = Kept::read(engine)?;
    if !kept.aborts.is_empty() {
        return Ok(Report { failures: kept.aborts, ..Report::empty(engine.settings.seed) });
    }
    kept.sightings.drain(..).for_each(|sighting| explorer.add_sighting(sighting));
    for script in &recorded {
        explorer.follow(slice::from_ref(script), script.origin.source.obeys_rules())?;
    }
    // `follow` has played each script only once, and a failure that does not always repeat may have been
    // missed by luck. So run these scripts many times.
    for script in &flaky {
        if !explorer.must_stop()
            && let Some(found) = shrink::find_recorded(&mut Crew::new(engine, 1), script, true)?
        {
            explorer.add_sighting(found.into());
        }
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
            warnings.extend(explorer.faults_from_reuse.iter().map(|fault| {
                format!(
                    "an invariant failed only after a load into a game that had been played, so a field \
                     that `restore` keeps may be out of date; run `check_determinism`. It {fault}"
                )
            }));
            if engine.folder.is_some() && !explorer.must_stop() {
                furthest_plays = explorer.furthest_plays();
            }
        }
    }

    if explorer.knowledge.statistics.has_held_back_a_bot {
        warnings.push(
            "a bot chose several inputs with a rule for one frame, and only the first was sent; set \
             `inputs_per_frame` to choose the limit yourself"
                .to_owned(),
        );
    }
    let (mut report, sightings) = explorer.finish();
    report.warnings = warnings;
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

/// Checks for rules whose event is not marked as an input. The search never makes such an event, so only a
/// bot or a recording can bring it to the rule. The rule is an error if the playtest has neither, and
/// otherwise this returns a warning for it.
fn check_rules(engine: &Engine, recordings: &[Arc<[u8]>]) -> PlaytestResult<Vec<String>> {
    // A child process (started to try a play that may abort) runs earlier playtests without their folders.
    // It must not return an error where its parent did not, so count it as having a folder.
    let has_folder = engine.folder.is_some() || env::var_os(child::FILE).is_some();
    let has_other_senders = engine.bots > 0 || !recordings.is_empty() || has_folder;
    let events = engine.ruled_types.iter().map(|&index| &engine.shapes.types[index]);
    let mut warnings = Vec::new();
    for event in events.filter(|event| !event.is_input) {
        let error = PlaytestError::NotAnInput { name: event.name };
        if !has_other_senders {
            return Err(error);
        }
        warnings.push(error.to_string());
    }
    Ok(warnings)
}
