//! Gives a trace's costliest functions strong colours that differ.

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashSet};

use crate::output::Caption;
use crate::output::colours::of_tint;
use crate::profile::Sorting;
use crate::profile::statistics::descending;
use crate::query::Colouring;
use crate::views::trace::FIRST_FUNCTION;

/// After a blue and an orange, each is the colour that lies furthest in Oklab from all before it, as
/// seen with normal vision, protanopia, deuteranopia and tritanopia (Machado et al., 2009). All are
/// of a middling lightness, so that they suit both themes.
const STRONG: [&str; 24] = [
    "#2b6cd4", "#f0902a", "#99001b", "#00eafc", "#bd90fc", "#cfe12d", "#877500", "#6c1b99",
    "#d84887", "#63bd87", "#f3a2bd", "#0099b4", "#a23fab", "#1b7551", "#7e3663", "#c6755a",
    "#8775f3", "#6ce17e", "#994824", "#bd3f51", "#e16ccf", "#90bdfc", "#5a4887", "#d8bd3f",
];

/// The number of each caption that has a strong or a pinned colour, and that colour. `shares` must
/// be those of the whole trace, so that a zoom changes no colour.
pub fn colours(
    captions: &[Caption],
    shares: &[(u32, f64)],
    colouring: Colouring,
    pinned: &[(String, String)],
) -> Vec<(u32, String)> {
    if colouring == Colouring::Category {
        let colour = |(number, own): (u32, &Caption)| Some((number, of_tint(0.72, own.tint?)));
        return (FIRST_FUNCTION..).zip(captions).filter_map(colour).collect();
    }
    // Anyone can write a link, and its colours go into the page's styles.
    let is_colour = |text: &str| {
        text.strip_prefix('#')
            .is_some_and(|own| own.len() == 6 && own.bytes().all(|digit| digit.is_ascii_hexdigit()))
    };
    let pinned: IndexMap<_, _, FxBuildHasher> = pinned
        .iter()
        .filter(|pin| is_colour(&pin.1))
        .map(|(name, colour)| (&**name, &**colour))
        .collect();
    let key = |index: usize| match colouring {
        Colouring::Name => (index, ""),
        Colouring::Module | Colouring::Category => (0, &*captions[index].family),
    };
    let mut ranked = IndexMap::<_, _, FxBuildHasher>::default();
    let functions =
        shares.iter().filter_map(|own| Some((own.0.checked_sub(FIRST_FUNCTION)? as usize, own.1)));
    let mut functions = Vec::from_iter(functions);
    // The numbers depend on the zoom, so they must not break ties.
    functions.order_by_key(|&(index, share)| (descending(share), &captions[index].name));
    for (index, _) in functions {
        if let Some(&colour) = STRONG.get(ranked.len()) {
            ranked.entry(key(index)).or_insert(colour);
        }
    }
    // A function whose colour is pinned to another takes one that is free.
    let is_pinned = |index: &usize| pinned.contains_key(&*captions[*index].name);
    let unpinned = || (0..captions.len()).filter(|index| !is_pinned(index));
    let taken: FxHashSet<_> = pinned.values().copied().collect();
    let used: FxHashSet<_> =
        unpinned().filter_map(|index| ranked.get(&key(index)).copied()).collect();
    let mut free =
        STRONG.into_iter().filter(|colour| !used.contains(colour) && !taken.contains(colour));
    ranked.retain(|_, colour| {
        let is_disputed = taken.contains(colour) && used.contains(colour);
        !is_disputed || free.next().map(|other| *colour = other).is_some()
    });
    let colour = |index: usize| pinned.get(&*captions[index].name).or(ranked.get(&key(index)));
    (0..captions.len())
        .filter_map(|index| Some((FIRST_FUNCTION + index as u32, colour(index)?.to_string())))
        .collect()
}
