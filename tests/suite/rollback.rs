mod gate;
mod snapshots;
