/// Unlike `f64::clamp` this has no assertion, and is two vector instructions.
#[inline(always)]
pub(super) fn clamp(value: f64, (low, high): (f64, f64)) -> f64 {
    let raised = if value > low { value } else { low };
    if raised < high { raised } else { high }
}
