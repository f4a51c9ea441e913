//! Finds the entries of `events!` that clash with each other.

use std::collections::{HashMap, HashSet};

use proc_macro2::{TokenStream, TokenTree};
use quote::ToTokens;
use syn::ext::IdentExt;

use super::parse::ParsedEntry;
use crate::errors::Errors;

/// Reports and removes each entry that repeats the type or the field name of an earlier entry with the
/// same `cfg` attributes. Clashes between entries with different `cfg`s, or through a type alias, are
/// left for rustc to report.
pub fn remove_clashes(entries: &mut Vec<ParsedEntry>, errors: &mut Errors) {
    let mut types = HashSet::new();
    let mut fields = HashMap::new();
    let dots = |is_group| if is_group { ".." } else { "" };
    entries.retain(|entry| {
        let conditions = entry.attrs.iter().filter(|attr| attr.path().is_ident("cfg"));
        let condition: String = conditions.map(|attr| spelling(attr.to_token_stream())).collect();
        let ty = spelling(entry.ty.to_token_stream());
        let field = entry.field.unraw();

        let verb = if entry.is_group { "included" } else { "listed" };
        if !types.insert((condition.clone(), ty.clone())) {
            errors.at(&entry.ty, format!("`{ty}` is {verb} twice; remove this entry"));
            return false;
        }
        let holder = (ty.clone(), entry.is_group);
        let Some((other, is_other_group)) = fields.insert((condition, field.to_string()), holder)
        else {
            return true;
        };
        if entry.is_named_by_user {
            errors
                .at(&entry.field, format!("`{field}` already holds `{other}`; rename this field"));
        } else {
            let (other_dots, dots) = (dots(is_other_group), dots(entry.is_group));
            let message = format!(
                "`{other}` and `{ty}` would both be the field `{field}`; name the fields yourself: \
                 `events! {{ struct Name {{ first: {other_dots}{other}, second: {dots}{ty} }} }}`"
            );
            errors.at(&entry.ty, message);
        }
        false
    });
}

/// Returns the tokens as text without optional spaces. Equal types then give equal strings, whether
/// they were written directly or passed through another macro.
fn spelling(tokens: TokenStream) -> String {
    let mut text = String::new();
    for token in tokens {
        let is_word = matches!(token, TokenTree::Ident(_));
        if is_word && text.ends_with(char::is_alphanumeric) {
            text.push(' ');
        }
        match token {
            TokenTree::Group(group) if group.delimiter() == proc_macro2::Delimiter::None => {
                text.push_str(&spelling(group.stream()));
            }
            token => text.push_str(&token.to_string()),
        }
    }
    text
}
