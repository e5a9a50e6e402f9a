//! Finds a call by its caller and its function. A pass over the events does so for every enter.

use std::ops::Range;

use crate::model::FunctionId;

/// Callers and calls are numbered by whoever fills it. Number 0 is the root, which nobody calls.
pub struct CallTable {
    /// By caller. Each has a hash table of its own, in which functions with neighbouring numbers never collide.
    tables: Vec<Table>,
    /// The first stays free, and is the table of all that call nothing.
    slots: Vec<Slot>,
}

#[derive(Clone, Copy, Default)]
struct Table {
    start: usize,
    /// Its size, which is a power of two, less one.
    mask: u32,
    count: u32,
}

impl Table {
    #[inline(always)]
    fn slots(self) -> Range<usize> {
        self.start..self.start + self.mask as usize + 1
    }
}

#[derive(Clone, Copy, Default)]
struct Slot {
    function: FunctionId,
    /// 0 while the slot is free.
    call: u32,
}

impl Default for CallTable {
    fn default() -> Self {
        Self {
            tables: Vec::new(),
            slots: vec![Slot::default()],
        }
    }
}

impl CallTable {
    #[inline(always)]
    pub fn of(&self, caller: usize) -> Calls<'_> {
        let table = self.tables.get(caller).copied().unwrap_or_default();
        Calls(&self.slots[table.slots()])
    }

    /// The call is not in it yet.
    pub fn insert(&mut self, caller: usize, function: FunctionId, call: u32) {
        if caller >= self.tables.len() {
            self.tables.resize(caller + 1, Table::default());
        }
        let mut table = self.tables[caller];
        table.count += 1;
        if table.count + table.count / 4 > table.mask {
            table = self.doubled(table);
        }
        self.put(table, Slot { function, call });
        self.tables[caller] = table;
    }

    /// Frees the slots that tables have outgrown.
    pub fn shrink_to_fit(&mut self) {
        let mut slots = vec![Slot::default()];
        for table in self.tables.iter_mut().filter(|table| table.count > 0) {
            let own = &self.slots[table.slots()];
            table.start = slots.len();
            slots.extend_from_slice(own);
        }
        self.slots = slots;
        self.slots.shrink_to_fit();
        self.tables.shrink_to_fit();
    }

    fn put(&mut self, table: Table, slot: Slot) {
        let slots = &mut self.slots[table.slots()];
        slots[Calls(slots).position(slot.function)] = slot;
    }

    fn doubled(&mut self, old: Table) -> Table {
        let new = Table {
            start: self.slots.len(),
            mask: 2 * old.mask + 1,
            count: old.count,
        };
        self.slots.resize(new.slots().end, Slot::default());
        for position in old.slots() {
            let slot = self.slots[position];
            if slot.call != 0 {
                self.put(new, slot);
            }
        }
        new
    }
}

/// Those of one caller.
#[derive(Clone, Copy)]
pub struct Calls<'a>(&'a [Slot]);

impl Calls<'_> {
    #[inline(always)]
    pub fn get(self, function: FunctionId) -> Option<u32> {
        let first = self.0[function.index() & (self.0.len() - 1)];
        let call = if first.function == function {
            first.call
        } else {
            self.0[self.position(function)].call
        };
        if call == 0 { None } else { Some(call) }
    }

    /// That of the function's slot, or else of the free one that it would take.
    #[cold]
    #[inline(never)]
    fn position(self, function: FunctionId) -> usize {
        let mut probe = function.0;
        loop {
            let position = probe as usize & (self.0.len() - 1);
            let slot = self.0[position];
            if slot.function == function || slot.call == 0 {
                return position;
            }
            // A stride of one would walk through whole runs of neighbours. Any odd one reaches every slot.
            let stride = function.0.wrapping_mul(0x9E37_79B1).rotate_left(16) | 1;
            probe = probe.wrapping_add(stride);
        }
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use super::*;

    #[test]
    fn it_finds_what_a_map_finds_however_the_functions_are_numbered() {
        let mut random = fastrand::Rng::with_seed(1);
        for spacing in [1, 7, 256, 1 << 20] {
            let mut table = CallTable::default();
            let mut map = BTreeMap::new();
            for call in 1..4000 {
                // The first callers get many calls, and the last few or none.
                let callers = random.usize(1..100);
                let caller = random.usize(..callers);
                let function = FunctionId(spacing * random.u32(..500));
                map.entry((caller, function)).or_insert_with(|| {
                    table.insert(caller, function, call);
                    call
                });
                if call % 1500 == 0 {
                    table.shrink_to_fit();
                }
            }
            for caller in 0..110 {
                for function in (0..510).map(|number| FunctionId(spacing * number)) {
                    let expected = map.get(&(caller, function)).copied();
                    assert_eq!(table.of(caller).get(function), expected);
                }
            }
        }
    }
}
