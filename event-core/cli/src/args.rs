//! The command line. The doc comments in this file are the text of `--help`.

use std::ops::Range;
use std::path::PathBuf;

use clap::{Parser, Subcommand, ValueEnum};
use event_core::Limits;

/// Inspects event-core recordings, without the game's code.
///
/// A file named `-` is standard input. The exit code is 0 if all is well, 1 if the command found
/// damage (info), a frame that the recorder refused, a difference (diff) or a denied change (check),
/// and 2 on any error.
#[derive(Parser)]
#[command(version)]
pub struct Args {
    #[command(subcommand)]
    pub command: Command,
    #[command(flatten)]
    pub limits: LimitArgs,
}

#[derive(Subcommand)]
pub enum Command {
    /// Summarize a recording: metadata, frames, checkpoints, how it ends, and event counts over time
    Info {
        /// A recording
        file: PathBuf,
    },
    /// Browse a recording in the terminal, or two side by side; `?` lists the keys
    View {
        /// A recording
        file: PathBuf,
        /// A second recording; both open at their first difference
        #[arg(value_name = "FILE2")]
        other: Option<PathBuf>,
    },
    /// Print the events of a recording
    Dump(DumpArgs),
    /// Print the game's state from a runner's checkpoint or save
    State(StateArgs),
    /// Find where two recordings first differ: the frame, and the field of an event or of the state
    Diff {
        /// A recording
        a: PathBuf,
        /// The recording to compare it with
        b: PathBuf,
    },
    /// Print the schema of a recording, as a schema file
    Schema {
        /// A recording or a schema file
        file: PathBuf,
    },
    /// Report what changed between two schemas, and whether that breaks old recordings or peers
    Check {
        /// The older schema file or recording
        old: PathBuf,
        /// The newer schema file or recording
        new: PathBuf,
        /// Which changes give exit code 1
        #[arg(long, value_enum, default_value_t = Deny::Recordings)]
        deny: Deny,
    },
}

#[derive(clap::Args)]
pub struct DumpArgs {
    /// A recording
    pub file: PathBuf,
    /// Print only events with this name, or of a variant such as `Msg::Moved`; may be repeated
    #[arg(short, long = "event", value_name = "NAME")]
    pub events: Vec<String>,
    /// Print only these frames, counted from 0: 7, 10..20 (without 20), 10..=20, 10.. or ..20
    #[arg(short, long, value_name = "RANGE", value_parser = frame_range, default_value = "..")]
    pub frames: Range<u64>,
    /// Print each event as one line of JSON
    #[arg(long)]
    pub json: bool,
    /// Wait for more frames as a running game records them, until it finishes the recording
    #[arg(long)]
    pub follow: bool,
}

#[derive(clap::Args)]
pub struct StateArgs {
    /// A recording, or a save that a runner wrote
    pub file: PathBuf,
    /// Use the nearest checkpoint at or before this frame, instead of the recording's last
    #[arg(short, long, value_name = "N")]
    pub frame: Option<u64>,
    /// Print only this part of the state, written as `diff` prints it: `units[3].position.x`
    #[arg(short, long)]
    pub path: Option<String>,
    /// Print the state as one line of JSON
    #[arg(long)]
    pub json: bool,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum Deny {
    /// Changes that break old recordings
    Recordings,
    /// Changes that break old recordings or old network peers
    Peers,
    /// Any change to the schema
    Changes,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Limits on one frame")]
pub struct LimitArgs {
    /// The most bytes in one encoded frame
    #[arg(long, global = true, value_name = "N", default_value_t = Limits::default().bytes)]
    max_bytes: usize,
    /// The most events of one type in a frame, plus their collections' elements [default: 4194304]
    #[arg(long, global = true, value_name = "N")]
    max_elements: Option<usize>,
    /// The deepest that values may nest in an event, at most 512
    #[arg(long, global = true, value_name = "N", default_value_t = Limits::default().depth)]
    #[arg(value_parser = clap::builder::RangedU64ValueParser::<usize>::new().range(..=512))]
    max_depth: usize,
    /// Has no effect, since events are read in place. Scripts may still pass it.
    #[arg(long = "max-memory", global = true, hide = true)]
    _max_memory: Option<usize>,
}

impl From<LimitArgs> for Limits {
    fn from(args: LimitArgs) -> Self {
        let mut limits = Self::default();
        (limits.bytes, limits.depth) = (args.max_bytes, args.max_depth);
        limits.elements = args.max_elements.unwrap_or(Self::UNSET);
        limits
    }
}

/// Parses the value of `--frames`, such as `7`, `10..20` or `10..=20`, into a range that is not empty.
fn frame_range(text: &str) -> Result<Range<u64>, String> {
    let number = |text: &str| {
        let advice = "expected 7, 10..20, 10..=20, 10.. or ..20";
        text.trim().parse::<u64>().map_err(|_| format!("{text:?} is not a frame; {advice}"))
    };
    let range = match text.split_once("..") {
        None => number(text)?..number(text)?.saturating_add(1),
        Some((start, end)) => {
            let start = if start.is_empty() { 0 } else { number(start)? };
            match end.strip_prefix('=') {
                Some(last) => start..number(last)?.saturating_add(1),
                None if end.is_empty() => start..u64::MAX,
                None => start..number(end)?,
            }
        }
    };
    if range.is_empty() { Err("this range holds no frame".to_owned()) } else { Ok(range) }
}
