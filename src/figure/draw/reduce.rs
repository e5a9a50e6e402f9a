//! Many points as the few marks that look the same. No outlier is lost.

use crate::figure::color::Rgb;
use crate::figure::{Frame, Layer, Look, Paint, Symbol};

/// Up to so many points are each drawn.
pub const MOST_DOTS: usize = 4096;

/// The lowest and the highest point in a cell.
type Extremes = Option<[[f64; 2]; 2]>;

/// Points in ascending x. Where dots would merge, a bar stands for them; any other stays a dot.
pub fn scatter(
    points: impl ExactSizeIterator<Item = [f64; 2]>,
    frame: &Frame,
    look: &Look,
    (color, symbol): (Rgb, Symbol),
    opacity: f32,
) -> Vec<Layer> {
    let is_few = points.len() <= MOST_DOTS;
    let points = points.filter(|point| frame.y.contains(point[1]));
    if is_few {
        return vec![Layer::Dots(points.collect(), color, symbol)];
    }
    // Columns of whole pixels leave no seams.
    let radius = (look.smallest_dot() * look.density).ceil() / look.density;
    let columns = f64::from(frame.rect.width() / radius).clamp(1.0, 1024.0);
    let rows = f64::from(frame.rect.height() / radius / 2.0)
        .ceil()
        .clamp(1.0, 512.0);
    let width = (frame.x.high - frame.x.low) / columns;
    let mut cells: Vec<Extremes> = vec![None; rows as usize + 1];
    let mut dots = Vec::new();
    let mut bars = Vec::new();
    let mut points = points.peekable();
    while let Some(&[x, _]) = points.peek() {
        let left = frame.x.low + ((x - frame.x.low) / width).floor() * width;
        while let Some(point) = points.next_if(|point| point[0] < left + width || point[0] == x) {
            let [low, high] =
                cells[(frame.y.fraction(point[1]) * rows) as usize].get_or_insert([point; 2]);
            if point[1] < low[1] {
                *low = point;
            } else if point[1] > high[1] {
                *high = point;
            }
        }
        for stretch in cells.split(Option::is_none) {
            let (Some(Some([low, _])), Some(Some([_, high]))) = (stretch.first(), stretch.last())
            else {
                continue;
            };
            if stretch.len() > 2 {
                bars.push([[left, low[1]], [left + width, high[1]]]);
            } else {
                dots.extend([*low].into_iter().chain((high != low).then_some(*high)));
            }
        }
        cells.fill(None);
    }
    vec![
        Layer::Bars(bars, Paint { color, opacity }),
        Layer::Dots(dots, color, symbol),
    ]
}

/// A line through points in ascending x, with the lowest and the highest of each of so many columns.
pub fn line(count: usize, columns: usize, point: impl Fn(usize) -> [f64; 2]) -> Vec<[f64; 2]> {
    if count <= 2 * columns {
        return (0..count).map(point).collect();
    }
    let of_column = |column: usize| {
        let indices = column * count / columns..(column + 1) * count / columns;
        let widen = |[low, high]: [[f64; 2]; 2], next: [f64; 2]| {
            [
                if next[1] < low[1] || low[1].is_nan() {
                    next
                } else {
                    low
                },
                if next[1] >= high[1] || high[1].is_nan() {
                    next
                } else {
                    high
                },
            ]
        };
        let [low, high] = indices
            .clone()
            .map(&point)
            .fold([point(indices.start); 2], widen);
        if low[0] <= high[0] {
            [low, high]
        } else {
            [high, low]
        }
    };
    (0..columns).flat_map(of_column).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::figure::{Axis, Canvas, Size};

    const COUNT: usize = 200_000;
    const OUTLIERS: [[f64; 2]; 2] = [[77_777.0, 9.0], [123_456.0, 0.25]];

    fn point(index: usize) -> [f64; 2] {
        let usual = [index as f64, 3.0 + (index * 7919 % 1000) as f64 / 500.0];
        OUTLIERS
            .into_iter()
            .find(|outlier| outlier[0] == usual[0])
            .unwrap_or(usual)
    }

    #[test]
    fn a_crowd_becomes_few_marks_and_its_outliers_stay_dots() {
        let look = Look::print(Size::Column);
        let frame = Canvas::new(&look).axes(
            &Axis::span("", "", 0.0, COUNT as f64),
            &Axis::span("", "", 0.0, 10.0),
        );
        let layers = scatter(
            (0..COUNT).map(point),
            &frame,
            &look,
            (Rgb::BLACK, Symbol::Circle),
            1.0,
        );
        let [Layer::Bars(bars, _), Layer::Dots(dots, ..)] = &layers[..] else {
            panic!("not reduced")
        };
        assert!(
            bars.len() < 300
                && bars
                    .iter()
                    .all(|[low, high]| low[1] >= 3.0 && high[1] < 5.0)
        );
        assert_eq!(dots[..], OUTLIERS);
    }

    #[test]
    fn a_line_keeps_its_peaks() {
        let reduced = line(COUNT, 100, point);
        assert!(reduced.len() == 200 && reduced.is_sorted_by(|a, b| a[0] <= b[0]));
        assert!(OUTLIERS.iter().all(|outlier| reduced.contains(outlier)));
    }
}
