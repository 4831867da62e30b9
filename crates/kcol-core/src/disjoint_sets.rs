/// Union-find. A set's root is its lowest member, whatever the order of joining.
#[derive(Default)]
pub struct DisjointSets {
    parents: Vec<u32>,
}

impl DisjointSets {
    /// A set for each of `count` members.
    pub fn new(count: usize) -> Self {
        Self { parents: (0..count as u32).collect() }
    }

    /// Starts again with as many, and keeps its buffer.
    pub fn reset(&mut self, count: usize) {
        self.parents.clear();
        self.parents.extend(0..count as u32);
    }

    /// The root of a member's set.
    #[inline]
    pub fn root(&mut self, member: u32) -> u32 {
        // Most members are within two steps of their root, so those are taken without a branch.
        let mut root = self.parents[self.parents[member as usize] as usize];
        while self.parents[root as usize] != root {
            self.parents[root as usize] = self.parents[self.parents[root as usize] as usize];
            root = self.parents[root as usize];
        }
        self.parents[member as usize] = root;
        root
    }

    /// Makes one set of two members' sets.
    #[inline]
    pub fn join(&mut self, first: u32, second: u32) {
        let [first, second] = [first, second].map(|member| self.root(member));
        self.parents[first.max(second) as usize] = first.min(second);
    }
}
