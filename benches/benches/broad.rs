//! The broad phase beside its peers.

fn main() {}
