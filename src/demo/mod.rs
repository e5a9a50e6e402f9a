//! A simulated pair of runs, and the writers that store it and the tests' fixtures.
