/**
 * The hosted files that the core has tried to read and could not. The core goes on without them
 * where it can, so this is the one place that knows of every such failure.
 */
export class FailedReads {
  /** It only grows, so a caller can tell whether a read has failed during its own work. */
  count = 0;
  onChange: (summary: string | undefined) => void = () => {};
  #messages = new Map<string, string>();

  add(url: URL, message: string): void {
    this.count++;
    this.#change(() => this.#messages.set(url.href, message));
  }

  remove(url: URL): void {
    this.#change(() => this.#messages.delete(url.href));
  }

  clear(): void {
    this.#change(() => this.#messages.clear());
  }

  #change(change: () => void): void {
    const before = this.#summary();
    change();
    if (this.#summary() !== before) this.onChange(this.#summary());
  }

  #summary(): string | undefined {
    const [first] = this.#messages.values();
    const more = this.#messages.size - 1;
    return more > 0 ? `${first}\n${more} more ${more > 1 ? "files" : "file"} failed too.` : first;
  }
}
