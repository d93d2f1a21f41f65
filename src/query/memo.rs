//! A cache of one value, which can't go stale because it is found by all that it depends on.

#[derive(Clone)]
pub struct Memo<K, V>(Option<(K, V)>);

impl<K, V> Default for Memo<K, V> {
    fn default() -> Self {
        Self(None)
    }
}

impl<K: PartialEq, V> Memo<K, V> {
    /// `compute` is called unless the last call had an equal key.
    pub fn get(&mut self, key: K, compute: impl FnOnce() -> V) -> &V {
        // The old value goes first, so that the two are never in memory together.
        self.0.take_if(|(known, _)| *known != key);
        &self.0.get_or_insert_with(|| (key, compute())).1
    }
}
