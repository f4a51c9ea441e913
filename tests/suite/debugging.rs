mod log;
mod printed_json;
mod send_json;
#[cfg(feature = "trace")]
mod trace;
