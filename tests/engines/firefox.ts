// Drives Firefox through Marionette, its built-in form of WebDriver, so no geckodriver is needed.

import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { connect } from "node:net";
import { join } from "node:path";
import { findOnPath } from "../../scripts/run.mjs";
import { type Engine, startProgram } from "./driver";

const PROGRAM = findOnPath("firefox-esr") ? "firefox-esr" : "firefox";

/** A message is `LENGTH:JSON`. A call is `[0, id, name, parameters]`. */
function marionetteAt(port) {
  const socket = connect(port, "127.0.0.1");
  const waiting = new Map();
  let [unread, lastId] = [Buffer.alloc(0), 0];
  socket.on("data", (bytes) => {
    unread = Buffer.concat([unread, bytes]);
    for (let colon = unread.indexOf(":"); colon > 0; colon = unread.indexOf(":")) {
      const end = colon + 1 + Number(unread.subarray(0, colon));
      if (unread.length < end) return;
      // An answer is `[1, id, error, result]`. The greeting is an object, and has no id.
      const { 1: id, 2: error, 3: result } = JSON.parse(unread.toString("utf8", colon + 1, end));
      unread = unread.subarray(end);
      if (error) waiting.get(id).reject(new Error(`${error.error}: ${error.message}`));
      else waiting.get(id)?.resolve(result?.value);
    }
  });
  // Every error is followed by the closing, which rejects the calls that still wait.
  socket.on("error", () => {});
  socket.on("close", () => {
    for (const { reject } of waiting.values()) reject(new Error("Firefox has ended."));
  });
  return (command, parameters = {}) =>
    new Promise((resolve, reject) => {
      waiting.set(++lastId, { resolve, reject });
      const call = JSON.stringify([0, lastId, `WebDriver:${command}`, parameters]);
      socket.write(`${Buffer.byteLength(call)}:${call}`);
    });
}

export const firefox: Engine = {
  programs: [PROGRAM],

  async start(folder, onStop) {
    const [profile, downloads] = [join(folder, "profile"), join(folder, "downloads")];
    for (const path of [profile, downloads]) mkdirSync(path);
    const preferences = {
      // Firefox then picks a free port, and writes its number into the profile.
      "marionette.port": 0,
      "browser.download.folderList": 2,
      "browser.download.dir": downloads,
      "browser.download.alwaysOpenPanel": false,
      // Firefox's own services must not reach the network, and the tests' hosts need no names.
      "network.dns.disabled": true,
    };
    writeFileSync(
      join(profile, "user.js"),
      Object.entries(preferences)
        .map(([name, value]) => `user_pref("${name}", ${JSON.stringify(value)});\n`)
        .join(""),
    );
    const args = ["--headless", "--marionette", "--no-remote", "--profile", profile];
    const program = startProgram(PROGRAM, args, folder);
    onStop(program.stop);
    const portFile = join(profile, "MarionetteActivePort");
    const send = marionetteAt(
      await program.until(() => existsSync(portFile) && Number(readFileSync(portFile, "utf8"))),
    );
    await send("NewSession");
    return {
      send,
      async download(action) {
        await action();
        // While a download is under way, it is an empty file with a `.part` file beside it.
        return await program.until(() => {
          const [name, other] = readdirSync(downloads);
          if (!name || other || name.endsWith(".part")) return undefined;
          const bytes = readFileSync(join(downloads, name));
          if (bytes.length === 0) return undefined;
          rmSync(join(downloads, name));
          return bytes;
        });
      },
    };
  },
};
