mod growing;
#[cfg(unix)]
mod panics;
mod recordings;
mod runners;
mod screens;
mod session;
