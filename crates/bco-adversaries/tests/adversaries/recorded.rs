//! Games on a table of numbers.

use std::iter::zip;
use std::sync::Arc;

use bco_adversaries::conformance::{check, check_vectors};
use bco_adversaries::{Adversary, LossTable, Portfolio, Recording};
use bco_core::set::Simplex;
use bco_core::{ConvexSet, Result, Stream};

use crate::points;

fn relatives() -> Arc<Recording> {
    let mut stream = Stream::new(2);
    Recording::new((0..3 * 400).map(|_| (0.2 * stream.gaussian()).exp()).collect(), 3)
        .unwrap()
        .into()
}

#[test]
fn tables_and_portfolios_conform() -> Result<()> {
    check(&LossTable::new(relatives())?, &[0, 1, 2])?;
    check(&LossTable::new(Recording::new(vec![7.0; 800], 2)?.into())?, &[0, 1])?;
    for cost in [0.0, 0.05] {
        check_vectors(&Portfolio::new(relatives(), cost)?, &points(&Simplex::new(3)?))?;
    }
    Ok(())
}

#[test]
fn the_total_loss_is_minus_the_logarithm_of_what_a_ledger_holds() -> Result<()> {
    let (table, mut simplex, mut stream) = (relatives(), Simplex::new(3)?, Stream::new(3));
    let (mut market, mut total) = (Portfolio::new(table.clone(), 0.02)?, 0.0);
    let (mut holdings, mut shares) = ([0.0; 3], simplex.centre());
    for day in 0..100 {
        simplex.draw_point(&mut stream, &mut shares);
        let before: f64 = holdings.iter().sum();
        let sold: f64 =
            zip(holdings, &shares).map(|(held, share)| (held - share * before).max(0.0)).sum();
        let wealth = if day == 0 { 1.0 } else { before - 0.02 * sold };
        holdings =
            std::array::from_fn(|asset| wealth * shares[asset] * table.row(day).unwrap()[asset]);
        total += market.play(&shares);
    }
    assert!((total + holdings.iter().sum::<f64>().ln()).abs() < 1e-10);
    Ok(())
}
