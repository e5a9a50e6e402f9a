//! The order of the names of files, runs and ranks.

use std::cmp::Ordering;

/// Orders texts as people do, with `run9` before `run10`.
pub fn natural_order(one: &str, other: &str) -> Ordering {
    fn pieces(text: &str) -> impl Iterator<Item = (usize, &[u8])> {
        let both_digits = |a: &u8, b: &u8| a.is_ascii_digit() && b.is_ascii_digit();
        text.as_bytes().chunk_by(both_digits).map(|piece| {
            if !piece[0].is_ascii_digit() {
                // A name that goes on with a number comes after one that goes on with a dot or a slash.
                let rank = if piece[0] < b'0' { 0 } else { usize::MAX };
                return (rank, piece);
            }
            let zeros = piece.iter().take_while(|&&digit| digit == b'0').count();
            (1 + piece.len() - zeros, &piece[zeros..])
        })
    }
    pieces(one).cmp(pieces(other)).then_with(|| one.cmp(other))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_in_names_sort_by_size() {
        let mut names = ["r10", "r9/x", "r009", "r", "q100", "r0", "ra"];
        names.sort_by(|a, b| natural_order(a, b));
        assert_eq!(names, ["q100", "r", "r0", "r009", "r9/x", "r10", "ra"]);
    }
}
