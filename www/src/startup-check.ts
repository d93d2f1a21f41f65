/**
 * Says what to do where Callscope can't run, in place of a blank page.
 *
 * This is a classic script of its own, built for old browsers, since the page's module neither loads
 * from disk nor parses in them. So it imports nothing, and calls only what they have. It removes
 * `#app`, which tells the page not to start.
 */

// The block keeps these names out of the global scope.
{
  /** A module with one function, `(result v128) (i8x16.splat (i32.const 0))`. */
  const SIMD_MODULE = [
    0, 97, 115, 109, 1, 0, 0, 0, 1, 5, 1, 96, 0, 1, 123, 3, 2, 1, 0, 10, 8, 1, 6, 0, 65, 0, 253, 15,
    11,
  ];
  const BROWSERS = "Chrome or Edge 120, Firefox 115, Safari 17, or a later version";

  /** These are the newest features in use. A browser that has them has the others too. */
  const isRecent = () =>
    "canParse" in URL && "toReversed" in Array.prototype && "DecompressionStream" in window;

  /** A heading and its paragraphs. Text between backticks is shown as code. */
  const obstacle = (): [string, ...string[]] | undefined => {
    if (location.protocol === "file:" && !document.getElementById("offline-copy")) {
      return [
        "This page needs a web server",
        "A browser doesn't run Callscope from a folder on disk. Do one of these:",
        "Run `callscope open PROFILE`, which serves the page and opens it.",
        "Serve this folder: run `python3 -m http.server --bind 127.0.0.1` in it, and go to `http://127.0.0.1:8000/`.",
        "Use a copy that was made with “Save as one HTML file”. That does open from disk.",
      ];
    }
    if (!isRecent()) {
      return [
        "This browser is too old for Callscope",
        `Update it, or open this page in ${BROWSERS}.`,
      ];
    }
    if (typeof WebAssembly !== "object" || !WebAssembly.validate(new Uint8Array(SIMD_MODULE))) {
      return [
        "Callscope needs WebAssembly with SIMD",
        "It is turned off in this browser, as in Safari's Lockdown Mode, or the processor lacks it.",
        "Allow it for this page, or open the page in another browser or on another machine.",
      ];
    }
    return undefined;
  };

  const [app, lines] = [document.getElementById("app"), obstacle()];
  if (app && lines) {
    const message = document.createElement("main");
    message.setAttribute("role", "alert");
    // The style sheet doesn't load from disk, and the security policy forbids a style attribute.
    message.style.cssText =
      "max-width: 40em; margin: 15vh auto; padding: 0 1em; font: 16px/1.5 sans-serif";
    lines.forEach((line, index) => {
      const block = message.appendChild(document.createElement(index === 0 ? "h1" : "p"));
      block.style.margin = "0.7em 0";
      line.split("`").forEach((text, place) => {
        block.appendChild(document.createElement(place % 2 ? "code" : "span")).textContent = text;
      });
    });
    document.body.replaceChild(message, app);
  }
}
