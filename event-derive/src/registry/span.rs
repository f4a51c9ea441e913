use proc_macro2::{Span, TokenStream};
use quote::ToTokens;
use syn::Type;

/// The spans of the first and the last token of an entry's type in the input of `events!`.
#[derive(Clone, Copy)]
pub struct Location(Span, Span);

impl Location {
    pub fn of(ty: &Type) -> Self {
        let mut spans = ty.to_token_stream().into_iter().map(|token| token.span());
        let start = spans.next().unwrap_or_else(Span::call_site);
        Self(start, spans.last().unwrap_or(start))
    }

    /// Gives the first and the last of `tokens` the spans of the start and the end of the entry's type, so
    /// that a compile error in `tokens` points at that type in `events!`. All the errors that one wrong
    /// entry causes are then identical, and rustc prints only one.
    pub fn put(self, tokens: TokenStream) -> TokenStream {
        let mut tokens = Vec::from_iter(tokens);
        if let [first, .., last] = &mut tokens[..] {
            first.set_span(self.0);
            last.set_span(self.1);
        }
        tokens.into_iter().collect()
    }
}
