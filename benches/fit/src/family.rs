//! The families of systems.

use bco_core::Stream;

use crate::draw::Draw;
use crate::knobs::Knob;
use crate::landscape::Shape::{self, *};
use crate::response::Response::{self, *};
use crate::system::{Background, Crash, Noise, System, Trouble};

/// A distribution of systems.
pub struct Family {
    /// A short name.
    pub name: &'static str,
    /// Whether its runs have thousands of rounds, rather than up to 300.
    pub is_long: bool,
    draw: fn(&mut Stream) -> System,
}

impl Family {
    /// The system of `seed`.
    pub fn system(&self, seed: u64) -> System {
        (self.draw)(&mut Stream::new(seed))
    }
}

const fn short(name: &'static str, draw: fn(&mut Stream) -> System) -> Family {
    Family { name, is_long: false, draw }
}

const fn long(name: &'static str, draw: fn(&mut Stream) -> System) -> Family {
    Family { name, is_long: true, draw }
}

/// Every family.
pub const FAMILIES: &[Family] = &[
    short("bowl", |stream| plain(Power(2.0), stream)),
    short("power", |stream| plain(Power(stream.pick(&[0.7, 1.0, 3.0, 4.0])), stream)),
    short("kinked", |stream| plain(Kinked, stream)),
    short("walls", |stream| plain(Walls, stream)),
    short("bottleneck", |stream| plain(Bottleneck, stream)),
    short("product", |stream| plain(Product, stream)),
    short("bent", |stream| plain(Bent, stream)),
    short("well", |stream| few_knobs(Well, stream)),
    short("mesa", |stream| few_knobs(Mesa, stream)),
    short("capped", |stream| {
        let mut system = few_knobs(stream.pick(&[Mesa, Mesa, Well]), stream);
        system.noise = Noise::Capped(stream.scale(0.05, 0.6));
        system
    }),
    short("terraced", |stream| plain(Terraced, stream)),
    short("rugged", |stream| plain(Rugged, stream)),
    short("ledge", |stream| few_knobs(Ledge, stream)),
    short("coarse", |stream| coarse(any_shape(stream), stream)),
    short("coarse-product", |stream| coarse(stream.pick(&[Product, Rugged]), stream)),
    short("configuration", |stream| coarse(Multiplied, stream)),
    short("mixed", |stream| {
        let kinds =
            [Knob::Continuous, Knob::Continuous, Knob::Levels(2), Knob::Levels(3), Knob::Levels(8)];
        let knobs = (0..3 + stream.index(6)).map(|_| stream.pick(&kinds)).collect();
        System::draw(knobs, Multiplied, rounds(stream), stream)
    }),
    short("many-knobs", |stream| {
        System::draw(
            vec![Knob::Continuous; 8 + stream.index(13)],
            any_shape(stream),
            stream.pick(&[150, 200, 300]),
            stream,
        )
    }),
    short("lagging", |stream| {
        let rho = stream.between(0.3, 0.85);
        responding(
            stream.pick(&[Lagging(rho), Lagging(rho), Smoothed(rho)]),
            few_knobs(any_shape(stream), stream),
        )
    }),
    short("misleading", |stream| {
        responding(misleading(0.75, stream), few_knobs(any_shape(stream), stream))
    }),
    short("queue", |stream| {
        responding(Backlog(stream.between(0.1, 0.5)), few_knobs(Congested, stream))
    }),
    short("overload", |stream| {
        let mut system = simple(stream);
        // Capacity costs at once, and a shortfall only as the queue grows.
        (system.trouble, system.response) =
            (Trouble::Overload(stream.scale(1.0, 8.0)), Lagging(stream.between(0.0, 0.4)));
        system
    }),
    short("sluggish", |stream| {
        let rho = 1.0 - stream.scale(0.04, 0.2);
        responding(stream.pick(&[Lagging(rho), Smoothed(rho)]), simple(stream))
    }),
    short("near-best", |stream| {
        let mut system = plain(Power(2.0), stream);
        let share = stream.scale(0.02, 0.3);
        system.start = system
            .target
            .iter()
            .zip(&system.start)
            .map(|(target, start)| target + share * (start - target))
            .collect();
        system.noise = Noise::Gaussian(stream.scale(0.02, 0.3));
        system.least_yardstick = 0.1;
        system
    }),
    short("cycle", |stream| {
        let (period, size) =
            (stream.pick(&[7.0, 7.0, 12.0, 24.0, 24.0, 31.3, 96.0]), stream.scale(0.5, 10.0));
        let mut system = simple(stream);
        system.background = Background::Cycle { period, size, is_square: stream.chance(0.4) };
        system
    }),
    short("drift", |stream| {
        let trend = stream.sign() * stream.scale(0.003, 0.05);
        let shift = Background::Shift(
            20 + stream.index(60) as u64,
            stream.sign() * stream.scale(1.0, 100.0),
        );
        let (walk, mut system) = (stream.scale(0.02, 0.2), simple(stream));
        let still = Background::Still;
        (system.background, system.trend, system.walk) =
            stream.pick(&[(still, trend, 0.0), (still, 0.0, walk), (shift, 0.0, 0.0)]);
        system
    }),
    short("inert", |stream| {
        let (period, size) = (stream.pick(&[5.0, 7.0, 12.0, 24.0]), stream.scale(0.3, 4.0));
        let cycle = Background::Cycle { period, size, is_square: stream.chance(0.5) };
        let mut system = simple(stream);
        (system.is_inert, system.least_yardstick) = (true, 1.0);
        system.background = stream.pick(&[Background::Still, cycle, cycle]);
        system.trend = stream.pick(&[0.0, 1.0, -1.0]) * stream.scale(0.003, 0.1);
        system
    }),
    short("warm-up", |stream| {
        let mut system = simple(stream);
        system.background = Background::WarmUp(
            stream.scale(1.0, 100.0) * stream.pick(&[1.0, 1.0, -1.0]),
            stream.scale(2.0, 15.0),
        );
        system
    }),
    short("inert-warm-up", |stream| {
        let mut system = simple(stream);
        (system.is_inert, system.least_yardstick) = (true, 1.0);
        system.background = Background::WarmUp(stream.scale(0.3, 30.0), stream.scale(0.3, 10.0));
        system
    }),
    short("crash", |stream| {
        let (margin, cost) = (stream.scale(0.03, 0.3), stream.scale(3.0, 1e6));
        let mut system = simple(stream);
        system.trouble =
            Trouble::Crash(margin, stream.pick(&[Crash::Fails, Crash::Skips, Crash::Costs(cost)]));
        system
    }),
    short("coarse-crash", |stream| {
        let mut system = coarse(stream.pick(&[Power(2.0), Multiplied]), stream);
        let crash = stream.pick(&[Crash::Fails, Crash::Skips, Crash::Costs(1e4)]);
        system.trouble = Trouble::Crash(0.05, crash);
        system
    }),
    short("glitch", |stream| {
        let (chance, size) =
            (stream.scale(0.02, 0.2), stream.scale(10.0, 1e8) * stream.pick(&[1.0, 1.0, -1.0]));
        let mut system = simple(stream);
        system.trouble = stream.pick(&[
            Trouble::Glitch(chance, size),
            Trouble::Glitch(chance, size),
            Trouble::Gap(chance),
        ]);
        system
    }),
    short("limit", |stream| {
        let mut system = simple(stream);
        system.trouble = Trouble::Limit;
        system
    }),
    short("choice", |stream| {
        let (mut system, options, most) =
            (simple(stream), 2 + stream.index(9), stream.scale(0.5, 4.0));
        system.option_costs = (0..options).map(|_| stream.between(0.0, most)).collect();
        system.option_costs[stream.index(options)] = 0.0;
        system.knobs.push(Knob::Options(options));
        system.start.push(0.0);
        system
    }),
    short("load", |stream| {
        let mut system = simple(stream);
        system.load = Some(stream.scale(0.5, 100.0));
        system
    }),
    short("late", |stream| {
        let mut system = simple(stream);
        system.delay = 1 + stream.index(8);
        system
    }),
    short("imported", |stream| {
        let mut system = simple(stream);
        (system.imported, system.rounds) = (stream.scale(20.0, 1000.0) as usize, 40);
        system.replica_spread = stream.pick(&[0.0, 0.5]);
        system
    }),
    short("replicas", |stream| {
        let mut system = responding(Lagging(stream.between(0.0, 0.5)), simple(stream));
        (system.replicas, system.background) =
            (2 + stream.index(7), Background::Shocks(stream.scale(0.1, 2.0)));
        (system.rounds, system.replica_spread) = (system.rounds / 4, stream.pick(&[0.0, 0.5]));
        system
    }),
    long("long", long_run),
    long("long-lagging", |stream| {
        let rho = stream.between(0.3, 0.93);
        responding(stream.pick(&[Lagging(rho), Smoothed(rho)]), long_run(stream))
    }),
    long("long-misleading", |stream| responding(misleading(0.9, stream), long_run(stream))),
    long("long-season", |stream| {
        let mut system = responding(Lagging(stream.between(0.0, 0.6)), long_run(stream));
        let cycle = Background::Cycle {
            period: stream.scale(10.0, 600.0),
            size: stream.scale(1.0, 8.0),
            is_square: false,
        };
        let walk = stream.scale(0.005, 0.06);
        (system.background, system.walk) =
            stream.pick(&[(cycle, 0.0), (Background::Still, walk), (cycle, walk), (cycle, walk)]);
        system.noise = Noise::Gaussian(stream.scale(0.02, 0.3));
        system
    }),
    long("long-exact", |stream| {
        let rho = stream.between(0.1, 0.8);
        let response = stream.pick(&[Immediate, Lagging(rho), Accumulated(rho), Accumulated(rho)]);
        let mut system = responding(response, long_run(stream));
        system.noise = Noise::Gaussian(0.0);
        system
    }),
    long("long-moving", |stream| {
        let mut system = responding(Lagging(stream.between(0.0, 0.6)), long_run(stream));
        let wander = Background::Wander(stream.scale(0.002, 0.012));
        let orbit = Background::Orbit(stream.between(0.2, 0.6), stream.scale(1500.0, 15000.0));
        system.background = stream.pick(&[wander, orbit]);
        system.noise = Noise::Gaussian(stream.scale(0.01, 0.3));
        system
    }),
    long("long-jump", |stream| {
        let mut system = responding(Lagging(stream.between(0.0, 0.6)), long_run(stream));
        system.background = Background::Jump(system.rounds / 3);
        system
    }),
    long("long-binary", |stream| {
        let (mut system, first) = (rare(3, stream), stream.scale(0.1, 0.6));
        system.noise = Noise::Binary(first * stream.between(0.1, 0.5), first);
        system
    }),
    long("long-outliers", |stream| {
        let mut system = long_run(stream);
        system.trouble = Trouble::Glitch(stream.scale(0.005, 0.05), stream.scale(5.0, 500.0));
        system
    }),
    long("long-spikes", |stream| {
        let mut system = rare(2, stream);
        system.noise = Noise::Gaussian(stream.scale(0.01, 0.1));
        system.trouble = Trouble::Spikes(stream.scale(15.0, 60.0) * stream.pick(&[1.0, 1.0, -1.0]));
        system
    }),
];

