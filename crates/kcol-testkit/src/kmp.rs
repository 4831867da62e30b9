//! Writes a KMP with every section that kcol reads.

/// A position, and a turn about y in degrees.
pub type Pose = ([f32; 3], f32);

/// The contents of a KMP. Each route is one group that leads back to itself.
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
        let group = |route: &[[f32; 3]]| vec![[&[0, route.len() as u8][..], &[0xFF; 6], &[0], &[0xFF; 7]].concat()];
        let checkpoints = self.checkpoints.iter().map(|(ends, respawn)| entry(ends, &[*respawn, 0xFF, 0xFF, 0xFF]));
        let sections: [(&[u8], Vec<Vec<u8>>); 9] = [
            (b"KTPT", poses(&self.starts)),
            (b"ENPT", points(&self.enemy_route)),
            (b"ENPH", group(&self.enemy_route)),
            (b"ITPT", points(&self.item_route)),
            (b"ITPH", group(&self.item_route)),
            (b"CKPT", checkpoints.collect()),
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
