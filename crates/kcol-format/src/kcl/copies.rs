//! Version 2 stores a triangle in every model that it touches. This tells the copies from the first.

use kcol_core::Prism;
use rustc_hash::FxHashMap;

use super::Kcl;

impl Kcl {
    /// The numbers of the prisms that an earlier model has too, in ascending order.
    ///
    /// A triangle that one model has twice was doubled by its author, and stays two triangles.
    pub fn copies(&self) -> Vec<u32> {
        if self.models.len() == 1 {
            return Vec::new();
        }
        let mut copies = Vec::new();
        let mut numbers = 0..;
        // A prism is known by its bits, and by how many prisms with those bits its model has had so far.
        let mut most_in_a_model = FxHashMap::<_, u32>::default();
        for model in &self.models {
            let mut in_this_model = FxHashMap::<_, u32>::default();
            for (key, number) in model.iter_prisms().map(bits).zip(&mut numbers) {
                let count = *in_this_model.entry(key).and_modify(|count| *count += 1).or_insert(1);
                let most = most_in_a_model.entry(key).or_default();
                if count <= *most {
                    copies.push(number);
                }
                *most = count.max(*most);
            }
        }
        copies
    }
}

fn bits(
    Prism { corner, normal, edge_normals: [first, second, third], height, attribute }: Prism,
) -> ([[u32; 3]; 5], u32, u16) {
    // Adding zero turns -0 into 0. Each model has its own tables, in which a tool may keep either for both.
    let vectors = [corner, normal, first, second, third].map(|vector| (vector + 0.0).to_array().map(f32::to_bits));
    (vectors, height.to_bits(), attribute)
}
