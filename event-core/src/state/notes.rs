//! What the encoder can note about a state's types, which the stored bytes do not show.
//!
//! A *form* is one way in which a Rust type was written: one of its variants, one choice of its fields,
//! or one kind of number. It is given as the name of the type and a hash of the rest.

use std::collections::{HashMap, HashSet};

use crate::encoding::error::{CodecError, Result};
use crate::encoding::layout::name_hash;
use crate::unhashed::ForChecksum;

pub trait Notes {
    /// Whether it hears of a number or a string whose type is just that, such as a plain `u32`.
    const WANTS_PRIMITIVES: bool;

    fn meet(&mut self, type_name: &'static str, form: u64) -> Result;
}

/// No real state has this many forms. One that does is always taken to have a new one.
const MAX_FORMS: usize = 1 << 16;

/// Tells whether a state has a form that no earlier one had. Only such a state is likely to be the
/// first that cannot be read back.
pub struct Novelty {
    known: HashSet<u64>,
    /// The forms that were met last, which spare nearly all lookups in `known`.
    recent: [u64; 256],
    has_new_form: bool,
}

impl Novelty {
    pub fn new() -> Self {
        Self { known: HashSet::new(), recent: [0; 256], has_new_form: false }
    }

    /// Whether a new form was met since the last call.
    pub fn take_has_new_form(&mut self) -> bool {
        core::mem::take(&mut self.has_new_form)
    }

    #[inline(never)]
    fn look_up(&mut self, key: u64) {
        self.has_new_form |= self.known.len() >= MAX_FORMS || self.known.insert(key);
    }
}

impl Notes for Option<&mut Novelty> {
    const WANTS_PRIMITIVES: bool = false;

    #[inline]
    fn meet(&mut self, type_name: &'static str, form: u64) -> Result {
        if let Some(novelty) = self {
            // If one name has two addresses, its type is merely taken to be new once more.
            let key = (type_name.as_ptr().addr() as u64 ^ form).wrapping_mul(0x9e37_79b9_7f4a_7c15);
            if core::mem::replace(&mut novelty.recent[(key >> 56) as usize], key) != key {
                novelty.look_up(key);
            }
        }
        Ok(())
    }
}

/// Compares the forms of two states whose values are equal. They differ if an `untagged` variant came
/// back as another.
#[derive(Default)]
pub struct FormCounts {
    counts: HashMap<(&'static str, u64), usize, foldhash::fast::FixedState>,
    is_counting_down: bool,
}

impl FormCounts {
    /// From here on, it is an error to meet a form more often than it was met so far.
    pub fn count_down(&mut self) {
        self.is_counting_down = true;
    }

    /// Whether this text was met as the name of a variant, as `tag` writes one.
    pub fn has_tag(&self, text: &str) -> bool {
        self.counts.contains_key(&("str", name_hash(text)))
    }
}

/// The name of this type tells snapshots to leave out what a comparison passes over.
impl Notes for ForChecksum<Option<&mut FormCounts>> {
    const WANTS_PRIMITIVES: bool = true;

    fn meet(&mut self, type_name: &'static str, form: u64) -> Result {
        let Some(FormCounts { counts, is_counting_down }) = self.0 else { return Ok(()) };
        let count = counts.entry((type_name, form)).or_default();
        *count = (count.checked_add_signed(if *is_counting_down { -1 } else { 1 }))
            .ok_or_else(|| another_variant(type_name))?;
        Ok(())
    }
}

#[cold]
fn another_variant(type_name: &str) -> CodecError {
    CodecError::unsupported(format_args!(
        "this `{}` would read back as a part of another variant, since serde takes the first \
         `untagged` one that accepts the value; remove `untagged`, or give the variants fields of \
         different names",
        type_name.trim_start_matches('&')
    ))
}
