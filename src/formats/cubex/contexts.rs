//! The call tree, and the two orders in which its rows are stored.

use rustc_hash::FxHashMap;

use super::anchor::Anchor;
use super::archive::COPY_AGAIN;
use super::regions::{describe, is_device_code, is_program};
use crate::error::{Error, Result};
use crate::formats::common::region::Processor;
use crate::formats::common::score_p::Functions;
use crate::model::{ContextId, Kind, Scope, Site, StoredId, Tree, TreeBuilder};

/// Call path `n` of the document becomes context `n + 1`, below our own root.
pub fn build_tree(anchor: &Anchor) -> Result<Tree> {
    let regions: FxHashMap<u32, _> = anchor
        .regions
        .iter()
        .map(|region| (region.id, region))
        .collect();
    let mut functions = Functions::new(anchor.regions.iter().map(describe));
    let mut callees = FxHashMap::default();
    let mut is_on_gpu: Vec<bool> = Vec::with_capacity(anchor.call_paths.len());
    let mut builder = TreeBuilder::new(None, anchor.call_paths.len() + 1);
    for path in &anchor.call_paths {
        let region = regions.get(&path.region).ok_or_else(|| {
            let cause = format!(
                "anchor.xml: call path {} calls region {}, which is not defined",
                path.id, path.region
            );
            Error::new(cause).advise(COPY_AGAIN)
        })?;
        let is_root = path.parent.is_none();
        let is_below_gpu = path.parent.is_some_and(|parent| is_on_gpu[parent]);
        let (callee, on_gpu) = *callees
            .entry((region.id, is_root, is_below_gpu))
            .or_insert_with(|| {
                let on_gpu = is_below_gpu || is_device_code(region, is_root);
                let function = if is_root && is_program(region) {
                    functions.add_program(describe(region))
                } else {
                    functions.add(
                        describe(region),
                        if on_gpu {
                            Processor::Gpu
                        } else {
                            Processor::Cpu
                        },
                    )
                };
                let file = functions.file(&region.file, region.line);
                (
                    Site {
                        kind: Kind::Function,
                        function,
                        file,
                        line: region.line,
                        ..Site::default()
                    },
                    on_gpu,
                )
            });
        is_on_gpu.push(on_gpu);
        let call_file = functions.file(&path.call_file, path.call_line);
        let site = Site {
            call_file,
            call_line: path.call_line,
            ..callee
        };
        let parent = path
            .parent
            .map_or(ContextId::ROOT, |parent| ContextId::new(parent + 1));
        let context = builder.push(parent, site, Some(StoredId(path.id)));
        if !path.parameters.is_empty() {
            builder.set_detail(context, path.parameters.join(", "));
        }
    }
    Ok(builder.finish(functions.symbols))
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
                let below = |root| {
                    tree.subtree(root)
                        .flat_map(|context| tree.children(ContextId::new(context)))
                };
                tree.children(ContextId::ROOT)
                    .flat_map(|root| std::iter::once(root).chain(below(root)))
                    .collect()
            }
        };
        let mut rows = vec![0; contexts.len()];
        contexts
            .iter()
            .zip(0..)
            .for_each(|(context, row)| rows[context.index() - 1] = row);
        Self {
            scope,
            contexts,
            rows,
        }
    }

    pub fn context_of(&self, row: usize) -> ContextId {
        self.contexts[row]
    }

    /// Our own root has no row.
    pub fn row_of(&self, context: ContextId) -> Option<usize> {
        Some(self.rows[context.index().checked_sub(1)?] as usize)
    }
}
