//! A figure in other formats than SVG.

use std::error::Error;
use std::sync::{Arc, LazyLock};

use krilla::geom::Size;
use krilla::page::PageSettings;
use krilla_svg::{SurfaceExt, SvgSettings};
use resvg::tiny_skia::{Pixmap, Transform};
use resvg::usvg::{self, Tree, fontdb};

use crate::{Figure, font};

type Result<T> = std::result::Result<T, Box<dyn Error + Send + Sync>>;

/// The PNG has this many pixels to a point, unless its longer side would pass the limit.
const PIXELS_PER_POINT: f32 = 2.5;
const PIXEL_LIMIT: f32 = 4000.0;

static FONTS: LazyLock<Arc<fontdb::Database>> = LazyLock::new(|| {
    let mut fonts = fontdb::Database::new();
    fonts.load_font_source(fontdb::Source::Binary(Arc::new(font::bytes())));
    fonts.into()
});

impl Figure {
    /// The figure as PNG.
    pub fn png(&self) -> Result<Vec<u8>> {
        let tree = self.tree()?;
        let scale =
            PIXELS_PER_POINT.min(PIXEL_LIMIT / tree.size().width().max(tree.size().height()));
        let [width, height] = [tree.size().width(), tree.size().height()]
            .map(|points| (points * scale).round() as u32);
        let mut pixels = Pixmap::new(width, height).ok_or("the figure has no size")?;
        resvg::render(&tree, Transform::from_scale(scale, scale), &mut pixels.as_mut());
        Ok(pixels.encode_png()?)
    }

    /// The figure as a PDF page of its size, with its font embedded and its text kept as text.
    pub fn pdf(&self) -> Result<Vec<u8>> {
        let tree = self.tree()?;
        let size = Size::from_wh(tree.size().width(), tree.size().height())
            .ok_or("the figure has no size")?;
        let mut document = krilla::Document::new();
        let mut page = document.start_page_with(PageSettings::new(size));
        page.surface()
            .draw_svg(&tree, size, SvgSettings::default())
            .ok_or("the figure cannot be drawn")?;
        page.finish();
        Ok(document.finish().map_err(|cause| format!("the PDF cannot be written: {cause:?}"))?)
    }

    fn tree(&self) -> Result<Tree> {
        let options =
            usvg::Options { fontdb: FONTS.clone(), dpi: 72.0, ..usvg::Options::default() };
        Ok(Tree::from_str(self.svg(), &options)?)
    }
}
