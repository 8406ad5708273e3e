use std::cmp::Reverse;
use std::path::{Path, PathBuf};

use bco_adversaries::Examples;
use bco_core::{Error, Result, check};
use bco_datasets::{Clicks, Dataset, FeatureMap, Kind, Order, Rating, Ratings};

use crate::{Arguments, Component, Data, DataFolder, Key, Registry};

/// The examples are held in memory, at up to 650 bytes each.
const CLICK_LIMIT: u64 = 10_000_000;

#[derive(Clone, Copy)]
enum RatingModel {
    Offsets,
    Matrix,
    Constant,
}

#[derive(Clone, Copy)]
enum ClickModel {
    Hashed,
    Integers,
    Constant,
}

pub(super) fn register(registry: &mut Registry) {
    let mut ratings = Component::new(
        "movielens",
        "Ratings: a MovieLens set, or your own file in one of its layouts.",
    );
    let source = Source::declare(&mut ratings, Kind::Ratings);
    let models = [
        ("offsets", RatingModel::Offsets),
        ("matrix", RatingModel::Matrix),
        ("constant", RatingModel::Constant),
    ];
    let model = ratings.choice(
        "model",
        &models,
        "a global, a user and an item offset; one entry for each pair; or the global offset alone",
    );
    let rows = ratings.optional::<u64>("rows", "all", "the most ratings to play");
    let busiest = ratings.optional::<usize>(
        "busiest",
        "all",
        "keeps only so many users, and as many items: those with the most ratings",
    );
    registry.add_data(ratings, move |folder, arguments| {
        let busiest = arguments.get(&busiest).unwrap_or(check::DIMENSION_LIMIT);
        let busiest = check::dimension("busiest", busiest)?;
        source.load(folder, arguments, None, |parquet, order| {
            rating_examples(
                &Ratings::read(parquet, order, arguments.get(&rows)).map_err(refused)?,
                arguments.get(&model),
                busiest,
            )
        })
    });

    let mut clicks = Component::new(
        "criteo",
        "Click logs: a Criteo set, or your own file in one of its layouts.",
    );
    let source = Source::declare(&mut clicks, Kind::Clicks);
    let models = [
        ("hashed", ClickModel::Hashed),
        ("integers", ClickModel::Integers),
        ("constant", ClickModel::Constant),
    ];
    let model = clicks.choice(
        "model",
        &models,
        "a constant, the integers and the hashed categories; the first two; or the first alone",
    );
    let features =
        clicks.parameter::<usize>("features", 1 << 16, "the number of weights of the hashed model");
    let rows = clicks.parameter::<u64>("rows", 1_000_000, "the most rows to play");
    registry.add_data(clicks, move |folder, arguments| {
        let rows = check::within("rows", arguments.get(&rows), 1, CLICK_LIMIT)?;
        let (map, dimension) = match arguments.get(&model) {
            ClickModel::Hashed => (
                FeatureMap::hashed(arguments.get(&features)).map_err(refused)?,
                arguments.get(&features),
            ),
            ClickModel::Integers => (FeatureMap::integers(), FeatureMap::integers().dimension()),
            ClickModel::Constant => (FeatureMap::integers(), 1),
        };
        source.load(folder, arguments, Some(rows), |parquet, order| {
            Ok((
                click_examples(
                    Clicks::read(parquet, order, Some(rows)).map_err(refused)?,
                    map,
                    dimension,
                )?,
                None,
            ))
        })
    });
}

fn refused(error: impl std::fmt::Display) -> Error {
    Error::refused(error.to_string())
}

type Shape = Option<(usize, usize)>;

/// New ids, in the old order, for the `most` commonest of `ids`, which are below `count`.
fn commonest(ids: impl Iterator<Item = u32>, count: usize, most: usize) -> Vec<Option<u32>> {
    let mut tallies = vec![0_u64; count];
    ids.for_each(|id| tallies[id as usize] += 1);
    let mut kept: Vec<usize> = (0..count).collect();
    kept.sort_by_key(|&id| Reverse(tallies[id]));
    kept.truncate(most);
    kept.sort_unstable();
    let mut new_ids = vec![None; count];
    (0..).zip(kept).for_each(|(new, old)| new_ids[old] = Some(new));
    new_ids
}

