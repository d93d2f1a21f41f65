// What the drivers of Firefox and WebKit share. Playwright can't drive the builds that Debian ships.

import { spawn } from "node:child_process";
import { once } from "node:events";

/**
 * The WebDriver commands in use, by their names in Firefox's Marionette protocol, each with its
 * method and path in WebDriver over HTTP. Parameters and results are the same in both.
 */
export const COMMANDS = {
  Navigate: "POST url",
  GetCurrentURL: "GET url",
  ExecuteScript: "POST execute/sync",
  FindElement: "POST element",
  ElementClick: "POST element/:id/click",
  ElementSendKeys: "POST element/:id/value",
  PerformActions: "POST actions",
  SetWindowRect: "POST window/rect",
};

export interface Driver {
  send(command: keyof typeof COMMANDS, parameters?: object): Promise<unknown>;
  /** Runs `action`, and returns the bytes of the download that it starts. */
  download(action: () => Promise<unknown>): Promise<Buffer>;
}

export interface Engine {
  /** The programs that must be on the PATH. */
  programs: string[];
  /** Starts the browser with its files in `folder`. Whatever must be ended is given to `onStop`. */
  start(folder: string, onStop: (stop: () => unknown) => void): Promise<Driver>;
}

/** Starts a program that keeps its settings and caches in `home`, and not among the user's own. */
export function startProgram(program, args, home, env = {}) {
  const child = spawn(program, args, {
    stdio: ["ignore", "pipe", "pipe"],
    env: { PATH: process.env.PATH, LANG: "C.UTF-8", HOME: home, ...env },
  });
  let log = "";
  for (const stream of [child.stdout, child.stderr]) stream.on("data", (text) => (log += text));
  const exit = once(child, "exit");
  return {
    /** Waits until `probe` gives a value, and fails with the program's output if that ends first. */
    async until(probe) {
      while (child.exitCode === null && child.signalCode === null) {
        const value = await probe(log);
        if (value) return value;
        await new Promise((resolve) => setTimeout(resolve, 50));
      }
      throw new Error(`${program} has ended:\n${log}`);
    },
    async stop() {
      child.kill();
      await exit;
    },
  };
}
