//! Whole frames: send, swap, read.

mod buses;
mod groups;
mod payload;
mod scans;
mod scenarios;

use crate::harness::header;
use scenarios::{bulk, game, large, sparse, strings};

pub fn run() {
    header("frame", &["hand-written", "same, skipping idle", "bevy_ecs", "shrev", "`TypeId` map"]);
    bulk::compare("bulk", false, false);
    game::compare("game", false, false);
    sparse::compare("sparse", false, false);
    bulk::compare("bulk, `send_batch`", true, false);
    large::compare("bulk, 64 bytes", false, false);
    strings::compare("bulk, `String`", false, false);
    bulk::compare("bulk, outbox", false, true);
    game::compare("game, outbox", false, true);
    groups::run();
    scans::run();
}
