/** Runs the command, and listens for it if it serves. */

import { spawn } from "node:child_process";
import { randomBytes } from "node:crypto";
import { readdirSync, readFileSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { pipeline } from "node:stream";
import { fileURLToPath } from "node:url";
import { receiveMessageOnPort } from "node:worker_threads";
import {
  type CommandReply,
  type CommandServer,
  initSync,
  type NodeHost,
  runCommand,
} from "../pkg/callscope";
import { NODE_FILES, sleep } from "./files";
import { FLAGS, type WorkerData } from "./threads";

const PAGE = join(fileURLToPath(import.meta.url), "../../dist");

export function runInWorker(data: WorkerData): void {
  const wasm = readdirSync(join(PAGE, "assets")).find((name) => name.endsWith(".wasm"));
  if (!wasm) throw new Error(`${PAGE} has no wasm. Install Callscope again.`);
  initSync({ module: readFileSync(join(PAGE, "assets", wasm)) });
  const outcome = runCommand(hostOf(data), data.args);
  // In a worker, this ends only the worker. The main thread passes the status on.
  if (typeof outcome === "number") process.exit(outcome);
  listen(outcome);
}

function hostOf({ http, flags }: WorkerData): NodeHost {
  return {
    files: NODE_FILES,
    pageFolder: PAGE,
    resolve: (address, base) =>
      URL.canParse(address, base) ? new URL(address, base).href : undefined,
    fetch(requests) {
      Atomics.store(flags, FLAGS.hasOutcomes, 0);
      http.postMessage(requests);
      Atomics.wait(flags, FLAGS.hasOutcomes, 0);
      return receiveMessageOnPort(http)?.message;
    },
    variable: (name) => process.env[name],
    sleep,
    random: () => randomBytes(8).readBigUInt64LE(),
    deferInterrupts: () => Atomics.store(flags, FLAGS.defersInterrupts, 1),
    isInterrupted: () => Atomics.load(flags, FLAGS.isInterrupted) === 1,
    showInBrowser(address) {
      const openers: Partial<Record<NodeJS.Platform, string>> = {
        darwin: "open",
        win32: "explorer",
      };
      const opener = openers[process.platform] ?? "xdg-open";
      // On a machine with no desktop, the printed address is all there is.
      spawn(opener, [address], { stdio: "ignore", detached: true })
        .on("error", () => {})
        .unref();
    },
  };
}

function listen(command: CommandServer): void {
  // A JupyterHub's cookies can exceed Node's 16 KiB.
  const server = createServer(
    { maxHeaderSize: 128 << 10 },
    ({ method = "", url = "", headers }, response) => {
      const pairs = Object.entries(headers).map(([name, value]): [string, string] => [
        name,
        `${value}`,
      ]);
      const reply = command.answer(method, url, pairs);
      response.writeHead(reply.status(), reply.headers().flat());
      pipeline(bodyOf(reply), response, () => {});
    },
  );
  server.on("error", (error: NodeJS.ErrnoException) =>
    process.exit(command.refusePort(`${error.code}`)),
  );
  server.listen(command.port(), "127.0.0.1", () =>
    command.announce((server.address() as AddressInfo).port),
  );
}

function* bodyOf(reply: CommandReply): Generator<Uint8Array> {
  try {
    for (let piece = reply.piece(); piece; piece = reply.piece()) yield piece;
  } finally {
    reply.free();
  }
}
