//! Writes Markdown like a model's, from a seed. Every Latin word in a text is different.

use fastrand::Rng;

pub struct Writer {
    random: Rng,
    words: usize,
}

/// A reply of about `len` bytes.
pub fn reply(seed: u64, len: usize) -> String {
    let mut writer = Writer { random: Rng::with_seed(seed), words: 0 };
    let mut text = writer.paragraph();
    while text.len() < len {
        text = text + "\n\n" + &writer.block(0);
    }
    text
}

impl Writer {
    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.random.usize(..choices.len())]
    }

    fn some(
        &mut self,
        most: usize,
        between: &str,
        mut one: impl FnMut(&mut Self) -> String,
    ) -> String {
        (0..self.random.usize(1..=most)).map(|_| one(self)).collect::<Vec<_>>().join(between)
    }

    fn word(&mut self) -> String {
        const SYLLABLES: [&str; 16] = [
            "ba", "ce", "di", "fo", "gu", "ha", "ke", "li", "mo", "nu", "pa", "re", "si", "to",
            "vu", "za",
        ];
        self.words += 1;
        let digits = (usize::BITS - self.words.leading_zeros()).div_ceil(4).max(3);
        (0..digits).map(|digit| SYLLABLES[self.words >> (4 * digit) & 15]).collect()
    }

    fn words(&mut self, most: usize) -> String {
        self.some(most, " ", Self::word)
    }

    fn phrase(&mut self) -> String {
        match self.random.u8(..40) {
            0 | 1 => format!("**{}**", self.words(6)),
            2 => format!("*{}*", self.words(4)),
            3 => format!("_{}_", self.words(3)),
            4 => format!("~~{}~~", self.words(3)),
            5 | 6 => format!("`{}`", self.words(2)),
            7 => format!("[{}](https://example.com/{})", self.words(2), self.word()),
            8 => format!("**{} *{}* {}**", self.words(14), self.words(3), self.words(14)),
            9 => {
                self.pick(&[
                    "3.14",
                    "e.g. 2 * 3",
                    "a_b_c",
                    "$5",
                    "\\*",
                    "[1]",
                    "- 1.",
                    "# 7",
                    "> 2",
                ])
                .to_owned()
                    + " "
                    + &self.word()
            }
            10 => self.pick(&["👩‍👩‍👧‍👦", "🇯🇵🇧🇷", "e\u{301}té", "नमस्ते", "مرحبا؟", "שלום"]).into(),
            _ => self.words(3),
        }
    }

    fn sentence(&mut self) -> String {
        match self.random.u8(..12) {
            0 => self.some(4, "", |writer| {
                writer
                    .pick(&[
                        "今天下雨。",
                        "我们在家看书！",
                        "「これは何ですか？」",
                        "这是**重点**内容。",
                    ])
                    .into()
            }),
            _ => {
                self.word()
                    + " "
                    + &self.some(5, " ", Self::phrase)
                    + self.pick(&[".", ".", ".", "!", "?", ":"])
            }
        }
    }

    fn paragraph(&mut self) -> String {
        let between = self.pick(&[" ", " ", " ", "\n"]);
        self.some(4, between, Self::sentence)
    }

    fn code_line(&mut self) -> String {
        let indent = self.pick(&["", "", "  ", "    ", "        "]);
        match self.random.u8(..10) {
            0 => format!("{indent}{}\n\n{indent}{}", self.word(), self.word()),
            1 => format!(
                "{indent}{} {}",
                self.pick(&["# ", "- ", "**", "| a |", "> ", "``"]),
                self.word()
            ),
            _ => format!("{indent}{} = {}(*a, **b);", self.word(), self.word()),
        }
    }

    fn list(&mut self, depth: usize) -> String {
        let (first, step) = self.pick(&[
            (None, 0),
            (None, 0),
            (Some(1), 1),
            (Some(1), 1),
            (Some(8), 1),
            (Some(1), 0),
        ]);
        let (mut number, between) = (first, self.pick(&["\n", "\n\n"]));
        self.some(6, between, |writer| {
            let marker = number.map_or("- ".into(), |number| format!("{number}. "));
            number = number.map(|number| number + step);
            let mut item = writer.sentence();
            if depth < 2 && writer.random.u8(..3) == 0 {
                item = item + "\n\n" + &writer.block(depth + 1);
            }
            prefixed(&item, &marker, &" ".repeat(marker.len()))
        })
    }

    fn block(&mut self, depth: usize) -> String {
        match self.random.u8(..20) {
            0 | 1 => format!(
                "{} {}\n\n{}",
                self.pick(&["#", "##", "###"]),
                self.words(3),
                self.paragraph()
            ),
            2 => format!("{}\n{}\n{}", self.words(2), self.pick(&["===", "---"]), self.paragraph()),
            3..=5 => {
                let fence = self.pick(&["```", "```", "~~~", "````"]);
                format!(
                    "{fence}{}\n{}\n{fence}",
                    self.pick(&["rust", "python", ""]),
                    self.some(24, "\n", Self::code_line)
                )
            }
            6 => {
                self.sentence()
                    + "\n\n"
                    + &prefixed(&self.some(8, "\n", |writer| writer.word() + "();"), "    ", "    ")
            }
            7 | 8 => {
                let mut row =
                    |writer: &mut Self| format!("| {} | **{}** |", writer.words(2), writer.word());
                format!("{}\n|---|:-:|\n{}", row(self), self.some(14, "\n", &mut row))
            }
            9..=12 => self.sentence() + "\n\n" + &self.list(depth),
            13 if depth < 2 => {
                prefixed(&self.some(3, "\n\n", |writer| writer.block(depth + 1)), "> ", "> ")
            }
            14 => format!(
                "$$\n{}\n$$",
                self.some(6, "\n", |writer| format!("x^2 = {}", writer.word()))
            ),
            15 => "---\n\n".to_owned() + &self.paragraph(),
            _ => self.paragraph(),
        }
    }
}

fn prefixed(text: &str, first: &str, later: &str) -> String {
    let lines = text.lines().enumerate().map(|(index, line)| {
        [if index == 0 { first } else { later }, line].concat().trim_end().to_owned()
    });
    lines.collect::<Vec<_>>().join("\n")
}
