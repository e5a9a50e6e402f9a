//! The call tree, and the two orders in which its rows are stored.

use rustc_hash::FxHashMap;

use super::anchor::{Anchor, Region};
use super::archive::COPY_AGAIN;
use crate::error::{Error, Result};
use crate::formats::common::score_p::{Places, naming, stand_in};
use crate::model::{
    Category, ContextId, Function, FunctionId, Kind, Scope, Site, StandIn, StoredId, Symbols, Tree, TreeBuilder,
};

/// Call path `n` of the document becomes context `n + 1`, below our own root.
pub fn build_tree(anchor: &Anchor) -> Result<Tree> {
    let regions: FxHashMap<u32, &Region> = anchor.regions.iter().map(|region| (region.id, region)).collect();
    let mut names = Names::default();
    let mut sites = FxHashMap::default();
    let mut builder = TreeBuilder::new(None, anchor.call_paths.len() + 1);
    for path in &anchor.call_paths {
        let region = regions.get(&path.region).ok_or_else(|| {
            let cause = format!("anchor.xml: call path {} calls region {}, which is not defined", path.id, path.region);
            Error::new(cause).advise(COPY_AGAIN)
        })?;
        let callee = *sites.entry(region.id).or_insert_with(|| names.site(region, path.parent.is_none()));
        let call_file = names.places.file(&mut names.symbols, &path.call_file, path.call_line);
        let site = Site { call_file, call_line: path.call_line, ..callee };
        let parent = path.parent.map_or(ContextId::ROOT, |parent| ContextId::new(parent + 1));
        let context = builder.push(parent, site, Some(StoredId(path.id)));
        if !path.parameters.is_empty() {
            builder.set_detail(context, path.parameters.join(", "));
        }
    }
    Ok(builder.finish(names.symbols))
}

#[derive(Default)]
struct Names<'a> {
    symbols: Symbols,
    places: Places<'a>,
    /// Regions of one name are one function: Score-P defines a region per overload and per parameter value.
    functions: FxHashMap<&'a str, FunctionId>,
}

impl<'a> Names<'a> {
    fn site(&mut self, region: &'a Region, is_root: bool) -> Site {
        let (file, module) = self.places.of_region(&mut self.symbols, &region.file, region.line);
        let function = *self.functions.entry(&region.name).or_insert_with(|| {
            self.symbols.add_function(Function {
                name: region.name.as_str().into(),
                file,
                line: region.line,
                module,
                category: category(region),
                stand_in: if is_root && is_program(region) { Some(StandIn::Program) } else { stand_in(&region.name) },
                naming: naming(&region.name),
            })
        });
        Site { kind: Kind::Function, function, file, line: region.line, ..Site::default() }
    }
}

fn is_program(region: &Region) -> bool {
    const OTHER_ROOTS: [&str; 5] = ["KERNELS", "THREADS", "TASKS", "PER PROCESS METRICS", "TRACE BUFFER FLUSH"];
    (&*region.paradigm, &*region.role) == ("measurement", "artificial") && !OTHER_ROOTS.contains(&&*region.name)
}

/// The body of a parallel region or loop is the program's own work, so only OpenMP's synchronisation is OpenMP's.
fn category(region: &Region) -> Category {
    const OPENMP_ROLES: [&str; 9] = [
        "barrier",
        "implicit barrier",
        "critical",
        "atomic",
        "flush",
        "ordered",
        "wrapper",
        "task create",
        "task wait",
    ];
    const OPENMP_NAMES: [&str; 7] = [
        "!$omp barrier",
        "!$omp implicit barrier",
        "!$omp ibarrier",
        "!$omp critical @",
        "!$omp atomic",
        "!$omp flush",
        "omp_",
    ];
    let name = &region.name;
    match &*region.paradigm {
        "mpi" => Category::Mpi,
        "openmp" | "omp" if OPENMP_ROLES.contains(&&*region.role) => Category::OpenMp,
        "cuda" | "hip" | "opencl" | "openacc" | "openmp_target" | "openmp target" => Category::Gpu,
        // Old and converted reports name no paradigm.
        "" | "unknown" if name.starts_with("MPI_") => Category::Mpi,
        "" | "unknown" if OPENMP_NAMES.iter().any(|start| name.starts_with(start)) => Category::OpenMp,
        _ => Category::Other,
    }
}

/// How the rows of the metrics that are stored in one scope are numbered.
pub struct RowOrder {
    pub scope: Scope,
    contexts: Vec<ContextId>,
    /// By context, without the root.
    rows: Vec<u32>,
}

impl RowOrder {
    /// Exclusive rows are in pre-order. Inclusive ones number each of the file's roots, and then the
    /// children of each of its contexts, taking those in pre-order: `A(B(D(F)), C(E))` is `A B C D F E`.
    pub fn new(tree: &Tree, scope: Scope) -> Self {
        let contexts: Vec<ContextId> = match scope {
            Scope::Exclusive => tree.ids().skip(1).collect(),
            Scope::Inclusive => {
                let below = |root| tree.subtree(root).flat_map(|context| tree.children(ContextId::new(context)));
                tree.children(ContextId::ROOT).flat_map(|root| std::iter::once(root).chain(below(root))).collect()
            }
        };
        let mut rows = vec![0; contexts.len()];
        contexts.iter().zip(0..).for_each(|(context, row)| rows[context.index() - 1] = row);
        Self { scope, contexts, rows }
    }

    pub fn context_of(&self, row: usize) -> ContextId {
        self.contexts[row]
    }

    /// Our own root has no row.
    pub fn row_of(&self, context: ContextId) -> Option<usize> {
        Some(self.rows[context.index().checked_sub(1)?] as usize)
    }
}
