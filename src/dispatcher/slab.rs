//! Finds an open turn by its id in constant time, and never takes a late event for a new turn's.

use alloc::vec::Vec;

/// Names a turn in a [`Dispatcher`](crate::Dispatcher). No two turns of one dispatcher have the
/// same.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct TurnId {
    /// Counts up, so that ids sort by age.
    serial: u64,
    index: usize,
}

impl TurnId {
    /// Sorts before every turn.
    pub(super) const FIRST: Self = Self { serial: 0, index: 0 };
}

#[derive(Debug)]
pub(super) struct Slab<T> {
    slots: Vec<Option<(u64, T)>>,
    free: Vec<usize>,
    last_serial: u64,
}

impl<T> Default for Slab<T> {
    fn default() -> Self {
        Self { slots: Vec::new(), free: Vec::new(), last_serial: 0 }
    }
}

impl<T> Slab<T> {
    pub fn len(&self) -> usize {
        self.slots.len() - self.free.len()
    }

    pub fn insert(&mut self, value: T) -> TurnId {
        let index = self.free.pop().unwrap_or_else(|| {
            self.slots.push(None);
            self.slots.len() - 1
        });
        self.last_serial += 1;
        self.slots[index] = Some((self.last_serial, value));
        TurnId { serial: self.last_serial, index }
    }

    #[inline]
    pub fn get_mut(&mut self, id: TurnId) -> Option<&mut T> {
        let (serial, value) = self.slots.get_mut(id.index)?.as_mut()?;
        (*serial == id.serial).then_some(value)
    }

    pub fn remove(&mut self, id: TurnId) -> Option<T> {
        let (_, value) =
            self.slots.get_mut(id.index)?.take_if(|(serial, _)| *serial == id.serial)?;
        self.free.push(id.index);
        Some(value)
    }
}
