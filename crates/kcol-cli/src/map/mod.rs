//! A course drawn from above.
