//! The part of `printf` that HPCToolkit uses for metrics: `%6.2f %%`, `%.2e`.

const MOST_DIGITS: usize = 30;

pub struct NumberFormat {
    before: String,
    after: String,
    precision: usize,
    conversion: char,
    has_sign: bool,
}

impl NumberFormat {
    /// A width is ignored, since the table lines its columns up.
    pub fn parse(text: &str) -> Option<Self> {
        let text = text.replace("%%", "\0");
        let (before, rest) = text.split_once('%')?;
        let (options, rest) = rest.split_at(rest.find(|c: char| !"#0123456789- +',.".contains(c))?);
        let conversion = rest.chars().next()?.to_ascii_lowercase();
        let after =
            rest.get(1..).filter(|after| "efgd".contains(conversion) && !after.contains('%'))?;
        let precision = match options.split_once('.') {
            _ if conversion == 'd' => 0,
            Some((_, digits)) => digits.parse().ok().filter(|&digits| digits <= MOST_DIGITS)?,
            None => 6,
        };
        let [before, after] = [before, after].map(|text| text.replace('\0', "%"));
        Some(Self { before, after, precision, conversion, has_sign: options.contains('+') })
    }

    pub fn apply(&self, value: f64) -> String {
        let scientific = |precision: usize| {
            let text = format!("{value:.precision$e}");
            let (digits, exponent) = text.split_once('e').unwrap_or((&text, "0"));
            (digits.to_owned(), exponent.parse::<i32>().unwrap_or(0))
        };
        let is_general = self.conversion == 'g';
        let significant = self.precision.max(1);
        let (digits, exponent) =
            scientific(if is_general { significant - 1 } else { self.precision });
        let (mut digits, exponent) = match self.conversion {
            'g' if (-4..significant as i32).contains(&exponent) => {
                (format!("{value:.*}", (significant as i32 - 1 - exponent) as usize), String::new())
            }
            'e' | 'g' => (digits, format!("e{exponent:+03}")),
            _ => (format!("{value:.*}", self.precision), String::new()),
        };
        if is_general && digits.contains('.') {
            digits.truncate(digits.trim_end_matches('0').trim_end_matches('.').len());
        }
        let sign = if self.has_sign && value >= 0.0 { "+" } else { "" };
        format!("{}{sign}{digits}{exponent}{}", self.before, self.after)
    }
}
