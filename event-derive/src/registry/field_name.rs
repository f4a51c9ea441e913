//! Names a field after its type. Users' code spells these names, so the rule must never change.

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
            // `$crate` is an identifier that `Ident::new` would panic on.
            let name = snake_case(ident.unraw().to_string().trim_start_matches('$'));
            Some(usable(&Ident::new(&name, span)))
        }
        _ => None,
    }
}

/// Gives a keyword a trailing underscore.
pub fn usable(ident: &Ident) -> Ident {
    // syn does not know that edition 2024 reserves `gen`.
    let is_keyword = ident == "gen" || syn::parse2::<Ident>(quote::quote!(#ident)).is_err();
    if is_keyword { Ident::new(&format!("{ident}_"), ident.span()) } else { ident.clone() }
}

/// A word starts at a capital that follows a small letter or a digit, and at the last capital of
/// an acronym: `HTTPRequest2Sent` gives `http_request2_sent`.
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
