//! What every kind of figure provides, and how it becomes a scene with its tips.

use super::draw::canvas::{Canvas, LINE_HEIGHT, MARGIN, TITLE_HEIGHT};
use super::{Drawing, Look, POINTS_PER_MM, Rect, Scene, Spot, Tip};

/// A figure that takes its own height still fits on a page.
const TALLEST: f32 = 220.0 * POINTS_PER_MM;

/// Numbers that can lay themselves out at any size.
pub trait Figure: Send + Sync {
    /// What it shows, unless the user gives another title.
    fn title(&self) -> String;

    /// Draws into what the title has left of the canvas.
    fn draw(&self, canvas: &mut Canvas<'_>);

    /// What it plots, at full precision and in the file's own units.
    fn data(&self) -> Data<'_>;

    /// The height that `draw` would like, for a figure made of rows.
    fn natural_height(&self, _look: &Look) -> Option<f32> {
        None
    }

    /// The text to show on hover.
    fn describe(&self, _spot: Spot) -> Option<String> {
        None
    }

    /// All that a hover can say of the drawn figure, for whoever has only the scene. One whose `describe` goes by
    /// the axes, and not by items, says here which places are worth describing.
    fn tips(&self, scene: &Scene) -> Vec<Tip> {
        let of_item = |&(area, item): &(Rect, usize)| {
            let spot = Spot {
                item: Some(item),
                ..Spot::default()
            };
            Some(Tip::over(area, self.describe(spot)?))
        };
        scene.items.iter().filter_map(of_item).collect()
    }
}

pub struct Data<'a> {
    pub header: Vec<String>,
    pub rows: Box<dyn Iterator<Item = Vec<Datum>> + 'a>,
}

impl<'a> Data<'a> {
    pub fn new(header: &[&str], rows: impl Iterator<Item = Vec<Datum>> + 'a) -> Self {
        Self {
            header: header.iter().map(|&name| name.to_owned()).collect(),
            rows: Box::new(rows),
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum Datum {
    Text(String),
    /// NaN where unknown.
    Number(f64),
}

impl From<&str> for Datum {
    fn from(text: &str) -> Self {
        Self::Text(text.to_owned())
    }
}

impl From<String> for Datum {
    fn from(text: String) -> Self {
        Self::Text(text)
    }
}

impl From<f64> for Datum {
    fn from(number: f64) -> Self {
        Self::Number(number)
    }
}

impl From<usize> for Datum {
    fn from(count: usize) -> Self {
        Self::Number(count as f64)
    }
}

impl Scene {
    pub fn of(figure: &dyn Figure, look: &Look) -> Self {
        Self::with_subtitle(figure, "", look)
    }

    /// The subtitle goes with the figure's own title, and not with one that the user gives.
    pub fn with_subtitle(figure: &dyn Figure, subtitle: &str, look: &Look) -> Self {
        let subtitle = if look.title.is_none() { subtitle } else { "" };
        let title = look.title.clone().unwrap_or_else(|| figure.title());
        let mut look = look.clone();
        if look.fits_height
            && let Some(natural) = figure.natural_height(&look)
        {
            let height = |text: &str, height: f32| if text.is_empty() { 0.0 } else { height };
            let around =
                2.0 * MARGIN + height(&title, TITLE_HEIGHT) + height(subtitle, LINE_HEIGHT);
            look.height = (natural + around * look.font_size).min(TALLEST).ceil();
        }
        let draw = |look: &Look| {
            let mut canvas = Canvas::new(look);
            canvas.title(&title);
            canvas.note(subtitle);
            figure.draw(&mut canvas);
            (canvas.missing_height, canvas.finish())
        };
        let (missing_height, scene) = draw(&look);
        if !look.fits_height || missing_height == 0.0 || look.height >= TALLEST {
            return scene;
        }
        look.height = (look.height + missing_height).min(TALLEST).ceil();
        draw(&look).1
    }
}

impl Tip {
    /// What the figure says of these values of a frame's axes.
    pub fn describing(figure: &dyn Figure, frame: usize, at: [f64; 2], area: Rect) -> Option<Self> {
        let spot = Spot {
            item: None,
            at: Some(at),
            frame,
        };
        Some(Self::over(area, figure.describe(spot)?))
    }
}

impl Drawing {
    pub fn new(figure: &dyn Figure, scene: Scene) -> Self {
        Self {
            title: figure.title(),
            tips: figure.tips(&scene),
            scene,
        }
    }
}
