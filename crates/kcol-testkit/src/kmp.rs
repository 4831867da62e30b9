//! Writes a KMP with every section that kcol reads.

/// A position, and a turn about y in degrees.
pub type Pose = ([f32; 3], f32);

/// The first point, the number of points, and the groups that follow.
pub type Group = (u8, u8, Vec<u8>);

/// The contents of a KMP. Unless it has groups, a route is one group that leads back to itself.
#[derive(Clone, Default)]
pub struct KmpFile {
    /// KTPT. If there are several, each is for one player.
    pub starts: Vec<Pose>,
    /// ENPT.
    pub enemy_route: Vec<[f32; 3]>,
    /// ITPT.
    pub item_route: Vec<[f32; 3]>,
    /// CKPT: the x and z of both ends, and the respawn's index.
    pub checkpoints: Vec<([f32; 4], u8)>,
    /// The indices of the lap line and of the key checkpoints, each with its number.
    pub keys: Vec<(usize, u8)>,
    /// ENPH.
    pub enemy_groups: Vec<Group>,
    /// CKPH.
    pub checkpoint_groups: Vec<Group>,
    /// GOBJ: an id and a position.
    pub objects: Vec<(u16, [f32; 3])>,
    /// JGPT.
    pub respawns: Vec<Pose>,
    /// CNPT.
    pub cannon_targets: Vec<Pose>,
    /// STGI's first bytes: the laps, 1 for pole position on the right, and 1 for the narrow grid.
    pub stage: [u8; 3],
}

impl KmpFile {
    /// The file.
    pub fn bytes(&self) -> Vec<u8> {
        let player = if self.starts.len() > 1 { 0x00 } else { 0xFF };
        let poses = |poses: &[Pose]| {
            poses.iter().map(|&([x, y, z], turn)| entry(&[x, y, z, 0.0, turn, 0.0], &[player, player, 0, 0])).collect()
        };
        let points = |route: &[[f32; 3]]| route.iter().map(|&[x, y, z]| entry(&[x, y, z, 20.0], &[0; 4])).collect();
        let checkpoints = self.checkpoints.iter().enumerate().map(|(index, (ends, respawn))| {
            let kind = self.keys.iter().find(|key| key.0 == index).map_or(0xFF, |key| key.1);
            entry(ends, &[*respawn, kind, 0xFF, 0xFF])
        });
        let object =
            |(id, position): &(u16, [f32; 3])| [&id.to_be_bytes()[..], &[0; 2], &entry(position, &[0; 44])].concat();
        let sections: [(&[u8], Vec<Vec<u8>>); 11] = [
            (b"KTPT", poses(&self.starts)),
            (b"ENPT", points(&self.enemy_route)),
            (b"ENPH", groups(&self.enemy_groups, self.enemy_route.len())),
            (b"ITPT", points(&self.item_route)),
            (b"ITPH", groups(&[], self.item_route.len())),
            (b"CKPT", checkpoints.collect()),
            (b"CKPH", groups(&self.checkpoint_groups, self.checkpoints.len())),
            (b"GOBJ", self.objects.iter().map(object).collect()),
            (b"JGPT", poses(&self.respawns)),
            (b"CNPT", poses(&self.cannon_targets)),
            (b"STGI", vec![[&self.stage[..], &[0; 9]].concat()]),
        ];
        let mut offsets = Vec::new();
        let mut body = Vec::new();
        for (tag, entries) in &sections {
            offsets.push(body.len());
            body.extend([tag, &((entries.len() as u32) << 16).to_be_bytes()[..], &entries.concat()].concat());
        }
        let header_size = 0x10 + 4 * sections.len();
        let header = [header_size + body.len(), sections.len() << 16 | header_size, 2520].into_iter().chain(offsets);
        b"RKMD".iter().copied().chain(header.flat_map(|word| (word as u32).to_be_bytes())).chain(body).collect()
    }
}

fn entry(numbers: &[f32], rest: &[u8]) -> Vec<u8> {
    numbers.iter().flat_map(|number| number.to_be_bytes()).chain(rest.iter().copied()).collect()
}

fn groups(groups: &[Group], point_count: usize) -> Vec<Vec<u8>> {
    let group = |(first, count, exits): &Group| {
        [&[*first, *count][..], &[0xFF; 6], exits, &vec![0xFF; 8 - exits.len()]].concat()
    };
    if groups.is_empty() { vec![group(&(0, point_count as u8, vec![0]))] } else { groups.iter().map(group).collect() }
}

/// A KMP with a start, the route `points`, and `groups`: each one's first point, point count and next group.
pub fn with_route(start: [f32; 3], points: &[[f32; 3]], groups: &[[u8; 3]]) -> Vec<u8> {
    let enemy_groups = groups.iter().map(|&[first, count, next]| (first, count, vec![next])).collect();
    KmpFile { starts: vec![(start, 90.0)], enemy_route: points.to_vec(), enemy_groups, ..KmpFile::default() }.bytes()
}
