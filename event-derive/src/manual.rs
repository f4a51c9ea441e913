//! Loads a page of the manual for rustdoc. The pages link to each other as `page.md`, and those links
//! must become Rust paths.

use std::{env, fs};

use proc_macro2::TokenStream;
use quote::quote;

pub fn page(name: &str) -> TokenStream {
    let package = env::var("CARGO_MANIFEST_DIR").unwrap_or_default();
    let read = |folder| fs::read_to_string(format!("{package}/{folder}/{name}.md"));
    // In a checkout, the package's `docs` is a symbolic link to `../docs`. git on Windows does not
    // create the link, so fall back to its target.
    match read("docs").or_else(|_| read("../docs")) {
        Ok(text) => {
            let text = with_paths(&text);
            quote!(#text)
        }
        Err(error) => {
            let message = format!("cannot read `docs/{name}.md`: {error}");
            quote!(::core::compile_error!(#message))
        }
    }
}

/// Rewrites each link to another page, such as `(runner.md#save)`, as a rustdoc path, such as
/// `(crate::manual::runner#save)`.
fn with_paths(text: &str) -> String {
    let mut linked = String::new();
    for part in text.split_inclusive('(') {
        let rest = part.trim_start_matches(char::is_alphabetic);
        match rest.strip_prefix(".md") {
            Some(tail) => {
                let page = &part[..part.len() - rest.len()];
                linked += &format!("crate::manual::{page}{tail}");
            }
            None => linked += part,
        }
    }
    linked
}
