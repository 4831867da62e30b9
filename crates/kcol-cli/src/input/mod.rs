//! What the commands read.
