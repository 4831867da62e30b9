//! Rolling a world back and forking a course allocate nothing, which a derived `clone_from` would do.

/// Implements `Clone` for a struct, with a `clone_from` that reuses the memory of each field that is listed.
///
/// Fields that are only scratch space are left out by ending with `; ..Self::default()`.
#[macro_export]
macro_rules! impl_clone {
    ($type:ident { $($field:ident),* $(; ..$rest:expr)? }) => {
        impl Clone for $type {
            fn clone(&self) -> Self {
                Self { $($field: self.$field.clone(),)* $(..$rest)? }
            }

            #[inline]
            fn clone_from(&mut self, source: &Self) {
                $(self.$field.clone_from(&source.$field);)*
            }
        }
    };
}
