mod cases;
mod model;
mod panics;
mod properties;
