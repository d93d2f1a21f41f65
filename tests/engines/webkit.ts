// Drives WebKitGTK's MiniBrowser through WebDriver. It has no headless mode, so it draws on Xvfb.

import { freePorts } from "../support/hosts";
import { COMMANDS, type Driver, type Engine, startProgram } from "./driver";

async function request(method, address, parameters = {}) {
  const body = method === "POST" ? JSON.stringify(parameters) : undefined;
  const response = await fetch(address, { method, body });
  const { value } = await response.json();
  if (!response.ok) throw new Error(`${value.error}: ${value.message}`);
  return value;
}

/**
 * Runs in the page. MiniBrowser asks where to save a download in a dialog that WebDriver can't
 * answer, so the Blob is taken from the link that the page clicks.
 */
function catchDownload() {
  const [blobs, createObjectURL] = [new Map(), URL.createObjectURL];
  URL.createObjectURL = (blob) => {
    const address = createObjectURL(blob);
    blobs.set(address, blob);
    return address;
  };
  window.caughtDownload = new Promise((resolve) => {
    HTMLAnchorElement.prototype.click = function () {
      const reader = new FileReader();
      reader.onload = () => resolve(reader.result.split(",")[1]);
      reader.readAsDataURL(blobs.get(this.href));
    };
  });
}

export const webkit: Engine = {
  programs: ["WebKitWebDriver", "Xvfb"],

  async start(folder, onStop) {
    // With `-displayfd 1`, Xvfb picks a free display and prints its number.
    const screen = startProgram(
      "Xvfb",
      ["-displayfd", "1", "-screen", "0", "1600x1200x24"],
      folder,
    );
    onStop(screen.stop);
    const [display] = await screen.until((log) => /^\d+$/m.exec(log));
    const [port] = await freePorts(1);
    const program = startProgram("WebKitWebDriver", [`--port=${port}`], folder, {
      DISPLAY: `:${display}`,
      // Without a GPU, plain drawing is much quicker than emulated OpenGL.
      WEBKIT_DISABLE_COMPOSITING_MODE: "1",
      NO_AT_BRIDGE: "1",
    });
    onStop(program.stop);
    const origin = `http://127.0.0.1:${port}`;
    await program.until(() => request("GET", `${origin}/status`).catch(() => undefined));
    const { sessionId } = await request("POST", `${origin}/session`, { capabilities: {} });
    const session = `${origin}/session/${sessionId}`;
    onStop(() => request("DELETE", session));

    const send: Driver["send"] = (command, { id, ...parameters } = {}) => {
      const [method, path] = COMMANDS[command].split(" ");
      return request(method, `${session}/${path.replace(":id", id)}`, parameters);
    };
    return {
      send,
      async download(action) {
        await send("ExecuteScript", { script: `(${catchDownload})()`, args: [] });
        await action();
        const script = "return window.caughtDownload";
        return Buffer.from(await send("ExecuteScript", { script, args: [] }), "base64");
      },
    };
  },
};
