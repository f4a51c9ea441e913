//! The integration tests, in one binary so that they link once.

mod allocations;
mod delivery {
    mod cases;
    mod model;
    mod panics;
    mod properties;
    mod timers;
}
mod downstream;
mod macros {
    mod compile_fail;
    mod forms;
    mod hygiene;
}
mod record {
    mod damage;
    mod replay;
    mod version_1;
}
mod rollback {
    mod gate;
    mod snapshots;
}
mod schema {
    mod compatibility;
    mod file;
    mod fingerprint;
    mod packets;
    mod tracing;
}
mod support;
mod threads {
    mod deferred;
    mod mailbox;
    mod workers;
}
