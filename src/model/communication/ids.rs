//! The ids of what ranks communicate on.

use serde::{Deserialize, Serialize};

/// The file's own id of a communicator.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
pub struct CommunicatorId(pub u32);

/// The file's own id of a window for one-sided access.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
pub struct WindowId(pub u32);
