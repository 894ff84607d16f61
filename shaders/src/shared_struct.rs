//! Structs that Rust and WGSL both declare.

use crate::Composer;

/// Declares the Rust twin of the WGSL struct with the same name in a built-in module, and a test
/// that their layouts agree. Fields that start with `_` are padding.
#[doc(hidden)]
#[macro_export]
macro_rules! shared_struct {
    (
        $(#[$meta:meta])*
        $visibility:vis struct $name:ident in $module:literal {
            $($(#[$field_meta:meta])* $field_visibility:vis $field:ident: $type:ty,)+
        }
    ) => {
        $(#[$meta])*
        #[repr(C)]
        #[derive(Debug, Clone, Copy, Default, PartialEq, ::bytemuck::Pod, ::bytemuck::Zeroable)]
        $visibility struct $name {
            $($(#[$field_meta])* $field_visibility $field: $type,)+
        }

        #[test]
        #[allow(non_snake_case)]
        fn $name() {
            let fields = [
                $((stringify!($field), ::std::mem::offset_of!($name, $field), size_of::<$type>()),)+
            ];
            $crate::assert_same_layout($module, stringify!($name), size_of::<$name>(), &fields);
        }
    };
}

/// Panics unless the WGSL struct has this size and these fields: name, offset and size.
pub fn assert_same_layout(module: &str, name: &str, size: usize, fields: &[(&str, usize, usize)]) {
    let module = Composer::new().compose(module).unwrap_or_else(|error| panic!("{error}")).module;
    let found = module.types.iter().find(|(_, ty)| ty.name.as_deref() == Some(name));
    let Some(naga::TypeInner::Struct { members, span }) = found.map(|(_, ty)| &ty.inner) else {
        panic!("the WGSL declares no struct {name}");
    };
    let wgsl = members.iter().map(|member| {
        let size = module.types[member.ty].inner.size(module.to_ctx());
        (member.name.as_deref().unwrap_or_default(), member.offset as usize, size as usize)
    });
    let rust = fields.iter().copied().filter(|(name, ..)| !name.starts_with('_'));
    assert_eq!(rust.collect::<Vec<_>>(), wgsl.collect::<Vec<_>>(), "fields of {name}");
    assert_eq!(size, *span as usize, "size of {name}");
}

#[test]
#[should_panic(expected = "fields of Groups")]
fn swapped_fields_are_caught() {
    assert_same_layout("core/dispatch", "Groups", 16, &[("y", 0, 4), ("x", 4, 4), ("z", 8, 4)]);
}
