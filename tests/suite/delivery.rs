mod cases;
mod model;
mod panics;
mod properties;
mod timers;
