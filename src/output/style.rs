//! Colour in text for a terminal.

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Style {
    #[default]
    Plain,
    Coloured,
}

#[derive(Clone, Copy)]
pub enum Tone {
    Usual,
    Heading,
    Hot,
    Warm,
    Faint,
}

impl Tone {
    /// For a cost that is this share of the total.
    pub fn of_share(share: f64) -> Self {
        match share.abs() {
            0.25.. => Self::Hot,
            0.05.. => Self::Warm,
            _ => Self::Usual,
        }
    }
}

impl Style {
    /// The colours are among the terminal's own eight, so that they suit its background.
    pub fn paint(self, tone: Tone, text: &str) -> String {
        let code = match (self, tone) {
            (Self::Plain, _) | (_, Tone::Usual) => return text.to_owned(),
            (_, Tone::Heading) => 1,
            (_, Tone::Faint) => 2,
            (_, Tone::Hot) => 31,
            (_, Tone::Warm) => 33,
        };
        format!("\x1b[{code}m{text}\x1b[0m")
    }
}
