//! A type per table, so that an index cannot be used on the wrong one.

macro_rules! index_type {
    ($(#[$doc:meta])* $name:ident) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Serialize, serde::Deserialize)]
        pub struct $name(pub u32);

        impl $name {
            #[inline]
            pub const fn new(index: usize) -> Self {
                Self(index as u32)
            }

            #[inline]
            pub const fn index(self) -> usize {
                self.0 as usize
            }
        }
    };
}
pub(crate) use index_type;

index_type! {
    /// Position in the calling-context tree, in pre-order. Not the file's own id.
    ContextId
}
index_type! {
    /// Position in `Experiment::metrics`.
    MetricId
}
index_type! {
    /// Position in a rank table. Process and thread numbers have gaps and repeat; this does not.
    RankId
}
index_type! {
    /// Position in `Symbols`. The default is the nameless function of rows that are no frame.
    FunctionId
}
index_type! {
    /// Position in `Symbols`. The default is the unknown file.
    FileId
}
index_type! {
    /// Position in `Symbols`. The default is the unknown load module.
    ModuleId
}
index_type! {
    /// Position in a trace's own row table, which need not match the experiment's ranks.
    TraceRowId
}

impl ContextId {
    pub const ROOT: Self = Self(0);
}

impl MetricId {
    pub const MAIN: Self = Self(0);
}

/// The id that the file itself gives a context.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct StoredId(pub u32);
