//! The pages that the Arrow reader decodes, with a check that the `parquet` crate leaves out.

use std::fs::File;
use std::sync::Arc;

use parquet::arrow::arrow_reader::RowGroups;
use parquet::column::page::{Page, PageIterator, PageMetadata, PageReader};
use parquet::errors::{ParquetError, Result};
use parquet::file::metadata::{ParquetMetaData, RowGroupMetaData};
use parquet::file::serialized_reader::SerializedPageReader;

/// The row groups of a file, as [`CheckedPages`].
#[derive(Clone)]
pub(super) struct CheckedGroups {
    pub file: Arc<File>,
    pub metadata: Arc<ParquetMetaData>,
}

impl CheckedGroups {
    fn pages(&self, group: usize, column: usize) -> Result<Box<dyn PageReader>> {
        let group = self.metadata.row_group(group);
        let (chunk, rows) = (group.column(column), group.num_rows().try_into()?);
        Ok(Box::new(CheckedPages(SerializedPageReader::new(self.file.clone(), chunk, rows, None)?)))
    }
}

impl RowGroups for CheckedGroups {
    fn num_rows(&self) -> usize {
        self.metadata.file_metadata().num_rows() as usize
    }

    fn column_chunks(&self, column: usize) -> Result<Box<dyn PageIterator>> {
        let groups = self.clone();
        let chunks = (0..self.metadata.num_row_groups()).map(move |at| groups.pages(at, column));
        Ok(Box::new(Chunks(chunks)))
    }

    fn row_groups(&self) -> Box<dyn Iterator<Item = &RowGroupMetaData> + '_> {
        Box::new(self.metadata.row_groups().iter())
    }

    fn metadata(&self) -> &ParquetMetaData {
        &self.metadata
    }
}

struct Chunks<I>(I);

impl<I: Iterator> Iterator for Chunks<I> {
    type Item = I::Item;

    fn next(&mut self) -> Option<I::Item> {
        self.0.next()
    }
}

impl<I: Iterator<Item = Result<Box<dyn PageReader>>> + Send> PageIterator for Chunks<I> {}

/// Refuses a dictionary that claims more values than it has bytes, since room for them all is
/// allocated up front.
struct CheckedPages(SerializedPageReader<File>);

impl PageReader for CheckedPages {
    fn get_next_page(&mut self) -> Result<Option<Page>> {
        match self.0.get_next_page()? {
            Some(Page::DictionaryPage { buf, num_values, .. })
                if num_values as usize > buf.len() =>
            {
                Err(ParquetError::General("a dictionary is shorter than it claims".to_owned()))
            }
            page => Ok(page),
        }
    }

    fn peek_next_page(&mut self) -> Result<Option<PageMetadata>> {
        self.0.peek_next_page()
    }

    fn skip_next_page(&mut self) -> Result<()> {
        self.0.skip_next_page()
    }
}

impl Iterator for CheckedPages {
    type Item = Result<Page>;

    fn next(&mut self) -> Option<Self::Item> {
        self.get_next_page().transpose()
    }
}
