//! The colours of boxes in a figure. They are those of the page's light theme, which
//! `www/src/ui/colours.ts` computes for its canvases.

use super::Caption;
use crate::profile::Kind;

pub const MATCHED: &str = "#ffd452";

const HUES: [f64; 13] = [25., 45., 62., 80., 105., 140., 168., 195., 225., 252., 280., 315., 355.];

/// Björn Ottosson's matrices, from Oklab to cone responses and from those to linear sRGB.
const TO_CONES: [[f64; 3]; 3] =
    [[1.0, 0.3963, 0.2158], [1.0, -0.1056, -0.0639], [1.0, -0.0895, -1.2915]];
const TO_RGB: [[f64; 3]; 3] =
    [[4.0767, -3.3077, 0.231], [-1.2684, 2.6098, -0.3413], [-0.0042, -0.7034, 1.7076]];

/// Each function has a colour of its own. Other kinds are grey, so that functions stand out.
pub fn of_caption(Caption { kind, family, tint, .. }: &Caption) -> String {
    if let Some(tint) = tint.filter(|_| *kind != Kind::Root) {
        return of_tint(0.82, tint);
    }
    let hash = hash(family);
    let hue = HUES[hash as usize % HUES.len()];
    match kind {
        Kind::Loop => hex(0.83, 0.025, 255.0),
        Kind::Line | Kind::Scope => hex(0.94, 0.006, 255.0),
        Kind::Root | Kind::Entry => hex(0.9, 0.01, 255.0),
        Kind::Inlined => hex(0.91, 0.045, hue),
        _ => hex(0.82 + f64::from((hash >> 8) % 3) * 0.025, 0.08, hue),
    }
}

pub fn of_tint(lightness: f64, [chroma, hue]: [f64; 2]) -> String {
    hex(lightness, chroma, hue)
}

/// For a shade from -1 to 1: from blue through grey to orange, which stay apart in the common forms
/// of colour blindness. NaN is grey.
pub fn of_shade(shade: f32) -> String {
    let strength = if shade.is_nan() { 0.0 } else { f64::from(shade).abs().sqrt() };
    hex(0.93 - 0.2 * strength, 0.15 * strength, if shade < 0.0 { 250.0 } else { 55.0 })
}

/// FNV-1a over UTF-16 units, since those are what the page's strings consist of.
fn hash(text: &str) -> u32 {
    let mix = |value: u32, unit: u16| (value ^ u32::from(unit)).wrapping_mul(16_777_619);
    let value = text.encode_utf16().fold(2_166_136_261, mix);
    value ^ (value >> 15)
}

/// An Oklch colour as `#rrggbb`: few programs that read SVG know Oklch.
fn hex(lightness: f64, chroma: f64, hue: f64) -> String {
    let times =
        |matrix: [[f64; 3]; 3], [x, y, z]: [f64; 3]| matrix.map(|[a, b, c]| a * x + b * y + c * z);
    let (sin, cos) = hue.to_radians().sin_cos();
    let cones = times(TO_CONES, [lightness, chroma * cos, chroma * sin]);
    let [red, green, blue] = times(TO_RGB, cones.map(|cone| cone.powi(3))).map(|linear| {
        let encoded = if linear <= 0.0031308 {
            12.92 * linear
        } else {
            1.055 * linear.powf(1.0 / 2.4) - 0.055
        };
        (255.0 * encoded.clamp(0.0, 1.0)).round() as u8
    });
    format!("#{red:02x}{green:02x}{blue:02x}")
}

#[cfg(test)]
mod tests {
    #[test]
    fn oklch_becomes_srgb() {
        // CSS Color 4 gives these for white, black and red.
        assert_eq!(super::hex(1.0, 0.0, 0.0), "#ffffff");
        assert_eq!(super::hex(0.0, 0.0, 0.0), "#000000");
        assert_eq!(super::hex(0.62796, 0.25768, 29.234), "#ff0000");
    }
}
