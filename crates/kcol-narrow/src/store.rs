use fearless_simd::Level;
use kcol_math::Sphere;

use crate::rules::Fields;
use crate::{Contact, ContactMode, Filter, Rules, Touch};

/// One prism's numbers, filling one cache line.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C, align(64))]
pub struct Record(pub(crate) Fields<f32>);

impl Record {
    /// Stands in for a degenerate prism, so that the others keep their numbers. Nothing touches it.
    pub const NOTHING: Self = Self([[f32::NAN; 4]; 4]);

    /// The face's normal.
    #[inline(always)]
    pub fn normal(&self) -> [f32; 3] {
        let [x, y, z, _] = self.0[1];
        [x, y, z]
    }

    /// Whether this stands for no prism.
    pub fn is_nothing(&self) -> bool {
        self.0[0][0].is_nan()
    }
}

/// A mesh's prisms, laid out for one rule set.
#[derive(Clone, Debug)]
pub struct Store<K> {
    /// The rule set.
    pub rules: K,
    /// The instruction set that the stages run on. It never changes an answer.
    pub level: Level,
    pub(crate) records: Vec<Record>,
    pub(crate) attributes: Vec<u16>,
}

impl<K: Rules> Store<K> {
    /// A store of `records`, each with its attribute.
    pub fn new(rules: K, records: Vec<Record>, attributes: Vec<u16>) -> Self {
        assert_eq!(records.len(), attributes.len());
        Self { rules, level: Level::new(), records, attributes }
    }

    /// Every prism's numbers.
    #[inline(always)]
    pub fn records(&self) -> &[Record] {
        &self.records
    }

    /// Every prism's attribute.
    #[inline(always)]
    pub fn attributes(&self) -> &[u16] {
        &self.attributes
    }

    /// Whether the prism's type is one of those in `mask`.
    #[inline(always)]
    pub fn has_type(&self, prism: u32, mask: u32) -> bool {
        mask >> (self.attributes[prism as usize] & 31) & 1 != 0
    }

    /// One sphere against one prism, with no vectors: the slow twin of the stages.
    pub fn contact(&self, prism: u32, sphere: Sphere, rule: ContactMode<[f32; 3]>, filter: Filter) -> Option<Contact> {
        let fields = &self.records[prism as usize].0;
        let verdict = self.rules.judge(fields, sphere.center.into(), sphere.radius, rule.map(Into::into));
        let touch = verdict.touch(self.has_type(prism, filter.one_way))?;
        self.has_type(prism, filter.mask).then(|| self.describer()(prism, touch))
    }

    /// Makes contacts. It holds the store's slices, which a loop that writes contacts would otherwise reload.
    #[inline(always)]
    pub(crate) fn describer(&self) -> impl Fn(u32, Touch) -> Contact {
        let (records, attributes) = (&self.records[..], &self.attributes[..self.records.len()]);
        move |prism, Touch { depth, feature }| {
            let (normal, attribute) = (records[prism as usize].normal(), attributes[prism as usize]);
            Contact { prism, depth, normal, attribute, feature }
        }
    }
}
