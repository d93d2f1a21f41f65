//! What is written on a box of a flame graph or a trace, and what picks its colour.

use serde::Serialize;

use crate::analysis::Category;
use crate::profile::{Kind, Scope, Scopes, base_name, spellings};
use crate::query::Colouring;
use crate::views::summary::tint;

#[derive(Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct Caption {
    pub name: String,
    /// Ever shorter forms of the name.
    spellings: Vec<String>,
    pub kind: Kind,
    /// The name that picks the colour.
    pub family: String,
    /// The chroma and the hue of its category, where that gives the colour.
    pub tint: Option<[f64; 2]>,
}

impl Caption {
    /// It has no shorter spellings yet: most boxes are too narrow for any.
    pub fn new(
        scopes: &Scopes,
        scope: Scope,
        category: Option<Category>,
        colouring: Colouring,
    ) -> Self {
        let family = match colouring {
            Colouring::Module => base_name(scopes.name(scope.module)),
            Colouring::Category => category.unwrap_or_default().title(),
            Colouring::Name => scopes.name(scope.name),
        };
        let (name, family) = (scopes.caption(scope), family.to_owned());
        Self { name, spellings: Vec::new(), kind: scope.kind, family, tint: category.map(tint) }
    }

    pub fn with_spellings(self) -> Self {
        Self { spellings: spellings(&self.name).split_off(1), ..self }
    }
}
