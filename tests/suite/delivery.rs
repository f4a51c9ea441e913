mod cases;
mod edits;
mod index;
mod injected_panics;
mod model;
mod panics;
mod properties;
