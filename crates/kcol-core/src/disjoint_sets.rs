/// Union-find. A set's root is its lowest member, whatever the order of joining.
pub struct DisjointSets {
    parents: Vec<u32>,
}

impl DisjointSets {
    /// A set for each of `count` members.
    pub fn new(count: usize) -> Self {
        Self { parents: (0..count as u32).collect() }
    }

    /// The root of a member's set.
    #[inline]
    pub fn root(&mut self, mut member: u32) -> u32 {
        while self.parents[member as usize] != member {
            self.parents[member as usize] = self.parents[self.parents[member as usize] as usize];
            member = self.parents[member as usize];
        }
        member
    }

    /// Makes one set of two members' sets.
    #[inline]
    pub fn join(&mut self, first: u32, second: u32) {
        let [first, second] = [first, second].map(|member| self.root(member));
        self.parents[first.max(second) as usize] = first.min(second);
    }
}
