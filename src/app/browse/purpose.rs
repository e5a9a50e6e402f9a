//! What a path is chosen for.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Purpose {
    /// A run's folder or one of its files.
    Open,
    /// Any folder.
    Folder,
    /// A file to write.
    Save,
}

impl Purpose {
    pub fn title(self) -> &'static str {
        match self {
            Self::Open => "Choose a run",
            Self::Folder => "Choose a folder",
            Self::Save => "Save as",
        }
    }
}
