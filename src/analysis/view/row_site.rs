//! The code that a row stands for, and in which role.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};

use crate::model::{Kind, Site, Symbols, base_name};

/// What a row says about its site.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Role {
    /// The code itself.
    Code,
    /// In the bottom-up view: the site is a caller, and its call line is where it makes the call.
    Caller,
    /// In the flat view: the calls of a function from one line.
    Call,
    /// In the flat view: the load module of the site's function.
    Module,
    /// In the flat view: the file of the site's function.
    File,
}

impl Role {
    /// The word in CSV and JSON for a row in this role whose site is of that kind.
    pub fn kind_name(self, kind: Kind) -> &'static str {
        match self {
            Self::Module => "module",
            Self::File => "file",
            _ => kind.name(),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct RowSite {
    pub role: Role,
    pub site: Site,
}

impl RowSite {
    pub fn code(site: Site) -> Self {
        Self {
            role: Role::Code,
            site,
        }
    }

    /// As stored: not demangled.
    pub fn name<'a>(&self, symbols: &'a Symbols) -> Cow<'a, str> {
        let or_unknown = |path: &'a str, unknown| {
            if path.is_empty() {
                unknown
            } else {
                base_name(path)
            }
        };
        match self.role {
            Role::Module => or_unknown(
                symbols.module(symbols.function(self.site.function).module),
                "<unknown module>",
            )
            .into(),
            Role::File => or_unknown(symbols.file(self.site.file), "<unknown file>").into(),
            _ => self.site.name(symbols),
        }
    }

    /// The word for the row in CSV and JSON.
    pub fn kind_name(&self) -> &'static str {
        self.role.kind_name(self.site.kind)
    }

    /// Whether the row stands for a function's own code, so that such rows' exclusive values add up.
    pub fn is_procedure(&self) -> bool {
        self.role == Role::Code && self.site.kind.is_procedure()
    }

    pub fn is_named_by_place(&self) -> bool {
        matches!(self.site.kind, Kind::Loop | Kind::Line)
    }
}
