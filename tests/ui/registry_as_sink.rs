use event_core::{Codec, prelude::*};

#[derive(Event)]
#[event(transient)]
struct Flash;
#[derive(Event, serde::Serialize, serde::Deserialize)]
struct Fire;
events!(<Fire, Flash>);

fn main() {
    let mut codec = Codec::<Events>::new().unwrap();
    let _ = codec.decode_into(&[], &mut Events::new());
}

//~ Adapter(&mut events)
