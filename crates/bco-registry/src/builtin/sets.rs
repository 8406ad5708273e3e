use bco_core::set::{AnySet, Ball, BoxSet, DagPaths, L1Ball, Polytope, Simplex, TraceNormBall};
use bco_core::{Arms, Error, Result, Subsets, check};

use crate::{Arguments, Component, Data, Registry, Vectors};

pub(super) fn register(registry: &mut Registry) {
    let mut cube = Component::new("box", "The vectors whose coordinates all lie in one interval.");
    let size = dimension(&mut cube);
    let low = cube.parameter("low", -1.0, "the least value of a coordinate");
    let high = cube.parameter("high", 1.0, "the greatest value of a coordinate");
    registry.add_set(cube, move |data, arguments| {
        convex(BoxSet::cube(size(data, arguments)?, arguments.get(&low), arguments.get(&high)))
    });

    let mut sides = Component::new(
        "intervals",
        "The vectors whose coordinates each lie in an interval of their own.",
    );
    let bounds = sides.required::<Vec<Vec<f64>>>("bounds", "one [low, high] for each coordinate");
    registry.add_set(sides, move |_, arguments| {
        convex(BoxSet::new(pairs("each of the bounds", arguments.get(&bounds))?))
    });

    add_ball(registry, Component::new("ball", "The Euclidean ball around the origin."), Ball::new);
    add_ball(
        registry,
        Component::new("l1-ball", "The vectors whose absolute values sum to at most the radius."),
        L1Ball::new,
    );

    let mut simplex =
        Component::new("simplex", "The probability distributions over the coordinates.");
    let size = dimension(&mut simplex);
    registry.add_set(simplex, move |data, arguments| convex(Simplex::new(size(data, arguments)?)));

    let mut matrices = Component::new(
        "trace-norm-ball",
        "The matrices whose singular values sum to at most the radius.",
    );
    let rows = matrices.optional::<usize>("rows", "the data's users", "the number of rows");
    let columns =
        matrices.optional::<usize>("columns", "the data's items", "the number of columns");
    let radius = matrices.parameter(
        "radius",
        5_000.0,
        "the greatest trace norm; a 943 by 1,682 matrix of 3.5s has about 4,400",
    );
    registry.add_set(matrices, move |data, arguments| {
        let (data_rows, data_columns) = data.and_then(|data| data.shape).unzip();
        let shape =
            arguments.get(&rows).or(data_rows).zip(arguments.get(&columns).or(data_columns));
        let (rows, columns) = shape.ok_or_else(|| {
            Error::refused("give `rows` and `columns`, or [data] whose model is a matrix")
        })?;
        convex(TraceNormBall::new(rows, columns, arguments.get(&radius)))
    });

    let mut polytope =
        Component::new("polytope", "The points x with normal · x ≤ offset for every face.");
    let normals = polytope.required::<Vec<Vec<f64>>>("normals", "each face's outward normal");
    let offsets = polytope.required::<Vec<f64>>("offsets", "each face's offset");
    registry.add_set(polytope, move |_, arguments| {
        let (normals, offsets) = (arguments.get(&normals), arguments.get(&offsets));
        check::length("offsets", &offsets, normals.len())?;
        convex(Polytope::new(&Vec::from_iter(normals.into_iter().zip(offsets))))
    });

    add_paths(registry);

    let mut arms = Component::new("arms", "Finitely many actions, numbered from 0.");
    let count =
        arms.optional("count", "the columns of the adversary's table", "k: the number of arms");
    registry.add_set(arms, move |_, arguments| {
        arguments
            .get(&count)
            .map(Arms)
            .ok_or_else(|| Error::refused("`count` is missing: the number of arms"))
    });

    let mut subsets = Component::new("subsets", "The subsets of a ground set.");
    let elements = subsets.required("elements", "n: the size of the ground set");
    registry.add_set(subsets, move |_, arguments| Ok(Subsets(arguments.get(&elements))));
}

fn add_paths(registry: &mut Registry) {
    let mut paths = Component::new(
        "paths",
        "The paths from the first node of an acyclic graph to the last, as 0 or 1 for each edge.",
    );
    let edges = paths.required::<Vec<Vec<usize>>>(
        "edges",
        "one [from, to] for each edge, with nodes numbered from 0",
    );
    registry.add_set(paths, move |_, arguments| {
        let edges = pairs("each of the edges", arguments.get(&edges))?;
        let last = edges.iter().map(|&(from, to)| from.max(to)).max().unwrap_or(0);
        DagPaths::new(last.saturating_add(1), edges).map(Vectors::Paths)
    });

    let mut grid = Component::new(
        "grid-paths",
        "The paths across a grid that only go right or down, as 0 or 1 for each edge.",
    );
    let rows = grid.required("rows", "the number of rows of nodes");
    let columns = grid.required("columns", "the number of columns of nodes");
    registry.add_set(grid, move |_, arguments| {
        DagPaths::grid(arguments.get(&rows), arguments.get(&columns)).map(Vectors::Paths)
    });
}

fn pairs<T: Copy>(name: &'static str, rows: Vec<Vec<T>>) -> Result<Vec<(T, T)>> {
    rows.iter().map(|row| check::length(name, row, 2).map(|()| (row[0], row[1]))).collect()
}

fn convex(set: Result<impl Into<AnySet>>) -> Result<Vectors> {
    set.map(|set| Vectors::Convex(set.into()))
}

fn dimension(
    component: &mut Component,
) -> impl Fn(Option<&Data>, &Arguments) -> Result<usize> + use<> {
    let key = component.optional::<usize>(
        "dimension",
        "what the data or the adversary implies",
        "d: the number of coordinates",
    );
    move |data, arguments| {
        let dimension = arguments.get(&key).or(data.map(|data| data.examples.dimension()));
        dimension.ok_or_else(|| Error::refused("`dimension` is missing: the number of coordinates"))
    }
}

fn add_ball<S: Into<AnySet> + 'static>(
    registry: &mut Registry,
    mut component: Component,
    new: fn(usize, f64) -> Result<S>,
) {
    let size = dimension(&mut component);
    let radius = component.parameter("radius", 1.0, "the radius");
    registry.add_set(component, move |data, arguments| {
        convex(new(size(data, arguments)?, arguments.get(&radius)))
    });
}
