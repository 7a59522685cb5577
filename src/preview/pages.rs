//! The answer so far, as the pages of a draft.

use alloc::string::String;
use alloc::vec::Vec;

use super::{Frame, display};
use crate::SplitOptions;

use crate::splitter::Cutter;

/// Cuts a growing text where [`split`](crate::split) will cut the whole of it. A frame costs time
/// in proportion to the pages that can still change, however long the text is.
#[derive(Clone, Debug, Default)]
pub(super) struct Pages {
    /// How much of the text may be shown. It only grows.
    visible: usize,
    cutter: Cutter,
    /// How many settled pages have been in a frame, and those that have not.
    sealed: usize,
    newly_sealed: Vec<String>,
    /// In `block` mode, cuts the steps by which the visible text grows.
    stepper: Cutter,
    /// The length of the pages after the sealed ones in the last frame. As the text only grows,
    /// that tells a new frame.
    open_len: usize,
}

impl Pages {
    pub fn has_shown(&self) -> bool {
        self.sealed > 0 || self.open_len > 0
    }

    /// Lets everything be seen that can be. With `step`, only whole chunks are.
    pub fn reveal(&mut self, text: &str, step: Option<&(usize, SplitOptions)>) {
        match step {
            None => self.reveal_to(display::settled_lines(text)),
            Some((min, options)) => {
                while let Some(piece) = self.stepper.ready(text, options, Some(*min)) {
                    self.reveal_to(piece.source.end);
                }
            }
        }
    }

    pub fn reveal_to(&mut self, len: usize) {
        self.visible = self.visible.max(len);
    }

    /// The pages that have changed since the last frame, if any have. With `appends`, nothing is
    /// added to close the last page, so that the next frame starts with this one.
    pub fn frame(&mut self, text: &str, options: &SplitOptions, appends: bool) -> Option<Frame> {
        let text = &text[..self.visible];
        while let Some(piece) = self.cutter.ready(text, options, None) {
            self.newly_sealed.push(piece.into_message(text).into_owned());
        }

        // The rest is cut as if the text ended here, by a copy that is then thrown away. A second
        // guess would rest on the first, so with more than two pages the frame waits for a cut to
        // be settled.
        let least = (text.len() - self.cutter.position()) / 4; // No unit has more bytes.
        let is_beyond_two_pages = least / 2 > options.max;
        let mut cutter = (!is_beyond_two_pages).then(|| self.cutter.provisional())?;
        let mut pieces: Vec<_> =
            core::iter::from_fn(|| cutter.rest(text, options, None)).take(3).collect();
        if pieces.len() > 2 {
            return None;
        }
        let last = pieces.pop();
        let mut open: Vec<String> =
            pieces.into_iter().map(|piece| piece.into_message(text).into_owned()).collect();
        if let Some(last) = last {
            let (is_fence, page) = (last.is_closed(), last.into_message(text));
            let (shown, closers) =
                display::trim_unfinished(&page, text.ends_with(char::is_whitespace));
            let closed = [shown, &closers].concat();
            open.push(match shown.rsplit_once('\n') {
                Some((code, _closer)) if appends && is_fence && shown.len() == page.len() => {
                    code.trim_end().into()
                }
                // Where the closing markers do not fit, the page is about to be cut anyway.
                _ if appends || !options.fits(&closed) => shown.into(),
                _ => closed,
            });
        }
        open.retain(|page| !page.is_empty());
        let (first, mut pages) = (self.sealed, core::mem::take(&mut self.newly_sealed));
        self.sealed += pages.len();
        let open_len = open.iter().map(String::len).sum();
        if pages.is_empty() && (open_len == self.open_len || open_len == 0) {
            return None;
        }
        pages.extend(open);
        self.open_len = open_len;
        Some(Frame::Draft { first, sealed: self.sealed, pages })
    }
}
