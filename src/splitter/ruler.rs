//! Finds how far a budget reaches into a growing text.

use super::SplitOptions;
use crate::Unit;
use crate::markdown::{Ending, Wait};

/// A budget of units and lines that is spent on a text as it arrives. Each byte is counted once.
#[derive(Clone, Debug)]
pub(super) struct Ruler {
    at: usize,
    unit: Unit,
    units: usize,
    /// How many units lie behind it.
    spent: usize,
    /// How many more line feeds fit, if they are capped.
    newlines: Option<usize>,
}

impl Ruler {
    pub fn new(at: usize, units: usize, unit: Unit) -> Self {
        Self { at, unit, units, spent: 0, newlines: None }
    }

    /// The room in a message that begins with `lead` and goes on with the text from `at`.
    pub fn message(at: usize, lead: &str, options: &SplitOptions) -> Self {
        let newlines =
            options.max_lines.map(|max| (max.get() - 1).saturating_sub(lead.matches('\n').count()));
        Self {
            newlines,
            ..Self::new(at, options.max.saturating_sub(options.unit.count(lead)), options.unit)
        }
    }

    pub fn without_line_cap(self) -> Self {
        Self { newlines: None, ..self }
    }

    /// The offset of the first character that does not fit, if it has arrived.
    #[inline]
    pub fn edge(&mut self, text: &str) -> Option<usize> {
        if self.plainly_holds(text) { None } else { self.measure(text) }
    }

    /// Whether all of `text` fits without counting, since no character has more units than bytes.
    #[inline]
    pub fn plainly_holds(&self, text: &str) -> bool {
        text.len().saturating_sub(self.at) <= self.units && self.newlines.is_none()
    }

    fn measure(&mut self, text: &str) -> Option<usize> {
        while self.at < text.len() {
            if self.units == 0 {
                return Some(self.at);
            }
            let mut end = text.floor_char_boundary(self.at.saturating_add(self.units));

            if end == self.at {
                end = text.ceil_char_boundary(self.at + 1);
            }
            let step = &text[self.at..end];
            let Some(units) = self.units.checked_sub(self.unit.count(step)) else {
                return Some(self.at);
            };
            if let Some(left) = &mut self.newlines {
                for offset in memchr::memchr_iter(b'\n', step.as_bytes()) {
                    if *left == 0 {
                        (self.at, self.units) = (self.at + offset, 0);
                        return Some(self.at);
                    }
                    *left -= 1;
                }
            }
            (self.at, self.spent, self.units) = (end, self.spent + self.units - units, units);
        }
        None
    }

    /// Takes over what `other`, which began at the same place, has counted already.
    pub fn catch_up(&mut self, other: &Self) {
        if other.at > self.at
            && self.newlines.is_none()
            && let Some(units) = self.units.checked_sub(other.spent - self.spent)
        {
            (self.at, self.spent, self.units) = (other.at, other.spent, units);
        }
    }

    /// Waits until the edge could have arrived.
    pub fn wait(&self) -> Wait {
        let wait = Wait::until(self.at.saturating_add(self.units).saturating_add(1));
        if self.newlines.is_some() { wait.or(Ending::Any, 0) } else { wait }
    }
}
