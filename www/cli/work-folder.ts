/**
 * Lets many commands change one site at once, also from machines that share only a file system.
 *
 * A command prepares its files in `.callscope-unfinished-ID/ID/`. It locks the site by renaming the
 * outer folder to `.callscope-lock`, which fails while that holds another command's folder.
 *
 * Process ids and clocks mean nothing on another machine. So a command shows that it lives by
 * counting in a file, and whoever sees a count stand still for long takes that folder away. This
 * may hit a command that is only slow. That does no harm, since every change to the site is a
 * rename into or out of the folder: all of these now fail, and the command starts again.
 */

import { randomBytes } from "node:crypto";
import {
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmdirSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { INTERRUPTS, warn } from "./terminal";

const UNFINISHED = ".callscope-unfinished-";
const LOCK = ".callscope-lock";
const PULSE = "pulse";

const PULSE_MS = 200;
const POLL_MS = 50;
/** A folder whose count stands still for this long is taken to be abandoned. */
const PATIENCE_MS = 10_000;
const ATTEMPTS = 5;

/** What a command may do while it has the lock. Paths are relative to the site. */
export interface LockedSite {
  /** Moves a file or a folder of the work folder into the site. */
  moveIn(draft: string, path: string): void;
  write(path: string, content: string | Uint8Array): void;
  remove(path: string): void;
}

/** Calls `change`, and again if its folder was taken away. The site's folder must exist. */
export async function changeSite<T>(
  site: string,
  change: (work: WorkFolder) => Promise<T>,
): Promise<T> {
  for (let attempt = 1; ; attempt++) {
    const work = new WorkFolder(site);
    const timer = setInterval(() => work.pulse(), PULSE_MS);
    const interrupt = (signal: NodeJS.Signals) => {
      work.discard();
      process.kill(process.pid, signal);
    };
    for (const signal of INTERRUPTS) process.once(signal, interrupt);
    try {
      // If later attempts did this too, two slow commands could undo each other for ever.
      if (attempt === 1) await work.removeAbandoned();
      return await change(work);
    } catch (error) {
      if (!work.isLost()) throw error;
      const what = "This command stood still for so long that another one removed its drafts.";
      if (attempt === ATTEMPTS) throw new Error(`${what} Run it again when the site is less busy.`);
      warn(`${what} It starts again.`);
    } finally {
      clearInterval(timer);
      work.discard();
      for (const signal of INTERRUPTS) process.off(signal, interrupt);
    }
  }
}

export class WorkFolder {
  readonly #id = randomBytes(8).toString("hex");
  readonly #unlocked: string;
  readonly #lock: string;
  #hasLock = false;
  #count = 0;
  #lastPulse = 0;
  #draftCount = 0;

  constructor(private readonly site: string) {
    [this.#unlocked, this.#lock] = [join(site, UNFINISHED + this.#id), join(site, LOCK)];
    mkdirSync(this.pathOf(""), { recursive: true });
    writeFileSync(this.pathOf(PULSE), "0");
  }

  /** Where a draft of this name lies. That changes when the lock is taken. */
  pathOf(draft: string): string {
    return join(this.#hasLock ? this.#lock : this.#unlocked, this.#id, draft);
  }

  /** Only the constructor makes the pulse's file, so a folder that was made anew lacks it. */
  isLost(): boolean {
    return !existsSync(this.pathOf(PULSE));
  }

  pulse(): void {
    if (performance.now() - this.#lastPulse < PULSE_MS / 2) return;
    this.#lastPulse = performance.now();
    try {
      writeFileSync(this.pathOf(PULSE), String(++this.#count), { flag: "r+" });
    } catch {
      // A lost folder shows at the next change, where it can be acted on.
    }
  }

  /**
   * Waits for the lock, which is then held until the folder is discarded. `change` is not
   * asynchronous, so that Ctrl+C can't come between its steps.
   */
  async withLock<T>(change: (locked: LockedSite) => T): Promise<T> {
    while (!this.#tryLock()) {
      const holders = namesIn(this.#lock);
      for (const id of holders) {
        const folder = join(this.#lock, id);
        if (await standsStill(folder, join(folder, PULSE))) this.#takeAway(folder);
      }
      if (holders.length === 0) await sleep(POLL_MS);
      removeIfEmpty(this.#lock);
    }
    if (this.isLost()) throw new Error("The drafts are incomplete.");
    const moveIn = (draft: string, path: string) => {
      this.pulse();
      mkdirSync(dirname(join(this.site, path)), { recursive: true });
      renameSync(this.pathOf(draft), join(this.site, path));
    };
    return change({
      moveIn,
      write: (path, content) => {
        const draft = this.#newDraft();
        writeFileSync(this.pathOf(draft), content);
        moveIn(draft, path);
      },
      remove: (path) => {
        this.pulse();
        renameSync(join(this.site, path), this.pathOf(this.#newDraft()));
      },
    });
  }

  /** What a killed command has left would become public with the site, source code included. */
  async removeAbandoned(): Promise<void> {
    const others = readdirSync(this.site).filter(
      (name) => name.startsWith(UNFINISHED) && name !== UNFINISHED + this.#id,
    );
    const remove = async (name: string) => {
      const folder = join(this.site, name);
      const pulse = join(folder, name.slice(UNFINISHED.length), PULSE);
      try {
        if (await standsStill(folder, pulse)) this.#takeAway(folder);
      } catch (error) {
        warn((error as Error).message);
      }
    };
    await Promise.all(others.map(remove));
  }

  /** Gives up the lock, and deletes the drafts and all that was removed from the site. */
  discard(): void {
    if (this.#hasLock) {
      renameUnlessGone(this.pathOf(""), this.#unlocked);
      removeIfEmpty(this.#lock);
      this.#hasLock = false;
    }
    rmSync(this.#unlocked, { recursive: true, force: true, maxRetries: 3 });
  }

  #newDraft(): string {
    return `draft-${this.#draftCount++}`;
  }

  #tryLock(): boolean {
    try {
      renameSync(this.#unlocked, this.#lock);
      this.#hasLock = true;
    } catch (error) {
      const { code = "" } = error as NodeJS.ErrnoException;
      // Windows has no code of its own for a folder that is in the way.
      const isTaken = process.platform === "win32" && code === "EPERM";
      if (!isTaken && !["ENOTEMPTY", "EEXIST"].includes(code)) throw error;
    }
    return this.#hasLock;
  }

  /** The rename takes it from its owner in one step. Deleting it in place would take many. */
  #takeAway(folder: string): void {
    const taken = this.pathOf(this.#newDraft());
    try {
      renameUnlessGone(folder, taken);
    } catch (error) {
      const { code } = error as NodeJS.ErrnoException;
      throw new Error(
        `${folder} is left from a command that was killed, and can't be removed (${code}). ` +
          "Have its owner delete it.",
      );
    }
    rmSync(taken, { recursive: true, force: true, maxRetries: 3 });
  }
}

/** Waits until the count in the file `pulse` moves, the folder goes, or patience ends. */
async function standsStill(folder: string, pulse: string): Promise<boolean> {
  // The content is read since NFS checks it at each opening, while it keeps a file's times for long.
  const count = () => {
    try {
      return readFileSync(pulse, "utf8");
    } catch {
      return undefined;
    }
  };
  const first = count();
  // Counting the pauses leaves out any time in which this process stood still itself.
  for (let waited = 0; waited < PATIENCE_MS; waited += POLL_MS) {
    if (waited === PATIENCE_MS / 2) warn(`Waiting to see whether a command still uses ${folder}.`);
    await sleep(POLL_MS);
    if (!existsSync(folder) || count() !== first) return false;
  }
  return true;
}

function namesIn(folder: string): string[] {
  try {
    return readdirSync(folder);
  } catch (error) {
    if (isGone(error)) return [];
    throw error;
  }
}

function renameUnlessGone(from: string, to: string): void {
  try {
    renameSync(from, to);
  } catch (error) {
    if (!isGone(error)) throw error;
  }
}

function isGone(error: unknown): boolean {
  return ["ENOENT", "ESTALE"].includes((error as NodeJS.ErrnoException).code ?? "");
}

export function removeIfEmpty(folder: string): void {
  try {
    rmdirSync(folder);
  } catch {
    // It holds something, or is gone already.
  }
}
