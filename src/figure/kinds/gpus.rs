//! How the time of each GPU divides into computing, collectives, copies and idling, as stacked bars.

use crate::analysis::gpu::Usage;
use crate::figure::color::{self, Rgb};
use crate::figure::{Axis, Canvas, Data, Figure, Key, Layer, Look};
use crate::model::Category;

pub struct GpuBars {
    /// Each bar is of the mean GPU of a run, and not of one GPU.
    pub is_comparison: bool,
    pub bars: Vec<(String, Usage)>,
}

/// The parts of the span, which add up to it, with their seconds. Idle time has no colour of its own.
pub fn parts(usage: &Usage) -> [(&'static str, f64, Option<Rgb>); 4] {
    let of = |category| Some(color::category(category));
    [
        ("Computing", usage.compute, of(Category::Gpu)),
        (
            "Only collectives",
            usage.exposed_communication,
            of(Category::Mpi),
        ),
        ("Only copies", usage.exposed_memory, of(Category::Io)),
        ("Idle", usage.idle, None),
    ]
}

impl Figure for GpuBars {
    fn title(&self) -> String {
        if self.is_comparison {
            "The time of a mean GPU".to_owned()
        } else {
            "The time of each GPU".to_owned()
        }
    }

    fn draw(&self, canvas: &mut Canvas<'_>) {
        let idle = canvas.look.ink.neutral();
        let mut layers = Vec::new();
        let mut legend = Vec::new();
        let mut reached = vec![0.0; self.bars.len()];
        for (part, (title, _, color)) in parts(&Usage::default()).into_iter().enumerate() {
            let mut bars = Vec::new();
            for (row, (_, usage)) in self.bars.iter().enumerate() {
                let seconds = parts(usage)[part].1;
                let y = row as f64;
                if seconds > 0.0 {
                    bars.push([[reached[row], y - 0.36], [reached[row] + seconds, y + 0.36]]);
                    reached[row] += seconds;
                }
            }
            if !bars.is_empty() {
                let color = color.unwrap_or(idle);
                legend.push((Key::fill(color), title.to_owned()));
                layers.push(Layer::Bars(bars, color.into()));
            }
        }
        canvas.legend(&legend);
        let x = Axis::values("From the first operation to the last", "s", reached, false);
        let names: Vec<String> = self.bars.iter().map(|(name, _)| name.clone()).collect();
        let heading = if self.is_comparison { "" } else { "Process" };
        let y = Axis::items(heading, names.len(), move |row| names[row].clone());
        let frame = canvas.axes(&x, &y.reversed());
        for layer in &layers {
            canvas.layer(&frame, layer);
        }
    }

    fn natural_height(&self, look: &Look) -> Option<f32> {
        let bars = (1.7 * self.bars.len() as f32).clamp(4.0, 40.0);
        Some((bars + 6.5) * look.font_size)
    }

    fn data(&self) -> Data<'_> {
        let header = [
            if self.is_comparison { "run" } else { "process" },
            "computing (s)",
            "only collectives (s)",
            "only copies (s)",
            "idle (s)",
        ];
        let rows = self.bars.iter().map(|(name, usage)| {
            let seconds = parts(usage).map(|(_, seconds, _)| seconds.into());
            [name.as_str().into()].into_iter().chain(seconds).collect()
        });
        Data::new(&header, rows)
    }
}
