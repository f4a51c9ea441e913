//! Collects facts about a state's Rust types while the state is encoded. The stored bytes do not show these
//! types.
//!
//! A *form* is one way in which a Rust type was serialized: as one of its variants, with one set of its
//! fields, or as one kind of number. For example, `Option<u32>` has the forms `None` and `Some`. A form is
//! identified by the name of the type and a hash of the rest.
//!
//! `Novelty` notices when a state has a form for the first time, which is a reason to read a checkpoint back.
//! `FormCounts` compares the forms of a state with those of its decoded copy.

use std::collections::{HashMap, HashSet};

use crate::encoding::error::{CodecError, Result};
use crate::encoding::layout::name_hash;
use crate::unhashed::ForChecksum;

/// Receives from the encoder the form of each value: its Rust type, and which variant or fields it was
/// serialized with.
pub trait Notes {
    /// Whether the encoder also reports values of primitive types, such as a plain `u32` or `bool`, which are
    /// always serialized in the same way.
    const WANTS_PRIMITIVES: bool;

    /// Notes that a value of the type `type_name` was serialized. `form` is a hash of its variant, its field
    /// names or its kind of scalar. An error stops the encoding.
    fn note_form(&mut self, type_name: &'static str, form: u64) -> Result;
}

/// The most forms (types with a variant or a set of fields) that a `Novelty` remembers, which bounds its
/// memory. No real game has this many. Beyond the limit, any form that was not seen recently counts as new.
const MAX_FORMS: usize = 1 << 16;

/// Detects whether a state has a form, such as an enum variant or a set of fields, that no earlier state had.
/// If the earlier states could be read back, a state with no new form very likely can be too.
pub struct Novelty {
    /// A hash of each form (a type with its variant or its set of fields) that has been encoded.
    known: HashSet<u64>,
    /// A small cache of the hashes that were encoded recently, indexed by their top byte. It avoids nearly
    /// all lookups in `known`.
    recent: [u64; 256],
    has_new_form: bool,
}

impl Novelty {
    pub fn new() -> Self {
        Self { known: HashSet::new(), recent: [0; 256], has_new_form: false }
    }

    /// Returns whether a new form (a type's variant or set of fields) has been encoded since the last call,
    /// and clears that flag.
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
    fn note_form(&mut self, type_name: &'static str, form: u64) -> Result {
        if let Some(novelty) = self {
            // The address of the type's name is quicker to hash than its text. If one name has two addresses,
            // the only harm is that the type's variants and sets of fields are reported as new a second time.
            let key = (type_name.as_ptr().addr() as u64 ^ form).wrapping_mul(0x9e37_79b9_7f4a_7c15);
            if core::mem::replace(&mut novelty.recent[(key >> 56) as usize], key) != key {
                novelty.look_up(key);
            }
        }
        Ok(())
    }
}

/// Counts how often each form (a Rust type with its variant or its fields) occurs in a state.
///
/// This is used to compare two states that serialize to equal bytes: the first state is counted up, and the
/// second is counted down. The counts differ if an `untagged` variant was read back as another variant.
#[derive(Default)]
pub struct FormCounts {
    counts: HashMap<(&'static str, u64), usize, foldhash::fast::FixedState>,
    is_counting_down: bool,
}

impl FormCounts {
    /// Switches from adding to subtracting, to compare a second state with the one that was counted. Encoding
    /// the second state then fails if it has a type's variant or set of fields more often than the first had.
    pub fn count_down(&mut self) {
        self.is_counting_down = true;
    }

    /// Returns whether the counted state has `text` as a tag, which is the name of a variant as
    /// `#[serde(tag = "..")]` writes it.
    pub fn has_tag(&self, text: &str) -> bool {
        self.counts.contains_key(&("str", name_hash(text)))
    }
}

/// `ForChecksum` is used here only so that its name appears in the serializer's type name. The `Serialize`
/// impls of queues and event readers look for that name, and then leave out the bookkeeping that a comparison
/// must ignore.
impl Notes for ForChecksum<Option<&mut FormCounts>> {
    const WANTS_PRIMITIVES: bool = true;

    fn note_form(&mut self, type_name: &'static str, form: u64) -> Result {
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
