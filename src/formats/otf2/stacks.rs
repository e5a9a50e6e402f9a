//! Call stacks. Each location numbers the stacks that it has had, so its whole state at any moment is
//! one small id, which an index can store.

use parking_lot::Mutex;
use rustc_hash::FxHashMap;

use super::call_table::{CallTable, Calls};
use super::regions::Regions;
use crate::model::{ContextId, FunctionId, Kind, Site, Tree, TreeBuilder};

crate::model::index_type! {
    /// Position in a location's `Stacks`. The default is the empty stack.
    StackId
}

impl StackId {
    /// No call is open.
    pub const EMPTY: Self = Self(0);
    /// Like the empty stack, but its time never counts: a pause outside all calls, or what follows the last event.
    pub const NOWHERE: Self = Self(1);
}

#[derive(Clone, Copy, Default)]
pub struct Stack {
    /// The stack without its top.
    pub below: StackId,
    /// The function on top; the default where the top is no call.
    pub function: FunctionId,
    pub context: ContextId,
    /// The nearest stack, this one included, whose top is no call: the empty one, or that of a worker
    /// which has joined a team and continues its master's path. No leave pops it.
    pub floor: StackId,
    pub depth: u32,
}

impl Stack {
    #[inline(always)]
    pub fn is_call(&self) -> bool {
        self.function != FunctionId::default()
    }
}

pub struct Stacks {
    all: Vec<Stack>,
    calls: CallTable,
    teams: FxHashMap<(StackId, ContextId), StackId>,
    /// By floor and calling-context definition.
    unwound: FxHashMap<(StackId, u32), StackId>,
    /// The program works while the stack is empty, so that time is the root's own.
    pub is_root_working: bool,
}

impl Default for Stacks {
    fn default() -> Self {
        Self {
            all: vec![Stack::default(); 2],
            calls: CallTable::default(),
            teams: FxHashMap::default(),
            unwound: FxHashMap::default(),
            is_root_working: false,
        }
    }
}

impl Stacks {
    pub fn all(&self) -> &[Stack] {
        &self.all
    }

    #[inline(always)]
    pub fn get(&self, id: StackId) -> &Stack {
        &self.all[id.index()]
    }

    /// The context whose time passes while this is the stack. `None` while the location is idle.
    #[inline(always)]
    pub fn running(&self, id: StackId) -> Option<ContextId> {
        let stack = self.get(id);
        let is_working = stack.is_call() || (id == StackId::EMPTY && self.is_root_working);
        if is_working {
            Some(stack.context)
        } else {
            None
        }
    }

    #[inline(always)]
    pub fn entered(&self, caller: StackId, function: FunctionId) -> Option<StackId> {
        self.callees(caller).get(function).map(StackId)
    }

    /// The stacks with one more call.
    #[inline(always)]
    pub fn callees(&self, caller: StackId) -> Calls<'_> {
        self.calls.of(caller.index())
    }

    #[inline(always)]
    pub fn enter(&mut self, caller: StackId, function: FunctionId, paths: &SharedPaths) -> StackId {
        self.entered(caller, function)
            .unwrap_or_else(|| self.add_call(caller, function, paths))
    }

    #[cold]
    fn add_call(&mut self, below: StackId, function: FunctionId, paths: &SharedPaths) -> StackId {
        let id = StackId::new(self.all.len());
        let caller = *self.get(below);
        let context = paths.child(caller.context, function);
        self.all.push(Stack {
            below,
            function,
            context,
            floor: caller.floor,
            depth: caller.depth + 1,
        });
        self.calls.insert(below.index(), function, id.0);
        id
    }

    /// The stack and those below it, for as long as their tops are calls.
    #[inline(always)]
    pub fn calls_from(&self, top: StackId) -> impl Iterator<Item = StackId> {
        std::iter::successors(Some(top), |&id| Some(self.get(id).below))
            .take_while(|&id| self.get(id).is_call())
    }

    /// The stack without its top, if that is a call.
    pub fn caller(&self, id: StackId) -> StackId {
        if self.get(id).is_call() {
            self.get(id).below
        } else {
            id
        }
    }

    pub fn join_team(&mut self, below: StackId, context: ContextId) -> StackId {
        *self.teams.entry((below, context)).or_insert_with(|| {
            let floor = StackId::new(self.all.len());
            let depth = self.all[below.index()].depth + 1;
            self.all.push(Stack {
                below,
                function: FunctionId::default(),
                context,
                floor,
                depth,
            });
            floor
        })
    }

    pub fn left_team(&self, from: StackId) -> StackId {
        self.get(self.get(from).floor).below
    }

    pub fn has_calling_contexts(&self) -> bool {
        !self.unwound.is_empty()
    }

    pub fn unwound(&self, floor: StackId, definition: u32) -> Option<StackId> {
        self.unwound.get(&(floor, definition)).copied()
    }

    pub fn set_unwound(&mut self, floor: StackId, definition: u32, stack: StackId) {
        self.unwound.insert((floor, definition), stack);
    }

    /// Replaces the provisional contexts by those of the finished tree.
    pub fn renumber(&mut self, contexts: &[ContextId]) {
        self.all
            .iter_mut()
            .for_each(|stack| stack.context = contexts[stack.context.index()]);
    }

    /// To be called once the location has been read.
    pub fn shrink_to_fit(&mut self) {
        self.all.shrink_to_fit();
        self.calls.shrink_to_fit();
    }
}

/// The call paths of all locations, numbered provisionally in the order in which they are met.
#[derive(Default)]
pub struct SharedPaths(Mutex<FxHashMap<(ContextId, FunctionId), ContextId>>);

impl SharedPaths {
    fn child(&self, parent: ContextId, function: FunctionId) -> ContextId {
        let mut paths = self.0.lock();
        let next = ContextId::new(paths.len() + 1);
        *paths.entry((parent, function)).or_insert(next)
    }

    /// The tree, whose order depends on the data alone, and its context for each provisional one.
    pub fn finish(self, regions: &Regions) -> (Tree, Vec<ContextId>) {
        let mut paths: Vec<((ContextId, FunctionId), ContextId)> =
            self.0.into_inner().into_iter().collect();
        paths.sort_unstable();
        let children = |parent: ContextId| {
            let first = paths.partition_point(|((above, _), _)| *above < parent);
            paths[first..paths.partition_point(|((above, _), _)| *above <= parent)]
                .iter()
                .rev()
        };
        let mut builder = TreeBuilder::new(None, paths.len() + 1);
        let mut contexts = vec![ContextId::ROOT; paths.len() + 1];
        let mut waiting: Vec<_> = children(ContextId::ROOT).collect();
        while let Some(&((parent, function), provisional)) = waiting.pop() {
            let code = regions.symbols.function(function);
            let site = Site {
                kind: Kind::Function,
                function,
                file: code.file,
                line: code.line,
                ..Site::default()
            };
            contexts[provisional.index()] = builder.push(contexts[parent.index()], site, None);
            waiting.extend(children(provisional));
        }
        (builder.finish(regions.symbols.clone()), contexts)
    }
}
