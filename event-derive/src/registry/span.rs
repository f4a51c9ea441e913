use proc_macro2::TokenStream;
use quote::ToTokens;
use syn::Type;

/// Makes `tokens` begin and end where an entry's type does. All errors that a wrong entry causes
/// then read the same, and are printed once.
pub fn located_at(ty: &Type, tokens: TokenStream) -> TokenStream {
    let (ty, mut tokens) = (Vec::from_iter(ty.to_token_stream()), Vec::from_iter(tokens));
    if let ([first, .., last], Some(start), Some(end)) = (&mut tokens[..], ty.first(), ty.last()) {
        first.set_span(start.span());
        last.set_span(end.span());
    }
    tokens.into_iter().collect()
}
