//! What each dialect makes of each construct.

use chatflume::Dialect::*;
use chatflume::Tables;
use chatflume::render::{Rendered, Renderer};
use serde_json::json;

use crate::{covered, dialects, html, text};

#[test]
fn the_sample_in_every_dialect() {
    for dialect in dialects() {
        let rendered = Renderer::new(dialect).render(include_str!("sample.md"));
        let mut shown = rendered.text.clone();
        for entity in &rendered.entities {
            shown += &format!("\n» {:?} {:?}", entity.kind, covered(&rendered, entity));
        }
        shown.extend(rendered.html.map(|html| format!("\n» {html}")));
        insta::assert_snapshot!(format!("{dialect:?}"), shown);
    }
}

#[test]
fn entities_have_telegrams_shape_and_count_utf16() {
    let rendered = Renderer::new(Telegram).render("🎉 [a](https://example.com)\n```rs\nb\n```");
    let expected = json!({"text": "🎉 a\nb", "entities": [
        {"type": "text_link", "url": "https://example.com", "offset": 3, "length": 1},
        {"type": "pre", "language": "rs", "offset": 5, "length": 1},
    ]});
    assert_eq!(serde_json::to_value(&rendered).unwrap(), expected);
    assert_eq!(serde_json::from_value::<Rendered>(expected).unwrap(), rendered);
    let bare = serde_json::to_value(Renderer::new(Telegram).render("a")).unwrap();
    assert_eq!(bare, json!({"text": "a"}));
}

#[test]
fn code_takes_the_nearest_form_that_the_platform_has() {
    let nested = "~~~md\n```\n\ta\tb\n```\n~~~";
    for (dialect, markdown, expected) in [
        (Telegram, nested, "```\n    a   b\n```"),
        (Signal, nested, "```\n\ta\tb\n```"),
        (Mattermost, nested, "````md\n```\n\ta\tb\n```\n````"),
        (Discord, nested, "```md\n``\u{200B}`\n\ta\tb\n``\u{200B}`\n```"),
        (Discord, "````c++ x\na\n````", "```c++\na\n```"),
        (Discord, "`` `a` ``", "`` `a` ``"),
        (Discord, "```a``b`c```", "``a`\u{200B}`b`c``"),
        (Slack, "``a`<b``", "```a`&lt;b```"),
        (WhatsApp, "- a\n\n      b", "• a\n\n```\nb\n```"),
        (Plain, "```\r\na\r\n\r\n b\r\n```", "a\n\n b"),
        (Plain, "`<a>\n%]: $b_c$`", "<a> %]: $b_c$"),
    ] {
        assert_eq!(text(dialect, markdown), expected, "{dialect:?}");
    }
}

#[test]
fn raw_html_is_text_and_hides_nothing_after_it() {
    assert_eq!(
        html(TelegramHtml, "<div>\n*a*\n```\n<b>\n```\n<!-- c -->"),
        "&lt;div&gt;\n<i>a</i>\n<pre>&lt;b&gt;</pre>\n&lt;!-- c --&gt;"
    );
    assert_eq!(html(Matrix, "<script>x</script>"), "<p>&lt;script&gt;x&lt;/script&gt;</p>");
    assert_eq!(text(TelegramRich, "<tg-map/> &amp;lt;"), "&lt;tg-map/> &amp;lt;");
    assert_eq!(text(Plain, "Vec<std::string::String>"), "Vec<std::string::String>");
}

#[test]
fn maths_and_addresses_stay_as_written() {
    for source in [
        r"\(a_1 * b_2\) and \(c_{1}*d_{2}*e\)",
        r"$\{x\}_{1} \| y_{2}$ or $$a*b*c \\ d$$",
        "\\[\na_{1} \\\\\n- b_{2}\n=\n\\]",
        "$$\n# a\n+ b*c*d\n$$",
        "https://example.com/__init__.py",
        "handlers[0](event)",
    ] {
        let rendered = Renderer::new(Telegram).render(source);
        assert_eq!((rendered.text.as_str(), rendered.entities.len()), (source, 0));
    }
    assert_eq!(text(Discord, r"\(a_{1}*b\)"), r"\\(a\_{1}\*b\\)");
    assert_eq!(text(Discord, "https://example.com/~a/_b_/c"), "https://example.com/~a/_b_/c");
    assert_eq!(text(Slack, "**$5** or **6$**"), "*$5* or *6$*");
}

#[test]
fn nothing_renders_to_a_blank() {
    for dialect in dialects() {
        for source in ["[1]: https://example.com", "#", ">", "-", "```\n```", "[]()", "&nbsp;"] {
            assert_ne!(text(dialect, source).trim(), "", "{dialect:?} {source:?}");
        }
        assert_eq!(text(dialect, " \n"), "");
    }
}

#[test]
fn links_keep_only_safe_schemes() {
    for dialect in dialects() {
        for target in
            ["javascript:alert(1)", "JavaScript&#58;x", "data:text/html,x", "tg://user?id=1"]
        {
            let renderer = Renderer::new(dialect);
            assert_eq!(renderer.render(&format!("[a]({target})")), renderer.render("a"));
        }
    }
    assert_eq!(
        html(Matrix, r#"![](<https://example.com/"a b>)"#),
        r#"<p><a href="https://example.com/%22a%20b">https://example.com/%22a%20b</a></p>"#
    );
    assert_eq!(text(Telegram, "[a](http://localhost:80)"), "a (http://localhost:80)");
    assert_eq!(text(Mattermost, r"\![a](https://example.com)"), r"\![a](https://example.com)");
}

#[test]
fn a_table_takes_each_form() {
    let table = "| k | 值 |\n|---|:-:|\n| a | 1 | more |";
    let form = |dialect, tables| Renderer::new(dialect).tables(tables).render(table).text;
    let code = "| k |    值    |\n|---|----------|\n| a | 1 | more |";
    assert_eq!(form(Plain, Tables::Off), table);
    assert_eq!(form(Plain, Tables::Code), code);
    assert_eq!(form(Plain, Tables::Native), code);
    assert_eq!(form(Slack, Tables::Bullets), "*k: a*\n• 值: 1 | more");
    assert_eq!(form(Mattermost, Tables::Native), "| k | 值 |\n|---|:-:|\n| a | 1 \\| more |");
    assert_eq!(text(Signal, "| a | b |\n|-|-|"), "a\n• b");
}

#[test]
fn verbatim_text_is_escaped_and_not_parsed() {
    let verbatim = |dialect| Renderer::new(dialect).verbatim("# **a** <b>\n\n  - `c`");
    assert_eq!(verbatim(Telegram).text, "# **a** <b>\n\n  - `c`");
    assert_eq!(verbatim(TelegramHtml).html.unwrap(), "# **a** &lt;b&gt;\n\n  - `c`");
    assert_eq!(verbatim(Slack).text, "# **a** &lt;b&gt;\n\n  - `c`");
    assert_eq!(verbatim(Discord).text, "\\# \\*\\*a\\*\\* <b>\n\n  \\- \\`c\\`");
    assert_eq!(verbatim(Matrix).html, None);
}

#[test]
fn direction_marks_survive() {
    for dialect in dialects() {
        assert_eq!(text(dialect, "\u{200F}שלום\u{200F}"), "\u{200F}שלום\u{200F}");
    }
}
