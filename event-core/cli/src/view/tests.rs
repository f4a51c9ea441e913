mod growing;
#[cfg(unix)]
pub mod panics;
mod recordings;
mod runners;
mod screens;
mod session;