fn rounds(stream: &mut Stream) -> u64 {
    stream.pick(&[60, 100, 100, 150, 200, 200, 200, 300])
}

fn any_shape(stream: &mut Stream) -> Shape {
    stream.pick(&[
        Power(2.0),
        Power(2.0),
        Power(1.0),
        Kinked,
        Walls,
        Bottleneck,
        Product,
        Bent,
        Rugged,
    ])
}

fn plain(shape: Shape, stream: &mut Stream) -> System {
    System::draw(
        vec![Knob::Continuous; stream.pick(&[1, 2, 2, 3, 3, 4, 5, 6, 8, 10])],
        shape,
        rounds(stream),
        stream,
    )
}

fn few_knobs(shape: Shape, stream: &mut Stream) -> System {
    System::draw(
        vec![Knob::Continuous; stream.pick(&[2, 2, 3, 3, 4, 5])],
        shape,
        rounds(stream),
        stream,
    )
}

fn coarse(shape: Shape, stream: &mut Stream) -> System {
    let knobs = (0..2 + stream.index(6))
        .map(|_| Knob::Levels(stream.pick(&[2, 3, 4, 5, 6, 10, 20])))
        .collect();
    System::draw(knobs, shape, rounds(stream).min(150), stream)
}

/// An easy system, to which a family adds one difficulty.
fn simple(stream: &mut Stream) -> System {
    let knobs = vec![Knob::Continuous; 1 + stream.index(4)];
    let mut system = System::draw(
        knobs,
        stream.pick(&[Power(2.0), Power(2.0), Power(1.0), Walls]),
        rounds(stream).max(100),
        stream,
    );
    system.noise = Noise::Gaussian(stream.scale(0.02, 0.3));
    system
}

