//! The attribute `#[test_on(…)]`. It is a crate of its own because an attribute has to be, and it is
//! an attribute because rustfmt leaves alone what is inside a macro's braces.

use proc_macro::{TokenStream, TokenTree};

/// Makes one test for each endpoint that is listed: `#[test_on(bridge, firefox)] fn name(endpoint: Endpoint)`
/// gives `name::bridge` and `name::firefox`. Those in a final `extended(…)` are left to `make test-extended`.
#[proc_macro_attribute]
pub fn test_on(endpoints: TokenStream, mut function: TokenStream) -> TokenStream {
    let name = words(function.clone()).skip_while(|word| word != "fn").nth(1).expect("a function");
    let test = |endpoint: String| {
        let variant = endpoint[..1].to_uppercase() + &endpoint[1..];
        format!("#[test] fn {endpoint}() {{ super::{name}(crate::support::Endpoint::{variant}) }}")
    };
    let extended = |endpoint| format!("#[ignore = \"runs in `make test-extended`\"] {}", test(endpoint));
    let tests_of = |token| match token {
        TokenTree::Ident(word) if word.to_string() != "extended" => test(word.to_string()),
        TokenTree::Group(list) => words(list.stream()).map(extended).collect(),
        _ => String::new(),
    };
    let tests: String = endpoints.into_iter().map(tests_of).collect();
    function.extend(format!("mod {name} {{ {tests} }}").parse::<TokenStream>().unwrap());
    function
}

fn words(tokens: TokenStream) -> impl Iterator<Item = String> {
    tokens.into_iter().filter(|token| matches!(token, TokenTree::Ident(_))).map(|word| word.to_string())
}
