//! A course with bodies and moving objects on it.