fn long_run(stream: &mut Stream) -> System {
    let knobs = vec![Knob::Continuous; stream.pick(&[1, 2, 2, 3, 3, 4, 5, 8, 12])];
    let shape = stream.pick(&[
        Power(2.0),
        Power(2.0),
        Power(2.0),
        Power(1.0),
        Power(1.0),
        Kinked,
        Walls,
        Well,
    ]);
    let mut system = System::draw(knobs, shape, stream.pick(&[1000, 3000, 6000]), stream);
    system.is_declared |= stream.chance(0.6);
    system
}

/// A system for losses that are mostly chance.
fn rare(most_knobs: usize, stream: &mut Stream) -> System {
    let knobs = vec![Knob::Continuous; 1 + stream.index(most_knobs)];
    loop {
        let system = System::draw(knobs.clone(), Power(stream.pick(&[1.0, 2.0])), 3000, stream);
        // The chance must not reach its ceiling right beside the start.
        if bco_core::vector::squared_distance(&system.start, &system.target) > 0.3 {
            return system;
        }
    }
}

fn misleading(longest: f64, stream: &mut Stream) -> Response {
    let (rho, price) = (stream.between(0.3, longest), stream.scale(0.3, 4.0));
    let delay = 1 + (8.0 * (rho - 0.3)) as usize;
    stream.pick(&[Reversing(rho), Investing(rho), Delayed(delay), Charged(price)])
}

fn responding(response: Response, mut system: System) -> System {
    system.response = response;
    system
}
