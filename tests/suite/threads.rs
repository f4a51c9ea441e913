mod deferred;
mod mailbox;
mod workers;
