use event_core::Timers;

fn main() {
    let mut file = serde_json::Serializer::new(Vec::new());
    let _ = event_core::save::serialize(&Timers::<u32>::new(), &mut file);
}

//~ `event_core::save` cannot save
//~ remove `#[serde(with = ..)]`
