//! A dispatcher whose turns go by the host's own names, and whose actions can come rendered.

use std::collections::BTreeMap;

use super::rendering::Rendering;
use super::{Error, Start};
use crate::render::{Rendered, Renderer};
use crate::{Action, Dispatcher, Event, Machine, Settings, Time, TurnId};

/// What a [`Session`](super::Session) runs, for a host that needs no lines of JSON around it.
#[derive(Debug)]
pub struct Turns<Name> {
    dispatcher: Dispatcher,

    ids: BTreeMap<Name, TurnId>,
    open: BTreeMap<TurnId, (Name, Option<Rendering>)>,
}

impl<Name> Default for Turns<Name> {
    fn default() -> Self {
        Self { dispatcher: Dispatcher::new(), ids: BTreeMap::new(), open: BTreeMap::new() }
    }
}

impl<Name: Clone + Ord> Turns<Name> {
    /// Begins a turn. `settings` are [those of `start`](Start::settings), which a host may keep.
    /// `seed` serves if `start` has none, and must be [random](crate::Context::seed).
    ///
    /// # Errors
    ///
    /// If the name is taken, a setting cannot work, or too many turns are open.
    pub fn start(
        &mut self,
        name: Name,
        start: &Start,
        settings: &Settings,
        seed: u64,
    ) -> Result<(), Error> {
        if self.is_open(&name) {
            return Err(Error::new(
                "this turn is still open; wait for its `done`, or give the new one another `turn` name",
            ));
        }
        let context = start.context(settings, seed);
        let id =
            self.dispatcher.start(settings, context, start.destination()).map_err(Error::new)?;
        let rendering = start.render.then(|| Rendering::new(Renderer::for_settings(settings)));
        self.ids.insert(name.clone(), id);
        self.open.insert(id, (name, rendering));
        Ok(())
    }

    /// Whether that turn has begun and not yet given its report.
    pub fn is_open(&self, name: &Name) -> bool {
        self.ids.contains_key(name)
    }

    pub(super) fn is_empty(&self) -> bool {
        self.open.is_empty()
    }
}

impl<Name: Clone + Ord + 'static> Machine for Turns<Name> {
    type Event<'a> = (&'a Name, Event<&'a str>);
    type Action = (Name, Action, Option<Rendered>);

    #[inline(always)]
    fn handle(&mut self, now: Time, (name, event): Self::Event<'_>) {
        let Some(&id) = self.ids.get(name) else { return };
        if let Event::Outcome { op, result } = &event
            && let Some((_, Some(rendering))) = self.open.get_mut(&id)
        {
            rendering.observe(*op, result);
        }
        self.dispatcher.handle(now, (id, event));
    }

    fn poll(&mut self, now: Time) -> Option<Self::Action> {
        let (id, action) = self.dispatcher.poll(now)?;
        let (name, rendering) = self.open.get_mut(&id)?;
        let (name, rendered) = (name.clone(), rendering.as_mut().and_then(|it| it.of(&action)));
        if let Action::Done { .. } = action {
            self.open.remove(&id);
            self.ids.remove(&name);
        }
        Some((name, action, rendered))
    }

    fn deadline(&self) -> Option<Time> {
        self.dispatcher.deadline()
    }
}
