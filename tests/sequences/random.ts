/** Random choices that follow from a seed alone, so that a failure can be run again. */

export class Random {
  #state: number;

  constructor(seed: number | string) {
    this.#state = [...String(seed)].reduce(
      (hash, letter) => Math.imul(hash ^ letter.charCodeAt(0), 0x01000193),
      0x811c9dc5,
    );
  }

  /** From 0 up to, but not including, 1. The generator is Mulberry32. */
  fraction(): number {
    this.#state = (this.#state + 0x6d2b79f5) | 0;
    let bits = Math.imul(this.#state ^ (this.#state >>> 15), this.#state | 1);
    bits ^= bits + Math.imul(bits ^ (bits >>> 7), bits | 61);
    return ((bits ^ (bits >>> 14)) >>> 0) / 2 ** 32;
  }

  below(limit: number): number {
    return Math.floor(this.fraction() * limit);
  }

  chance(share = 0.5): boolean {
    return this.fraction() < share;
  }

  pick<const T>(choices: readonly T[]): T {
    if (choices.length === 0) throw new NothingToPick();
    return choices[this.below(choices.length)] as T;
  }

  shuffled<T>(items: readonly T[]): T[] {
    const keyed = items.map((item) => ({ item, key: this.fraction() }));
    return keyed.sort((a, b) => a.key - b.key).map(({ item }) => item);
  }
}

/** The screen offers nothing of the kind that a step needs, such as a formula to remove. */
export class NothingToPick extends Error {}
