//! `eventlog check`: reports the changes between two schemas, and whether `--deny` forbids them.

use std::path::Path;

use crate::args::Deny;
use crate::output::StandardOutput;
use crate::{Status, input};

pub fn run([old, new]: [&Path; 2], deny: Deny, out: &mut StandardOutput) -> anyhow::Result<Status> {
    input::check_one_stdin([old, new])?;
    let old = input::schema(old)?;
    let changes = input::schema(new)?.changes_from(&old);
    out.verdict(&changes.to_string())?;
    let is_denied = match deny {
        Deny::Recordings => changes.breaks_recordings(),
        Deny::Peers => changes.breaks_recordings() || changes.breaks_peers(),
        Deny::Changes => !changes.is_empty(),
    };
    Ok(if is_denied { Status::Finding } else { Status::Clean })
}
