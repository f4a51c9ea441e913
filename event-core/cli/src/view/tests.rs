#[cfg(unix)]
mod panics;
mod recordings;
mod screens;
mod session;
