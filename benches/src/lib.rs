//! Benchmarks of kcol beside its peers.
