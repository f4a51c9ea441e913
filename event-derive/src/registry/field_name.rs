//! Derives the name of a registry's field from the entry's type, such as `player_died` from
//! `PlayerDied`. Users write these names in their code, so the rule must never change.

use proc_macro2::{Ident, Span};
use syn::Type;
use syn::ext::IdentExt;

pub fn of_type(ty: &Type) -> Option<Ident> {
    match ty {
        Type::Group(group) => of_type(&group.elem),
        Type::Paren(paren) => of_type(&paren.elem),
        Type::Path(path) => {
            let ident = &path.path.segments.last()?.ident;
            let span = ident.span().resolved_at(Span::call_site());
            // Strip the `$` from `$crate`, since `Ident::new` would panic on it.
            let name = snake_case(ident.unraw().to_string().trim_start_matches('$'));
            Some(usable(&Ident::new(&name, span)))
        }
        _ => None,
    }
}

/// Returns `ident`, with an underscore appended if it is a keyword, so that it can be a field's name.
pub fn usable(ident: &Ident) -> Ident {
    // `gen` is tested separately, since syn does not know that edition 2024 reserves it.
    let is_keyword = ident == "gen" || syn::parse2::<Ident>(quote::quote!(#ident)).is_err();
    if is_keyword { Ident::new(&format!("{ident}_"), ident.span()) } else { ident.clone() }
}

/// Converts a type's name to snake case. A new word starts at a capital that follows a small letter or
/// a digit, and at the last capital of a run if a small letter follows it: `HTTPRequest2Sent` gives
/// `http_request2_sent`.
fn snake_case(name: &str) -> String {
    let letters: Vec<char> = name.chars().collect();
    let mut snake = String::new();
    for (index, letter) in letters.iter().enumerate() {
        if index > 0 && letter.is_uppercase() {
            let before = letters[index - 1];
            let ends_acronym = letters.get(index + 1).is_some_and(|after| after.is_lowercase());
            if before != '_' && (!before.is_uppercase() || ends_acronym) {
                snake.push('_');
            }
        }
        snake.extend(letter.to_lowercase());
    }
    snake
}
