//! What the user keeps between runs.
