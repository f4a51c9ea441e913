mod awaiting;
mod deferred;
mod mailbox;
mod panics;
mod workers;
