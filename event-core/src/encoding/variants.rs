//! Keeps the encoder from writing a variant that the decoder does not know, as one with
//! `skip_deserializing`. Tracing cannot see it, since `Deserialize` never builds it.

use core::ptr;
use std::collections::HashMap;

use super::CodecError;

const RECENT: usize = 64;

/// How many variants each enum decodes, by serde's name for it. The default checks nothing.
#[derive(Default)]
pub struct VariantCounts {
    by_name: HashMap<&'static str, usize>,
    /// Earlier answers, placed by the name's address, since this is asked for every enum value.
    recent: Vec<(&'static str, usize)>,
}

impl VariantCounts {
    /// Of two enums with one name the larger counts, so nothing valid is refused.
    pub fn new(enums: impl Iterator<Item = (&'static str, usize)>) -> Self {
        let mut by_name = HashMap::new();
        for (name, count) in enums {
            let largest = by_name.entry(name).or_default();
            *largest = count.max(*largest);
        }
        Self { by_name, recent: vec![("", 0); RECENT] }
    }

    #[inline]
    pub fn check(&mut self, of: &'static str, index: u32) -> Result<(), CodecError> {
        match self.recent.get(of.as_ptr().addr() % RECENT) {
            Some(&(name, count)) if !ptr::eq(name, of) || index as usize >= count => {
                self.look_up(of, index)
            }
            _ => Ok(()),
        }
    }

    #[cold]
    fn look_up(&mut self, of: &'static str, index: u32) -> Result<(), CodecError> {
        let count = self.by_name.get(of).copied().unwrap_or(usize::MAX);
        self.recent[of.as_ptr().addr() % RECENT] = (of, count);
        if index as usize >= count {
            return Err(CodecError::unsupported(
                "this variant could not be read back; remove `skip_deserializing`, or do not send it",
            ));
        }
        Ok(())
    }
}
