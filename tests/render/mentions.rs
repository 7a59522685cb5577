//! Model text pings no crowd.

use chatflume::Dialect::{self, *};
use chatflume::render::Renderer;

use crate::{settings, text};

const MENTIONS: [(Dialect, &str); 11] = [
    (Discord, "@everyone"),
    (Discord, "@here"),
    (Discord, "<@&12>"),
    (Slack, "<!channel>"),
    (Slack, "<!here|here>"),
    (Slack, "<!subteam^S1>"),
    (Slack, "@everyone"),
    (Mattermost, "@all"),
    (Mattermost, "@Channel"),
    (Mattermost, "@here"),
    (Matrix, "@room"),
];

#[test]
fn no_spelling_gets_through() {
    for (dialect, mention) in MENTIONS {
        let renderer = Renderer::new(dialect);
        let (head, tail) = mention.split_at(2);
        for source in [
            format!("hi {mention}."),
            format!("\\{mention}"),
            mention.chars().map(|c| format!("&#{};", u32::from(c))).collect(),
            format!("{head}[{tail}](#anchor)"),
            format!("{head}**{tail}**"),
            format!("| a |\n|-|\n| b | {mention} |"),
            format!("[a](https://example.com/{mention}) https://example.com/{mention}"),
        ] {
            for rendered in [renderer.render(&source), renderer.verbatim(&source)] {
                assert!(!format!("{rendered:?}").contains(mention), "{source:?}: {rendered:?}");
            }
        }
    }
}

#[test]
fn the_host_can_allow_them() {
    for (dialect, mention) in MENTIONS {
        let mut settings = settings(dialect);
        settings.mass_mentions = true;
        let renderer = Renderer::for_settings(&settings);
        assert_eq!(renderer.render(mention).text, mention);
        assert_eq!(renderer.streamed("", mention).text, mention);
    }
}

#[test]
fn code_and_people_are_left_alone() {
    for (dialect, source) in [
        (Discord, "`@everyone` <@12>\n```\n@here\n```"),
        (Mattermost, "`@all` @allison bob@here.com\n```\n@channel\n```"),
        (Slack, "<@U12> in <#C34>"),
    ] {
        assert_eq!(text(dialect, source), source);
    }
}

#[test]
fn a_stream_is_defused_wherever_it_is_cut() {
    let renderer = Renderer::new(Slack);
    let expected = "**é** <!channe¦l> @her¦e\n```\n<!here>\n```\nx<!everyon¦e> bob@hereford.com \
        https://medium.com/@channelnews [a](https://a.com)/@her¦e https://a.com,@her¦e";
    let source = &expected.replace('¦', "");
    let whole = renderer.streamed("", source).text;
    assert_eq!(whole.replace('\u{200B}', "¦"), expected);
    for (cut, _) in source.char_indices() {
        let (before, new) = source.split_at(cut);
        assert_eq!(
            renderer.streamed("", before).text + &renderer.streamed(before, new).text,
            whole
        );
    }
}

#[test]
fn an_address_does_not_swallow_the_start_of_code() {
    for (source, expected) in [
        ("https://a.com`x @all `", "https://a.com `x @all `"),
        ("www.a.com`x @channel `", "www.a.com `x @channel `"),
        ("FTP://a.com,**b**\u{A0}`x` `@all`", "FTP://a.com,**b**\u{A0} `x` `@all`"),
        ("www.a.com[b c](https://d.com)`x @all `", "www.a.com [b c](https://d.com)`x @all `"),
        ("[a](https://a.com)/`b` www.a.com (`c`)", "[a](https://a.com)/`b` www.a.com (`c`)"),
    ] {
        assert_eq!(text(Mattermost, source), expected);
    }
}
