use bco_core::{Learner, LossRange, Recipe, Stream};
use bco_learners::TsallisSwitchRecipe;

use crate::{assert_close, mean_loss};

#[test]
fn each_block_has_its_length_and_meets_the_optimality_condition() {
    for price in [0.0, 0.4, 3.0] {
        let mut learner = TsallisSwitchRecipe::new(3, LossRange::UNIT, price).build(1, 1).unwrap();
        let (mut estimates, mut stream, mut previous) =
            ([0.0; 3], Stream::new(2), *learner.decide(&()));
        for block in (1..300).map(f64::from) {
            let scale = 1.5 * price * (block / 3.0).sqrt();
            let (rate, chances) =
                (2.0 / (scale + 1.0) * (2.0 / block).sqrt(), learner.chances().to_vec());
            let multipliers =
                [0, 1, 2].map(|arm| 2.0 / chances[arm].sqrt() - rate * estimates[arm]);
            assert_close(&multipliers, &[multipliers[0]; 3], 1e-7);

            let arm = *learner.decide(&());
            assert_eq!(learner.hold(), (scale.ceil() as u64).max(1));
            for _ in 0..learner.hold() {
                assert_eq!(*learner.decide(&()), arm);
                let loss = stream.uniform() * mean_loss(arm, 1, 3);
                learner.observe(loss + if arm == previous { 0.0 } else { price }).unwrap();
                (estimates[arm], previous) = (estimates[arm] + loss / chances[arm], arm);
            }
        }
    }
}
