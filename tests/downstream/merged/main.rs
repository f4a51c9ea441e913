//! Two types have one `type_name` and, since their aliases mirror each other, the same machine code.

use event_core::Schema;
use event_core::prelude::*;
use serde::{Deserialize, Serialize};

trait Version<const N: u8> {
    type Loot;
}

macro_rules! version {
    ($number:literal, $field:ident, $alias:literal) => {
        const _: () = {
            #[derive(Serialize, Deserialize)]
            struct Loot {
                #[serde(alias = $alias)]
                $field: u8,
            }
            impl Version<$number> for () {
                type Loot = Loot;
            }
        };
    };
}
version!(1, a, "b");
version!(2, b, "a");

#[derive(Event, Serialize, Deserialize)]
#[event(name = "Found")]
struct Mirrored(<() as Version<1>>::Loot, <() as Version<2>>::Loot);

#[derive(Serialize, Deserialize)]
struct A {
    a: u8,
}

#[derive(Serialize, Deserialize)]
struct B {
    b: u8,
}

#[derive(Event, Serialize, Deserialize)]
struct Found(A, B);

events!(struct Merged<Mirrored>);
events!(struct Apart<Found>);

fn main() {
    let (merged, apart) = (Schema::of::<Merged>().unwrap(), Schema::of::<Apart>().unwrap());
    assert_eq!(merged.fingerprint(), apart.fingerprint());
    println!("the two types are told apart");
}
