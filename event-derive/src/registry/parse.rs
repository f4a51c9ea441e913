//! Parses the three forms of `events!` into one model.

use proc_macro2::{Ident, Span, TokenStream, TokenTree};
use syn::ext::IdentExt;
use syn::parse::ParseStream;
use syn::{Attribute, Error, Generics, Result, Token, Type, Visibility, braced, token};

use super::field_name;
use crate::errors::Errors;

const FORMS: &str = "expected `events!(<A, B>)`, `events!(pub struct Name<A, B>)` or \
                     `events! { pub struct Name { a: A, b: B } }`";

pub struct Declaration {
    pub krate: TokenTree,
    pub attrs: Vec<Attribute>,
    pub vis: Visibility,
    pub name: Ident,
    pub entries: Vec<ParsedEntry>,
}

pub struct ParsedEntry {
    pub attrs: Vec<Attribute>,
    pub field: Ident,
    pub is_named_by_user: bool,
    pub is_group: bool,
    pub ty: Type,
}

pub fn declaration(input: ParseStream, errors: &mut Errors) -> Result<Declaration> {
    let krate = input.parse()?;
    let attrs = input.call(Attribute::parse_outer)?;
    let vis = input.parse()?;
    let name = if input.peek(Token![<]) {
        Ident::new("Events", input.span())
    } else {
        input.parse::<Token![struct]>().map_err(|error| Error::new(error.span(), FORMS))?;
        input.parse()?
    };

    // From here on the registry has a name. So after a mistake it is still declared, with the entries
    // that came before the mistake, and code that uses it gets no error about a missing type.
    let mut entries = Vec::new();
    let listed = list(input, &mut entries, errors);
    errors.check(listed);
    input.parse::<TokenStream>()?;
    Ok(Declaration { krate, attrs, vis, name, entries })
}

fn list(input: ParseStream, entries: &mut Vec<ParsedEntry>, errors: &mut Errors) -> Result<()> {
    refuse_parameters(&input.fork())?;
    if input.peek(token::Brace) {
        let body;
        braced!(body in input);
        let listed = named_entries(&body, entries);
        body.parse::<TokenStream>()?;
        listed?;
    } else if input.parse::<Option<Token![<]>>()?.is_some() {
        angle_entries(input, entries, errors)?;
    } else {
        return Err(input.error(FORMS));
    }
    input.parse::<Option<Token![;]>>()?;
    if input.is_empty() {
        return Ok(());
    }
    Err(input.error("one `events!` declares one registry; nothing follows its list"))
}

/// Fails if the registry is declared with generic parameters. In `events!(struct Name<T>)`, the `<T>` is
/// the list of events, so it counts as generic parameters only if `{`, `<` or `where` follows it.
fn refuse_parameters(input: ParseStream) -> Result<()> {
    match input.parse::<Generics>() {
        Ok(generics)
            if generics.lt_token.is_some()
                && (input.peek(token::Brace)
                    || input.peek(Token![<])
                    || input.peek(Token![where])) =>
        {
            Err(Error::new_spanned(
                generics,
                "groups and registries take no parameters; list concrete types, such as `Hit<u32>`, \
                 or have the game list your generic events, and bound your systems by `Sends<Hit<T>>`",
            ))
        }
        _ => Ok(()),
    }
}

fn named_entries(input: ParseStream, entries: &mut Vec<ParsedEntry>) -> Result<()> {
    while !input.is_empty() {
        let attrs = input.call(Attribute::parse_outer)?;
        if input.peek(Token![pub]) && !input.peek2(Token![:]) {
            return Err(input.error("fields have the visibility of the registry; remove this"));
        }
        if !input.peek2(Token![:]) || input.peek2(Token![::]) {
            return Err(
                input.error("expected `field: Type` or `field: ..Group`; bare types go in `<..>`")
            );
        }
        let field = field_name::usable(&input.call(Ident::parse_any)?);
        input.parse::<Token![:]>()?;
        let (is_group, ty) = entry_type(input)?;
        entries.push(ParsedEntry { attrs, field, is_named_by_user: true, is_group, ty });
        if !input.is_empty() {
            input.parse::<Token![,]>()?;
        }
    }
    Ok(())
}

fn angle_entries(
    input: ParseStream,
    entries: &mut Vec<ParsedEntry>,
    errors: &mut Errors,
) -> Result<()> {
    while input.parse::<Option<Token![>]>>()?.is_none() {
        let attrs = input.call(Attribute::parse_outer)?;
        if input.is_empty() {
            return Err(Error::new(Span::call_site(), "the list of events lacks its closing `>`"));
        }
        if input.peek2(Token![:]) && !input.peek2(Token![::]) {
            return Err(input.error("named fields go in braces: `struct Name { field: Type }`"));
        }
        let (is_group, ty) = entry_type(input)?;
        match field_name::of_type(&ty) {
            Some(field) => {
                entries.push(ParsedEntry { attrs, field, is_named_by_user: false, is_group, ty });
            }
            None => errors.at(ty, "expected the name of a type that has `#[derive(Event)]`"),
        }
        if !input.peek(Token![>]) && !input.is_empty() {
            input.parse::<Token![,]>()?;
        }
    }
    Ok(())
}

/// Parses an entry's type. The `bool` says whether the type has the prefix `..`, which marks a group.
fn entry_type(input: ParseStream) -> Result<(bool, Type)> {
    Ok((input.parse::<Option<Token![..]>>()?.is_some(), input.parse()?))
}
