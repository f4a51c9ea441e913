use event_core::prelude::*;

events!(#[event(group)] struct Window<facade::Resized>);

fn main() {}

//~ E0210
