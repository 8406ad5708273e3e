//! Text to Parquet, and Parquet to rows, on synthetic files. The size is the number of rows.

use std::fs::File;
use std::io::{BufWriter, Write};
use std::path::PathBuf;

use anyhow::Result;
use bco_core::Stream;
use bco_datasets::{Clicks, FeatureMap, Kind, NumberTable, Order, Ratings, convert};
use tempfile::TempDir;

use crate::harness::Topic;

const ROWS: [usize; 2] = [1_000, 200_000];

pub fn conversion(topic: &mut Topic<'_>) {
    for (name, kind) in [("ratings", Kind::Ratings), ("clicks", Kind::Clicks)] {
        for rows in ROWS {
            topic.call(name, rows, rows, || {
                let files = Files::new(kind, rows)?;
                Ok(move || files.convert().expect("the text is valid"))
            });
        }
    }
}

pub fn streaming(topic: &mut Topic<'_>) {
    for rows in ROWS {
        for (name, path) in
            [("table-text", Files::text as fn(&Files) -> _), ("table-parquet", Files::parquet)]
        {
            topic.call(name, rows, rows, || {
                let files = Files::new(Kind::Ratings, rows)?;
                Ok(move || NumberTable::read(path(&files), None).expect("the file reads"))
            });
        }
        for (name, order) in [("in-order", Order::File), ("shuffled", Order::Shuffled { seed: 1 })]
        {
            topic.call(&format!("ratings-{name}"), rows, rows, || {
                let files = Files::new(Kind::Ratings, rows)?;
                Ok(move || Ratings::read(files.parquet(), order, None).expect("the file reads"))
            });
            topic.call(&format!("clicks-{name}"), rows, rows, || {
                let (files, map) = (Files::new(Kind::Clicks, rows)?, FeatureMap::hashed(1 << 18)?);
                Ok(move || {
                    for click in Clicks::read(files.parquet(), order, None).expect("the file opens")
                    {
                        std::hint::black_box(map.features(&click.expect("the row reads")));
                    }
                })
            });
        }
    }
}

/// A text file and its Parquet, which last as long as this does.
struct Files(Kind, TempDir);

impl Files {
    fn new(kind: Kind, rows: usize) -> Result<Self> {
        let (files, mut stream) = (Self(kind, tempfile::tempdir()?), Stream::new(1));
        let mut text = BufWriter::new(File::create(files.text())?);
        for _ in 0..rows {
            writeln!(text, "{}", fields(kind, &mut stream).join("\t"))?;
        }
        text.flush()?;
        files.convert()?;
        Ok(files)
    }

    fn text(&self) -> PathBuf {
        self.1.path().join("rows.txt")
    }

    fn parquet(&self) -> PathBuf {
        self.1.path().join("rows.parquet")
    }

    fn convert(&self) -> Result<()> {
        convert(self.0, self.text(), self.parquet(), None, |_| ())?;
        Ok(())
    }
}

fn fields(kind: Kind, stream: &mut Stream) -> Vec<String> {
    if kind == Kind::Ratings {
        return [943, 1_682, 5, 1 << 30].map(|most| (1 + stream.index(most)).to_string()).into();
    }
    // A label, 13 counts and 26 hashes, of which later columns have more kinds and a tenth are missing.
    let field = |column: u32| match column {
        0 => stream.index(2).to_string(),
        _ if stream.index(10) == 0 => String::new(),
        1..=13 => stream.index(1 << column).to_string(),
        _ => format!("{:08x}", (stream.index(1 << (column - 13)) as u32).wrapping_mul(0x9e37_79b9)),
    };
    (0..40).map(field).collect()
}
