#!/usr/bin/env node
/**
 * Node as the host of the `callscope` command, which is in the page's wasm. The command blocks, so
 * it runs in a worker. The main thread stays free for signals and for HTTP, which never block.
 */

import { isMainThread, workerData } from "node:worker_threads";
import { startCommand } from "./main-thread";
import { runInWorker } from "./worker";

if (isMainThread) startCommand(new URL(import.meta.url), process.argv.slice(2));
else runInWorker(workerData);
