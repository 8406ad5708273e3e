use std::sync::Arc;

use arrow_array::ArrayRef;
use arrow_array::builder::{ArrayBuilder, Float64Builder, ListBuilder, UInt64Builder};
use parquet::errors::ParquetError;

use crate::Result;
use crate::error::InFile;
use crate::outline::{Job, Outline};
use crate::output::{Output, OutputFolder, ParquetFile};

/// The numbers held in memory before they are written.
const BATCH: usize = 1 << 18;

/// Saves every round of one job as Parquet.
pub(super) struct RoundLog<'a> {
    folder: &'a OutputFolder,
    output: Output<'a>,
    /// A failure is kept for the end, since the game loop has no use for it.
    file: Result<ParquetFile, ParquetError>,
    horizon: u64,
    played: u64,
    batch: Batch,
}

#[derive(Default)]
struct Batch {
    repeats: UInt64Builder,
    rounds: UInt64Builder,
    decisions: ListBuilder<Float64Builder>,
    losses: Float64Builder,
}

impl Batch {
    fn take(&mut self) -> [(&'static str, ArrayRef); 4] {
        [
            ("repeat", Arc::new(self.repeats.finish())),
            ("round", Arc::new(self.rounds.finish())),
            ("decision", Arc::new(self.decisions.finish())),
            ("loss", Arc::new(self.losses.finish())),
        ]
    }
}

impl<'a> RoundLog<'a> {
    pub fn new(folder: &'a OutputFolder, outline: &Outline, job: Job) -> Result<Self> {
        let (output, mut batch) = (Output::Rounds(outline.rounds_file(job)), Batch::default());
        let file = ParquetFile::new(folder.draft(&output)?, batch.take());
        Ok(Self { folder, output, file, horizon: job.horizon, played: 0, batch })
    }

    pub fn push(&mut self, decision: &[f64], loss: f64) {
        let Batch { repeats, rounds, decisions, losses } = &mut self.batch;
        repeats.append_value(self.played / self.horizon);
        rounds.append_value(self.played % self.horizon + 1);
        decisions.values().append_slice(decision);
        decisions.append(true);
        losses.append_value(loss);
        self.played += 1;
        if decisions.values().len() >= BATCH {
            self.flush();
        }
    }

    pub fn finish(mut self) -> Result<()> {
        self.flush();
        let draft =
            self.file.and_then(ParquetFile::finish).in_file(&self.folder.path(&self.output))?;
        self.folder.publish(vec![(self.output, draft)])
    }

    fn flush(&mut self) {
        let columns = self.batch.take();
        if let Ok(file) = &mut self.file
            && let Err(error) = file.write(columns)
        {
            self.file = Err(error);
        }
    }
}
