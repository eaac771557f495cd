//! A secret in a URL.

use subtle::ConstantTimeEq;

pub struct Token(String);

impl Token {
    pub fn new() -> std::io::Result<Self> {
        let mut random = [0; 16];
        getrandom::fill(&mut random).map_err(|reason| std::io::Error::other(reason.to_string()))?;
        Ok(Self(format!("{:032x}", u128::from_ne_bytes(random))))
    }

    /// Takes the same time wherever the two differ.
    pub fn matches(&self, given: &str) -> bool {
        self.0.as_bytes().ct_eq(given.as_bytes()).into()
    }
}

impl std::fmt::Display for Token {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&self.0)
    }
}
