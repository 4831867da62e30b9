//! Sphere workloads for benchmarks.
