/** `callscope open`: serves the page and the inputs to this machine's browser. */

import { spawn } from "node:child_process";
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { parseArgs } from "node:util";
import { MANIFEST_NAME, writeManifest } from "../src/host/manifest";
import { pageFiles, startCore } from "./built-page";
import { filesOnDisk } from "./disk";
import { DiskFile } from "./disk-file";
import { inMemory, type Resource } from "./resource";
import { answer } from "./server";
import { sharedFiles } from "./shared-files";
import { wholeNumber } from "./terminal";
import { RUN_FLAGS, runOptions } from "./viewing";

export async function open(args: string[]): Promise<void> {
  const { values, positionals } = parseArgs({
    args,
    allowPositionals: true,
    options: { ...RUN_FLAGS, port: { type: "string" }, "no-browser": { type: "boolean" } },
  });
  const port = wholeNumber("--port", values.port, 65_535) ?? 0;

  const resources = new Map<string, Resource>();
  for (const [path, location] of pageFiles()) {
    const file = new DiskFile(location, path, true);
    file.pin();
    resources.set(path, file);
  }
  if (positionals.length > 0) {
    startCore();
    const files = sharedFiles(filesOnDisk(positionals, "freely"), values.labels);
    for (const { path, file } of files) resources.set(`data/${path}`, file);
    const entries = files.map(({ path, argument, file }) => ({ path, argument, size: file.size }));
    const manifest = writeManifest({ files: entries, options: runOptions(values) });
    resources.set(`data/${MANIFEST_NAME}`, inMemory(Buffer.from(manifest)));
  }

  // Other users of a login node can reach its loopback too, but can't guess this prefix.
  const prefix = `/${randomBytes(16).toString("hex")}/`;
  const server = createServer((request, response) => answer(request, response, prefix, resources));
  await once(server.listen(port, "127.0.0.1"), "listening").catch((error) => {
    throw new Error(
      `Port ${port} can't be used (${error.code}). With --port 0, a free one is picked.`,
    );
  });

  const fragment = positionals.length > 0 ? "#url=data/" : "";
  const address = `http://127.0.0.1:${(server.address() as AddressInfo).port}${prefix}${fragment}`;
  console.log(address);
  console.error("Callscope is at this address until you press Ctrl+C.");
  if (!values["no-browser"]) showInBrowser(address);
}

function showInBrowser(address: string): void {
  const openers: Partial<Record<NodeJS.Platform, string>> = { darwin: "open", win32: "explorer" };
  const opener = spawn(openers[process.platform] ?? "xdg-open", [address], {
    stdio: "ignore",
    detached: true,
  });
  // On a machine with no desktop, the printed address is all there is.
  opener.on("error", () => {}).unref();
}
