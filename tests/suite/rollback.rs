mod checksums;
mod gate;
mod names;
mod snapshots;
