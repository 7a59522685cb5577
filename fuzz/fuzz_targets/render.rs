//! In every dialect, a message is within the limit once rendered, is not blank, and has sound
//! entities.
#![no_main]

use std::sync::Arc;

use chatflume::render::Renderer;
use chatflume::{Dialect, Measure, SplitOptions, Tables, Unit, split};
use chatflume_fuzz::Text;

libfuzzer_sys::fuzz_target!(|input: (Dialect, Tables, u8, Text)| {
    let (dialect, tables, max, Text(text)) = input;
    let (renderer, max) = (Renderer::new(dialect).tables(tables), usize::from(max) + 32);
    let options = SplitOptions::new(max, Unit::Utf16).unwrap().measure(Arc::new(renderer.clone()));
    for message in split(&text, &options) {
        assert!(renderer.size(&message) <= max, "{message:?}");
        for rendered in [renderer.render(&message), renderer.verbatim(&message)] {
            assert!(!rendered.text.trim().is_empty(), "{message:?}");
            let len = Unit::Utf16.count(&rendered.text);
            assert!(
                rendered
                    .entities
                    .iter()
                    .all(|entity| entity.length > 0 && entity.offset + entity.length <= len),
                "{rendered:?}"
            );
        }
    }
});
