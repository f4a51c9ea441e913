//! Checks that a value which discovery built can be decoded from its own bytes. If it cannot, this finds
//! the field and the type at fault, for the error message.

use super::root_type::RootType;
use super::run::DiscoveryRun;
use crate::encoding::error::{CodecError, Result, Step};
use crate::encoding::limits::{Budget, Limits};
use crate::encoding::transcript::{Transcript, WrittenField};

pub fn check_round_trip(
    root_type: &RootType,
    written: &Transcript,
    run: &DiscoveryRun<'_>,
) -> Result {
    let sorted = |bytes: &[u8]| {
        let mut bytes = bytes.to_vec();
        bytes.sort_unstable();
        bytes
    };
    // The comparison is loose on purpose. A hash map may come back in another order, so the bytes are
    // sorted. A type may normalize its floats each time it is read, so if there are floats, only the
    // length and names count.
    let survives = reread(root_type, &written.bytes).is_ok_and(|again| {
        again.has_names_of(written)
            && again.bytes.len() == written.bytes.len()
            && (run.has_floats || sorted(&again.bytes) == sorted(&written.bytes))
    });
    if survives { Ok(()) } else { Err(disagreement(root_type, written, run)) }
}

fn reread(root_type: &RootType, bytes: &[u8]) -> Result<Transcript> {
    (root_type.reread)(bytes, &mut Budget::new(Limits::FOR_RECORDINGS))
}

/// Builds the error for a type whose `Serialize` and `Deserialize` disagree. The error's path leads to where
/// the bytes that `Serialize` wrote first differ from those that `run` fed to `Deserialize`.
fn disagreement(root_type: &RootType, written: &Transcript, run: &DiscoveryRun<'_>) -> CodecError {
    // To find the path to a byte, decode the fed bytes truncated at that byte, and take the path of the
    // error.
    let path_to = |offset: usize| {
        let error = reread(root_type, &run.bytes[..offset]).err();
        error.map_or(String::new(), |error| error.path().to_owned())
    };
    let agreed = run.bytes.iter().zip(&written.bytes).take_while(|(fed, wrote)| fed == wrote);
    let (mut path, mut culprit) = (path_to(agreed.count()), String::new());

    // If a field writes too many bytes or too few, the first byte that differs may be in the next field.
    // So prefer the path of a field whose length is wrong.
    if let Some(field) = first_of_wrong_length(&written.fields, run) {
        let (inside, step) = (path_to(field.bytes.start), Step::Field(field.name).to_string());
        let own_path = &inside[..inside.rfind(&step).map_or(inside.len(), |at| at + step.len())];
        if !path.starts_with(own_path) {
            path = own_path.to_owned();
        }
        // A primitive type, whose name has no `::`, always writes what it reads, so blame its struct
        // instead.
        let [own, holder] = field.types.map(|name| name());
        culprit = format!(" for `{}`", if own.contains("::") { own } else { holder });
    }
    CodecError::unsupported(format_args!(
        "`Serialize` writes other bytes than `Deserialize` reads{culprit}; give `from` its `into`, and \
         `skip_serializing` or `serialize_with` its twin for deserializing; move `skip` variants to the \
         end, and put no `tag` on a struct"
    ))
    .within(Step::Event(&path))
}

/// Returns the first field that starts at the same offset in the bytes that `Serialize` wrote as in those
/// that `run` fed to `Deserialize`, but ends at a different offset. Inner fields are checked before the
/// fields that hold them.
fn first_of_wrong_length<'a>(
    written: &'a [WrittenField],
    run: &DiscoveryRun<'_>,
) -> Option<&'a WrittenField> {
    // Nested fields may have the same name and the same start. Both lists have the inner field first, so
    // removing each match pairs them correctly.
    let mut unmatched: Vec<_> = run.fields.iter().filter(|(bytes, _)| !bytes.is_empty()).collect();
    written.iter().filter(|field| !field.bytes.is_empty()).find(|field| {
        let index = (unmatched.iter()).position(|(bytes, names)| {
            bytes.start == field.bytes.start && names.contains(&field.name)
        });
        index.is_some_and(|index| unmatched.remove(index).0.end != field.bytes.end)
    })
}
