use fearless_simd::Level;
use kcol_core::{DMat3, DVec3, DVec4, Mask, Sphere, Vec4};

use crate::rule_set::Fields;
use crate::{Contact, ContactMode, Feature, Penetration, RuleSet};

/// One prism's numbers, filling one cache line.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C, align(64))]
pub struct PackedPrism(pub Fields<f32>);

impl PackedPrism {
    /// Stands in for a degenerate prism, so that the others keep their numbers. Nothing touches it.
    pub const DEGENERATE: Self = Self([[f32::NAN; 4]; 4]);

    /// The face's normal.
    #[inline(always)]
    pub fn normal(&self) -> [f32; 3] {
        let [x, y, z, _] = self.0[1];
        [x, y, z]
    }

    /// Under the default rules, the widest gap that the file's precision can leave beside the triangle.
    #[inline(always)]
    pub fn slack(&self) -> f32 {
        self.0[1][3]
    }

    /// Under the default rules, the same triangle after it has been turned, scaled and then moved.
    #[inline]
    #[must_use]
    pub fn placed(&self, rotation: &DMat3, scale: f64, translation: DVec3) -> Self {
        let [corner, normal, base, lengths] = self.0.map(|row| Vec4::from(row).as_dvec4());
        let direction = |row: DVec4| (rotation * row.truncate()).extend(row.w * scale);
        let corner = (rotation * corner.truncate() * scale + translation).extend(corner.w * scale);
        Self([corner, direction(normal), direction(base), lengths * scale].map(|row| row.as_vec4().into()))
    }

    /// Whether it is [`Self::DEGENERATE`].
    pub fn is_degenerate(&self) -> bool {
        self.0[0][0].is_nan()
    }
}

/// A mesh's prisms, laid out for one rule set.
#[derive(Clone, Debug)]
pub struct PrismStore<K> {
    /// The rule set.
    pub rules: K,
    /// The types that a moving sphere can pass through from behind.
    pub one_way: Mask,
    /// The instruction set that the stages run on. It never changes an answer.
    pub level: Level,
    pub(crate) prisms: Vec<PackedPrism>,
    pub(crate) attributes: Vec<u16>,
}

impl<K: RuleSet> PrismStore<K> {
    /// A store of `prisms`, each with its attribute.
    pub fn new(rules: K, one_way: Mask, prisms: Vec<PackedPrism>, attributes: Vec<u16>) -> Self {
        assert_eq!(prisms.len(), attributes.len());
        Self { rules, one_way, level: Level::new(), prisms, attributes }
    }

    /// Every packed prism.
    #[inline(always)]
    pub fn prisms(&self) -> &[PackedPrism] {
        &self.prisms
    }

    /// Every prism's attribute.
    #[inline(always)]
    pub fn attributes(&self) -> &[u16] {
        &self.attributes
    }

    /// Whether the prism's type is one of those in `mask`.
    #[inline(always)]
    pub fn has_type(&self, prism: u32, mask: Mask) -> bool {
        mask.contains(self.attributes[prism as usize])
    }

    /// One sphere against one prism, with no vectors: the reference for the pipeline.
    pub fn contact(
        &self,
        rules: K,
        prism: u32,
        sphere: Sphere,
        mode: ContactMode<[f32; 3]>,
        mask: Mask,
    ) -> Option<Contact> {
        let fields = &self.prisms[prism as usize].0;
        let result = rules.collide(fields, sphere.center.into(), sphere.radius, mode.map(Into::into));
        let Penetration { depth, feature } = result.penetration::<K>(self.has_type(prism, self.one_way))?;
        self.has_type(prism, mask).then(|| self.contact_maker()(prism, depth, feature))
    }

    /// Makes contacts. It holds the store's slices, which a loop that writes contacts would otherwise reload.
    #[inline(always)]
    pub fn contact_maker(&self) -> impl Fn(u32, f32, Feature) -> Contact {
        let prisms = &self.prisms[..];
        let attributes = &self.attributes[..self.prisms.len()];
        move |prism, depth, feature| {
            let normal = prisms[prism as usize].normal();
            let attribute = attributes[prism as usize];
            Contact { prism, depth, normal, attribute, feature }
        }
    }
}