fn rating_examples(
    ratings: &Ratings,
    model: RatingModel,
    busiest: usize,
) -> Result<(Examples, Shape)> {
    let user_ids = commonest(ratings.rows().iter().map(|row| row.user), ratings.users(), busiest);
    let item_ids = commonest(ratings.rows().iter().map(|row| row.item), ratings.items(), busiest);
    let rows = ratings.rows().iter().filter_map(|&row| {
        let (user, item) = user_ids[row.user as usize].zip(item_ids[row.item as usize])?;
        Some(Rating { user, item, ..row })
    });
    let (users, items) = (ratings.users().min(busiest), ratings.items().min(busiest));
    let (dimension, shape) = match model {
        RatingModel::Offsets => (1 + users + items, None),
        RatingModel::Matrix => (users.saturating_mul(items), Some((users, items))),
        RatingModel::Constant => (1, None),
    };
    let mut examples = Examples::new(dimension)?;
    for row in rows {
        match model {
            RatingModel::Offsets => examples.push(
                &[(0, 1.0), (1 + row.user, 1.0), (1 + users as u32 + row.item, 1.0)],
                row.rating,
            ),
            RatingModel::Matrix => {
                examples.push_entry(row.user as usize, row.item as usize, items, row.rating)
            }
            RatingModel::Constant => examples.push(&[(0, 1.0)], row.rating),
        }?;
    }
    Ok((examples, shape))
}

/// The examples of `map`, cut to its first `dimension` coordinates.
fn click_examples(clicks: Clicks, map: FeatureMap, dimension: usize) -> Result<Examples> {
    let (mut examples, mut features) = (Examples::new(dimension)?, Vec::new());
    for click in clicks {
        let click = click.map_err(refused)?;
        features.clear();
        features.extend(
            map.features(&click)
                .iter()
                .filter(|entry| entry.0 < dimension)
                .map(|&(index, value)| (index as u32, value)),
        );
        examples.push(&features, click.clicked.into())?;
    }
    Ok(examples)
}

/// The keys that say which rows to read, and in what order.
struct Source {
    kind: Kind,
    dataset: Key<Dataset>,
    file: Key<Option<PathBuf>>,
    order: Key<Order>,
    shuffle_seed: Key<u64>,
}

impl Source {
    fn declare(component: &mut Component, kind: Kind) -> Self {
        let datasets: Vec<_> = Dataset::ALL
            .into_iter()
            .filter(|set| set.kind() == kind)
            .map(|set| (set.name(), set))
            .collect();
        let orders = [
            ("file", Order::File),
            ("time", Order::Time),
            ("shuffled", Order::Shuffled { seed: 0 }),
        ];
        Self {
            kind,
            dataset: component.choice(
                "dataset",
                &datasets,
                "the published set; a synthetic stand-in runs where it is absent",
            ),
            file: component.optional(
                "file",
                "none",
                "a file to read in place of the published set",
            ),
            order: component.choice(
                "order",
                &orders,
                "the order of the rows; MovieLens files after 100K are sorted by user",
            ),
            shuffle_seed: component.parameter("shuffle_seed", 0, "the seed of the shuffled order"),
        }
    }

    /// Converts the source to Parquet, no further than `needed` rows in file order, and reads that.
    fn load(
        &self,
        folder: &DataFolder,
        arguments: &Arguments,
        needed: Option<u64>,
        read: impl FnOnce(&Path, Order) -> Result<(Examples, Shape)>,
    ) -> Result<Data> {
        let (order, needed) = match arguments.get(&self.order) {
            Order::Shuffled { .. } => {
                (Order::Shuffled { seed: arguments.get(&self.shuffle_seed) }, None)
            }
            order => (order, needed),
        };
        let dataset = match arguments.get(&self.dataset) {
            Dataset::CriteoSample if folder.terabyte => Dataset::CriteoTerabyte,
            dataset => dataset,
        };
        let scratch = tempfile::tempdir().map_err(refused)?;
        let parquet = scratch.path().join("rows.parquet");
        let own_file = arguments.get(&self.file);
        let source = match &own_file {
            Some(file) => bco_datasets::convert(self.kind, file, &parquet, needed, |_| ())
                .map(|_| own_file.clone()),
            None => dataset.prepare(&folder.path, &parquet, needed),
        };
        let source = source.map_err(refused)?.map(|file| file.display().to_string());
        // The user knows the source, not its temporary copy.
        let in_source = |error: Error| {
            refused(error.to_string().replace(
                &parquet.display().to_string(),
                source.as_deref().unwrap_or("the stand-in"),
            ))
        };
        let (examples, shape) = read(&parquet, order).map_err(in_source)?;

        let rows = examples.labels().len();
        let origin = match (&source, own_file) {
            (Some(file), Some(_)) => format!("The data is {rows} rows of {file}."),
            (Some(file), None) => format!(
                "The data is {rows} rows of {file}, taken for {dataset} by {}.",
                dataset.credit()
            ),
            (None, _) => format!(
                "{dataset} is not under {}, so a synthetic stand-in replaces it. `{}` gets the real one.",
                folder.path.display(),
                dataset.fetch_command()
            ),
        };
        Ok(Data { examples: examples.into(), shape, origin, synthetic: source.is_none() })
    }
}
