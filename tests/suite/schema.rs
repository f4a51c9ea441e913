mod compatibility;
mod file;
mod fingerprint;
mod packets;
mod tracing;
