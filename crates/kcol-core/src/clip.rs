/// The first time from `earliest` to 1 at which a moving point is inside three planes. For each, it is given how far
/// outside the point is at time 0, and how fast that grows.
pub fn first_inside(planes: [[f64; 2]; 3], earliest: f64) -> Option<f64> {
    let [mut enters, mut leaves] = [earliest, 1.0];
    for [outside, rate] in planes {
        if rate < 0.0 {
            enters = enters.max(-outside / rate);
        } else if outside + rate > 0.0 {
            leaves = leaves.min(-outside / rate.abs());
        }
    }
    (enters <= leaves).then_some(enters)
}
