//! What each dialect makes of each construct.

use chatflume::Dialect::*;
use chatflume::Tables;
use chatflume::render::{Rendered, Renderer};
use serde_json::json;

use crate::{covered, dialects, html, messages, settings, text};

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
        (Plain, "Run:\n```git status\n```", "Run:\ngit status"),
        (Discord, "Run:\n```bash npm install foo\n```", "Run:\n```\nbash npm install foo\n```"),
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
        "https://web.archive.org/web/*/example.com/*",
        "www.a.com/_x_/y",
        "2*3*4 = 24, a*b*c, (a)*(b)*(c) and x**2 + y**2",
        "__init__.py, a.__len__, __call__() and __name__ == '__main__'",
        "handlers[0](event), d[k](x[1:2]), a[0]() and f[0](a \"b\")",
        "[main.rs](src/main.rs:42), [db](postgres://h/db), ![a](a.png) and [](a)",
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
            let (renderer, source) = (Renderer::new(dialect), format!("[a]({target})"));
            let rendered = renderer.render(&source);
            assert_eq!(
                (rendered.text, rendered.entities),
                (renderer.verbatim(&source).text, vec![])
            );
            assert!(rendered.html.is_none_or(|html| !html.contains("<a")));
        }
    }
    assert_eq!(
        html(Matrix, r#"![](<https://example.com/"a b>)"#),
        r#"<p><a href="https://example.com/%22a%20b">https://example.com/%22a%20b</a></p>"#
    );
    assert_eq!(text(Discord, "[a](javascript:x) [b](#c)"), r"[a]\(javascript:x) b");
    assert_eq!(
        text(Plain, "[5% <b>](<https://a.com/a_b%20?x=1&amp;y=2>)"),
        "5% <b> (https://a.com/a_b%20?x=1&y=2)"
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

#[test]
fn emphasis_beside_an_address_or_inside_a_word_is_still_emphasis() {
    for (source, expected) in [
        ("**https://a.com/**, *www.a.com*'s", "<b>https://a.com/</b>, <i>www.a.com</i>'s"),
        ("*见https://a.com*的", "<i>见https://a.com</i>的"),
        ("**H**yper**T**ext is __bold__.", "<b>H</b>yper<b>T</b>ext is <b>bold</b>."),
    ] {
        assert_eq!(html(TelegramHtml, source), expected);
    }
}

#[test]
fn a_list_shows_the_numbers_that_were_written() {
    for source in ["3. a\n2. b\n1. c", "2. a\n1. b", "2024. a\n2020. b", "1. a\n1. b\n3. c"] {
        assert_eq!(text(Telegram, source), source);
    }
    let source = "3. a\n   - b\n2. > c";
    assert_eq!(text(Plain, source), "3. a\n   • b\n2. > c");
    assert_eq!(text(Discord, source), "3\\. a\n- b\n2\\.\n> c");
    assert_eq!(text(Mattermost, source), "3\\. a\n- b\n\n2\\.\n\n> c");
    assert_eq!(
        html(Matrix, "3. a\n2. b"),
        r#"<ol start="3"><li>a</li></ol><ol start="2"><li>b</li></ol>"#
    );
}

#[test]
fn a_list_that_repeats_one_number_counts_up_across_messages() {
    let source = "1. An item of a list that takes several messages.\n".repeat(20);
    let shown = messages(&settings(Plain), &source);
    let lines = shown.iter().flat_map(|(_, rendered)| rendered.text.lines());
    assert!(shown.len() > 1);
    assert!(lines.map(|line| line.split('.').next().unwrap().parse::<u8>().unwrap()).eq(1..=20));
}

#[test]
fn struck_text_keeps_its_tildes_where_it_cannot_be_struck() {
    assert_eq!(text(Plain, "~~$10~~ $8"), "~~$10~~ $8");
    assert!(text(Telegram, "| a |\n|-|\n| ~~10~~ 8 |").contains("| ~~10~~ 8 |"));
}
