use proc_macro2::{Span, TokenStream};
use quote::ToTokens;
use syn::Type;

/// Where an entry's type begins and ends.
#[derive(Clone, Copy)]
pub struct Location(Span, Span);

impl Location {
    pub fn of(ty: &Type) -> Self {
        let mut spans = ty.to_token_stream().into_iter().map(|token| token.span());
        let start = spans.next().unwrap_or_else(Span::call_site);
        Self(start, spans.last().unwrap_or(start))
    }

    /// Makes `tokens` begin and end here. All errors that a wrong entry causes then read the same,
    /// and are printed once.
    pub fn put(self, tokens: TokenStream) -> TokenStream {
        let mut tokens = Vec::from_iter(tokens);
        if let [first, .., last] = &mut tokens[..] {
            first.set_span(self.0);
            last.set_span(self.1);
        }
        tokens.into_iter().collect()
    }
}
