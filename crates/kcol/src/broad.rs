//! The broad phase: which boxes overlap.
