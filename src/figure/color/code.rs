//! The fills of functions. The hue tells the kind of code, and the shade tells neighbours apart.

use super::Rgb;
use crate::model::{Category, GpuClass};

/// A fill that depends on the stored name alone, so a function keeps it in every view and run.
pub fn function(name: &str, mut category: Category) -> Rgb {
    if category == Category::Gpu && GpuClass::of_kernel(name) == GpuClass::Communication {
        category = Category::Mpi;
    }
    if category == Category::Mpi
        && let Some(code) = mpi_shade(name)
    {
        return Rgb::hex(code);
    }
    let shades = shades(category);
    // FNV-1a, since the standard hashers may change between releases and exported figures must not.
    let hash = name.bytes().fold(0x811c_9dc5_u32, |hash, byte| {
        (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193)
    });
    Rgb::hex(shades[(hash >> 8) as usize % shades.len()])
}

/// The calls that lie next to each other in a timeline must not be left to chance.
fn mpi_shade(name: &str) -> Option<u32> {
    const KINDS: [(&[&str], u32); 8] = [
        (&["wait", "test", "probe"], 0xd9772b),
        (&["sendrecv"], 0xe9bfae),
        (&["recv"], 0xf7a23b),
        (&["send", "put"], 0xffdcb4),
        (&["reduce", "scan"], 0xf59a80),
        (&["barrier", "fence"], 0xb98a5e),
        (&["bcast", "gather", "scatter", "alltoall"], 0xfbbd7e),
        (&["init", "finalize", "comm_", "cart_"], 0xcdb48f),
    ];
    let has = |word: &&str| {
        name.as_bytes()
            .windows(word.len())
            .any(|part| part.eq_ignore_ascii_case(word.as_bytes()))
    };
    KINDS
        .into_iter()
        .find(|(words, _)| words.iter().any(has))
        .map(|(_, code)| code)
}

/// The colour that stands for all functions of a category.
pub fn category(category: Category) -> Rgb {
    Rgb::hex(shades(category)[0])
}

/// The first stands for the category.
fn shades(category: Category) -> &'static [u32] {
    match category {
        Category::Mpi => &[0xf0963c, 0xe88a4a, 0xf5b070, 0xe39a55],
        Category::Pgas => &[0xd9a07a, 0xc98658, 0xe3b595],
        Category::OpenMp => &[0xf2dc6b, 0xe3c94f, 0xf7eaa0, 0xd9c56f],
        Category::Threads => &[0xd6c880, 0xc7b55c, 0xe6dca6],
        Category::Gpu => &[0xf5bde6, 0xe89bd3, 0xf0addf, 0xd98fc0],
        Category::GpuRuntime => &[0xf7dff0, 0xecd2e4, 0xe0c4d8],
        Category::Io => &[0xa9c77f, 0x93b866, 0xc2dba0],
        Category::Measurement => &[0xaeaaa4, 0xa39e96],
        Category::Other => &[
            0x7db8ea, 0x5c9fdb, 0xaed3f5, 0xcfe5f8, 0x72cbe6, 0x54b2d4, 0xa5e0ee, 0x8fa8e6,
            0xb6c5f2, 0x86a6c2, 0xabc3d6,
        ],
    }
}
