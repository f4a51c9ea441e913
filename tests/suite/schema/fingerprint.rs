use event_core::Schema;
use event_core::prelude::*;
use xxhash_rust::xxh64::xxh64;

use crate::support::wire_events;

macro_rules! fingerprint {
    ($event:ty) => {{
        events! { struct One { #[event(name = "Event")] event: $event } }
        Schema::of::<One>().unwrap().fingerprint()
    }};
}

/// The example of `docs/formats.md`, hashed by following that page.
#[test]
fn the_fingerprint_is_as_specified() {
    wire_events!(
        struct Damage {
            amount: u32,
            tags: Vec<String>,
        }
    );
    events!(<Damage>);

    let text = |text: &str| [&(text.len() as u64).to_le_bytes(), text.as_bytes()].concat();
    let digest = |parts: &[Vec<u8>]| xxh64(&parts.concat(), 0).to_le_bytes().to_vec();
    let tags = digest(&[text("seq"), text(""), digest(&[text("string")])]);
    let shape =
        digest(&[text("struct"), text("amount"), digest(&[text("u32")]), text("tags"), tags]);
    let expected = xxh64(&[text("Damage"), 1_u64.to_le_bytes().to_vec(), shape].concat(), 0);

    assert_eq!(Schema::of::<Events>().unwrap().fingerprint(), expected);
    assert_eq!(expected, 0x68f9383661fd09ed);
}

#[test]
fn sharing_and_unrolling_of_types_do_not_show() {
    wire_events! {
        struct Point { x: u8 }
        struct Twin { x: u8 }
        struct Line<A, B>(A, B);
        struct Tree { kids: Vec<Tree> }
        struct Root { kids: Vec<Tree> }
        struct Bush { kids: Vec<Point> }
    }
    assert_eq!(fingerprint!(Line<Point, Point>), fingerprint!(Line<Point, Twin>));
    let tree = fingerprint!(Tree);
    assert_eq!(tree, fingerprint!(Root));
    assert_ne!(tree, fingerprint!(Bush));
}
