//! Questions in, answers out. The window and the command line ask the same ones.
