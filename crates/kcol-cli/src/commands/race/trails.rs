//! The picture of a race.

use kcol::Source;
use kcol_map::{Map, Rgb, Symbol};
use kcol_scenes::race::Race;

use crate::commands::view::course_map;

/// The first karts' paths. A respawn starts a new polyline.
pub struct Trails(Vec<Vec<Polyline>>);

type Polyline = Vec<[f32; 3]>;

impl Trails {
    const MAX_FRAMES: u64 = 18_000;
    const FRAMES_PER_POINT: u64 = 3;
    #[rustfmt::skip]
    const COLORS: [Rgb; 12] = [
        [255, 82, 82], [64, 196, 255], [255, 235, 59], [224, 64, 251], [255, 255, 255], [105, 240, 174],
        [255, 145, 0], [124, 140, 255], [255, 128, 171], [24, 255, 255], [198, 255, 0], [255, 204, 128],
    ];

    pub fn new(karts: usize) -> Self {
        Self(vec![vec![Vec::new()]; karts.min(Self::COLORS.len())])
    }

    pub fn extend(&mut self, race: &Race) {
        let frame = race.totals().frames;
        if frame > Self::MAX_FRAMES {
            return;
        }
        for (polylines, (kart, has_respawned)) in self.0.iter_mut().zip(race.karts()) {
            match polylines.last_mut() {
                _ if has_respawned => polylines.push(vec![kart.position]),
                Some(polyline) if frame.is_multiple_of(Self::FRAMES_PER_POINT) => polyline.push(kart.position),
                _ => {}
            }
        }
    }

    pub fn into_png(self, source: &Source, race: &Race) -> Vec<u8> {
        const ITEM: Rgb = [255, 235, 59];
        const PLATFORM: Rgb = [255, 255, 255];
        let mut map = course_map(source, race.track().mesh(), Map::DEFAULT_SIZE);
        for (polylines, color) in self.0.into_iter().zip(Self::COLORS) {
            polylines.into_iter().for_each(|polyline| map.trail(polyline, color));
        }
        race.items().for_each(|position| map.marker(position, Symbol::Cross, ITEM));
        race.platforms().for_each(|platform| map.marker(platform.position, Symbol::Ring, PLATFORM));
        for ((kart, _), color) in race.karts().zip(Self::COLORS) {
            map.marker(kart.position, Symbol::Dot, color);
        }
        map.add_legend_entry(Symbol::Dot, Self::COLORS[0], "kart, with its trail");
        map.add_legend_entry(Symbol::Cross, ITEM, "item");
        map.add_legend_entry(Symbol::Ring, PLATFORM, "moving platform");
        map.to_png()
    }
}
