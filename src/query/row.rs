//! What a row stands for, as the table, the reports and the clipboard all tell it.

use crate::profile::{Kind, Mark, MemoryAccess, NameId, Profile, Scope, Scopes, base_name};
use crate::views::{RowId, Rows};

#[derive(Clone, Copy)]
pub struct Row<'a> {
    pub rows: &'a Rows,
    pub id: RowId,
    pub scope: Scope,
    /// The line that calls this row. In the bottom-up view, the line in this row that makes the call.
    pub call_site: Option<Scope>,
}

impl<'a> Row<'a> {
    pub fn new(rows: &'a Rows, id: RowId) -> Self {
        let label = rows.label(id);
        let call_site = label.call_site.map(|site| rows.tree().scopes().get(site));
        Self { rows, id, scope: label.scope, call_site }
    }

    fn scopes(self) -> &'a Scopes {
        self.rows.tree().scopes()
    }

    /// In the profile's own spelling, with whole paths.
    pub fn full_name(self) -> String {
        self.scopes().label(self.scope)
    }

    /// Files and modules go without their folders.
    pub fn name(self) -> String {
        let name = self.scopes().caption(self.scope);
        let is_path = matches!(self.scope.kind, Kind::File | Kind::Module);
        if is_path { base_name(&name).to_owned() } else { name }
    }

    pub fn file(self) -> Option<&'a str> {
        self.known(self.scope.file)
    }

    pub fn module(self) -> Option<&'a str> {
        self.known(self.scope.module)
    }

    fn known(self, name: NameId) -> Option<&'a str> {
        (name != NameId::NONE).then(|| self.scopes().name(name))
    }

    pub fn line(self) -> Option<u32> {
        Some(self.scope.line).filter(|&line| line > 0)
    }

    pub fn call_line(self) -> Option<u32> {
        self.call_site.map(|site| site.line).filter(|&line| line > 0)
    }

    /// The call site as `file.c:12`, if its line is known.
    pub fn call_location(self) -> Option<String> {
        self.call_site.filter(|site| site.line > 0).map(|site| self.scopes().location(site))
    }

    pub fn has(self, mark: Mark) -> bool {
        self.rows.has(self.id, mark)
    }

    /// What a data-centric profile knows of a top-down row.
    pub fn access(self, profile: &Profile) -> Option<MemoryAccess> {
        profile.access(self.rows.node(self.id)?)
    }
}

/// A function's `file.c:12`, or else its module. It is empty where the name says as much.
pub fn short_location(scopes: &Scopes, scope: Scope) -> String {
    match scope.kind {
        Kind::Function | Kind::Inlined | Kind::Scope if scope.line > 0 => scopes.location(scope),
        Kind::Function => {
            let module = base_name(scopes.name(scope.module));
            // HPCToolkit often has the module in the name already.
            let is_told = scopes.name(scope.name).contains(module) || module.starts_with('<');
            if is_told { String::new() } else { module.to_owned() }
        }
        _ => String::new(),
    }
}
