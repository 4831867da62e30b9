//! A query allocates nothing once its buffers are warm.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;

use kcol::{Batch, Cast, Contacts, GameCache, GameMesh, Mask, Mesh, PrismCache, Query, Source, Sphere};

thread_local! {
    static ALLOCATIONS: Cell<usize> = const { Cell::new(0) };
}

struct Counting;

// SAFETY: every call goes to the system's allocator unchanged, and the counter itself never allocates.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        ALLOCATIONS.set(ALLOCATIONS.get() + 1);
        // SAFETY: the caller's promises are the same as the system's allocator needs.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        // SAFETY: the pointer came from `System.alloc` with this layout.
        unsafe { System.dealloc(pointer, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Counting = Counting;

#[test]
fn warm_queries_allocate_nothing() {
    let tile = |index: usize| {
        let (x, z) = ((index / 20) as f32 * 100.0, (index % 20) as f32 * 100.0);
        [[x, 0.0, z], [x, 0.0, z + 100.0], [x + 100.0, 0.0, z]]
    };
    let source = Source::from_triangles(&(0..400).map(tile).collect::<Vec<_>>(), &[]).unwrap();
    let (mesh, game) = (Mesh::new(&source), GameMesh::new(&source).unwrap());
    let spheres: Vec<_> = (0..400).map(|index| Sphere::new([5.0 * index as f32, 30.0, 900.0], 60.0)).collect();
    let (mut contacts, mut cache, mut game_cache) = (Contacts::new(), PrismCache::new(), GameCache::new());
    let mut frame = || {
        let mut found = 0;
        for batch in [Batch::still(&spheres), Batch::overlap(&spheres).groups_of(20)] {
            mesh.batch(batch, &mut contacts);
            game.batch(batch, &mut contacts);
        }
        for kart in spheres.chunks(20) {
            mesh.group(Batch::still(kart), &mut cache, &mut contacts);
            game.fill_cache(&mut game_cache, Sphere { radius: 200.0, ..kart[10] }, Mask::ALL);
            game.group(Batch::still(kart), &game_cache, &mut contacts);
            found += game.contacts(Query::still(kart[0]), &mut contacts).len();
            found += mesh.contacts(Query::still(kart[0]), &mut contacts).len();
            let down = Cast::sweep(kart[0], [1000.0, -100.0, 1000.0]);
            found += usize::from(mesh.cast(down).is_some() && mesh.slide(down).grounded);
        }
        found
    };
    let cold = frame();
    let before = ALLOCATIONS.get();
    assert_eq!((frame(), ALLOCATIONS.get()), (cold, before));
    assert!(cold > 40);
}
