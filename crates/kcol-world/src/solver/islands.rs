//! Shares bodies among tasks by island. An island is the bodies that are joined by contacts, so no two affect each other.

/// A union-find, in which each body's parent is an earlier body of its island, or itself.
#[derive(Default)]
pub struct Islands {
    parents: Vec<u32>,
}

impl Islands {
    /// Sets each of `tasks` to the one of `task_count` that the body with its index belongs to.
    pub fn assign(&mut self, pairs: impl Iterator<Item = [u32; 2]>, task_count: usize, tasks: &mut [u8]) {
        if task_count == 1 {
            return tasks.fill(0);
        }
        self.parents.clear();
        self.parents.extend(0..tasks.len() as u32);
        pairs.for_each(|pair| {
            let [a, b] = pair.map(|body| self.root(body));
            self.parents[a.max(b) as usize] = a.min(b);
        });
        let tasks_per_body = ((task_count as u64) << 32) / tasks.len() as u64;
        for (body, task) in tasks.iter_mut().enumerate() {
            // A parent comes earlier, so it already leads straight to the root.
            let root = self.parents[self.parents[body] as usize];
            self.parents[body] = root;
            *task = ((u64::from(root) * tasks_per_body) >> 32) as u8;
        }
    }

    #[inline(always)]
    fn root(&mut self, body: u32) -> u32 {
        // Most bodies are within two steps of their root, so those are taken without a branch.
        let mut root = self.parents[self.parents[body as usize] as usize];
        while self.parents[root as usize] != root {
            self.parents[root as usize] = self.parents[self.parents[root as usize] as usize];
            root = self.parents[root as usize];
        }
        self.parents[body as usize] = root;
        root
    }
}
