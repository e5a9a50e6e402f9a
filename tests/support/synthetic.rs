//! Runs of any size, for benchmarks and tests: a random program with random costs.

use std::sync::Arc;

use rankscope::internal::demo::random::Random;
use rankscope::internal::demo::recording::{Recording, Thread};
use rankscope::internal::{
    ContextId, FileId, Function, FunctionId, Kind, Site, Symbols, Tree, TreeBuilder,
};

const CONTEXTS_PER_FUNCTION: usize = 40;
const FUNCTIONS_PER_FILE: usize = 8;
const LINES_PER_FUNCTION: usize = 200;
const DEEPEST: usize = 40;
const PROCESSES_PER_HOST: usize = 16;

#[derive(Clone, Copy, Debug)]
pub struct Shape {
    /// The rows of the top-down tree, the root and the chain included.
    pub contexts: usize,
    pub processes: usize,
    /// In each process.
    pub threads: usize,
    pub metrics: usize,
    /// The share of lines at which a thread has a value of a metric.
    pub density: f64,
    /// The depth of one recursion.
    pub chain: usize,
    /// The same program, with every tenth line half as costly again.
    pub variant: bool,
}

impl Default for Shape {
    fn default() -> Self {
        Self {
            contexts: 200,
            processes: 4,
            threads: 1,
            metrics: 1,
            density: 0.3,
            chain: 0,
            variant: false,
        }
    }
}

impl Shape {
    pub fn recording(self) -> Recording {
        let tree = Arc::new(self.tree());
        let lines: Vec<_> = tree
            .ids()
            .filter(|&context| tree.kind(context) == Kind::Line)
            .collect();
        let thread = |index: usize| Thread {
            host: (index / self.threads / PROCESSES_PER_HOST) as u32 + 1,
            process: (index / self.threads) as u32,
            thread: (index % self.threads) as u32,
        };
        let name = |metric| {
            if metric == 0 {
                "CPUTIME (usec)".to_owned()
            } else {
                format!("counter-{metric}")
            }
        };
        Recording {
            title: "synthetic".into(),
            facts: Vec::new(),
            tree,
            metrics: (0..self.metrics)
                .map(|metric| (name(metric), String::new()))
                .collect(),
            threads: (0..self.processes * self.threads).map(thread).collect(),
            own_costs: Box::new(move |thread, metric, own| {
                let mut random = Random::new((thread * self.metrics + metric) as u64);
                let widest_gap = ((2.0 / self.density) as usize).max(2) - 1;
                let mut index = random.below(widest_gap);
                while let Some(line) = lines.get(index) {
                    let factor = if self.variant && index.is_multiple_of(10) {
                        1500
                    } else {
                        1000
                    };
                    own[line.index()] = (factor * (1 + random.below(20))) as f64;
                    index += 1 + random.below(widest_gap);
                }
            }),
            samples: Vec::new(),
        }
    }

    fn tree(self) -> Tree {
        let symbols = symbols((self.contexts / CONTEXTS_PER_FUNCTION).clamp(4, 20_000));
        let function_count = symbols.functions().len() - 1;
        let mut builder = TreeBuilder::new(None, self.contexts);
        let mut random = Random::new(self.contexts as u64);
        let call = |symbols: &Symbols, function, from: Site| {
            let Function { file, line, .. } = *symbols.function(function);
            Site {
                kind: Kind::Function,
                function,
                file,
                line,
                call_file: from.file,
                call_line: from.line,
            }
        };
        let main = call(&symbols, FunctionId(1), Site::default());
        // Each open context, with the line that its next child is on and the count at which its subtree ends.
        let mut open = vec![(
            builder.push(ContextId::ROOT, main, None),
            main,
            self.contexts,
        )];
        let mut count = 2;
        if self.chain > 0 {
            let recursion = call(&symbols, FunctionId(2), main);
            let mut deepest = open[0].0;
            for _ in 0..self.chain {
                deepest = builder.push(deepest, recursion, None);
                builder.push(
                    deepest,
                    Site {
                        kind: Kind::Line,
                        file: main.file,
                        line: recursion.line,
                        ..Site::default()
                    },
                    None,
                );
            }
            count += 2 * self.chain;
        }
        while count < self.contexts {
            open.retain(|&(.., end)| end > count);
            let depth = open.len();
            let (parent, place, end) = &mut open[depth - 1];
            place.line += 1;
            let room = *end - count;
            let is_leaf = room < 2 || depth >= DEEPEST || random.below(3) > 0;
            let mut site = Site {
                kind: Kind::Line,
                file: place.file,
                line: place.line,
                ..Site::default()
            };
            if !is_leaf && random.below(5) < 2 {
                site.kind = Kind::Loop;
            } else if !is_leaf {
                site = call(
                    &symbols,
                    FunctionId::new(2 + random.below(function_count - 1)),
                    *place,
                );
            }
            let context = builder.push(*parent, site, None);
            if !is_leaf {
                open.push((context, site, count + 2 + random.below(room - 1)));
            }
            count += 1;
        }
        builder.finish(symbols)
    }
}

fn symbols(function_count: usize) -> Symbols {
    let mut symbols = Symbols::default();
    let module = symbols.add_module("/bin/app");
    for index in 0..function_count {
        if index % FUNCTIONS_PER_FILE == 0 {
            symbols.add_file(format!("/src/part_{}.c", index / FUNCTIONS_PER_FILE));
        }
        symbols.add_function(Function {
            name: if index == 0 {
                "main".into()
            } else {
                format!("function_{index}").into()
            },
            file: FileId::new(1 + index / FUNCTIONS_PER_FILE),
            line: (1 + index % FUNCTIONS_PER_FILE * LINES_PER_FUNCTION) as u32,
            module,
            ..Function::default()
        });
    }
    symbols
}
