//! The options of a fix, which a build takes too.

use kcol::author::{AttributeEdit, BeanCure, FixOptions, HorizontalWallCure};
use serde::Deserialize;

use crate::js::MaskOption;

/// The distance that the track-making tools lower walls by.
const USUAL_LOWERING: f32 = 30.0;

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum BeanChoice {
    Keep,
    Soften,
    Lower,
}

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum WallChoice {
    Keep,
    Road,
    Drop,
}

#[derive(Deserialize)]
struct Edit {
    set: Option<u16>,
    clear: Option<u16>,
    types: Option<MaskOption>,
    region: Option<[[f32; 3]; 2]>,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Cures {
    pub bean_corners: Option<BeanChoice>,
    lower_by: Option<f32>,
    horizontal_walls: Option<WallChoice>,
    drop_slivers: Option<bool>,
    drop_undersides: Option<bool>,
    #[serde(rename = "move")]
    translation: Option<[f32; 3]>,
    edits: Option<Vec<Edit>>,
}

impl Cures {
    pub fn to_options(&self) -> kcol::Result<FixOptions> {
        let mut options = FixOptions::default();
        options.bean_corners = match self.bean_corners {
            Some(BeanChoice::Soften) | None => BeanCure::Soften,
            Some(BeanChoice::Lower) => BeanCure::Lower(self.lower_by.unwrap_or(USUAL_LOWERING)),
            Some(BeanChoice::Keep) => BeanCure::Keep,
        };
        options.horizontal_walls = match self.horizontal_walls {
            Some(WallChoice::Drop) => HorizontalWallCure::Drop,
            Some(WallChoice::Road) => HorizontalWallCure::Road,
            Some(WallChoice::Keep) | None => HorizontalWallCure::Keep,
        };
        options.drop_slivers = self.drop_slivers.unwrap_or_default();
        options.drop_undersides = self.drop_undersides.unwrap_or_default();
        options.translation = self.translation.unwrap_or_default();
        options.edits = self.edits.iter().flatten().map(Edit::to_edit).collect::<kcol::Result<_>>()?;
        Ok(options)
    }
}

impl Edit {
    fn to_edit(&self) -> kcol::Result<AttributeEdit> {
        let mut edit = AttributeEdit::default();
        edit.set = self.set.unwrap_or_default();
        edit.clear = self.clear.unwrap_or_default();
        edit.types = self.types.as_ref().map_or(Ok(edit.types), MaskOption::to_mask)?;
        edit.region = self.region;
        Ok(edit)
    }
}
