//! What sorts the rows, within the chosen metric and scope.

use crate::analysis::table::Quantity;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum SortBy {
    /// The value, the change or the loss, whichever the study is about.
    #[default]
    Subject,
    Name,
    Quantity(Quantity),
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Order {
    pub by: SortBy,
    pub reversed: bool,
}

impl Order {
    pub fn is_by_statistic(self) -> bool {
        matches!(
            self.by,
            SortBy::Quantity(Quantity::Statistic(..) | Quantity::Spread(_))
        )
    }
}
