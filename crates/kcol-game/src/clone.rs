//! A search forks a course's state without allocating, which a derived `clone_from` would do.

/// Implements `Clone` for a struct, with a `clone_from` that reuses the memory of each of its fields.
macro_rules! impl_clone {
    ($type:ident { $($field:ident),* }) => {
        impl Clone for $type {
            fn clone(&self) -> Self {
                Self { $($field: self.$field.clone()),* }
            }

            fn clone_from(&mut self, source: &Self) {
                $(self.$field.clone_from(&source.$field);)*
            }
        }
    };
}

pub(crate) use impl_clone;
