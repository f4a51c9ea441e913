mod log;
mod send_json;
#[cfg(feature = "trace")]
mod trace;
