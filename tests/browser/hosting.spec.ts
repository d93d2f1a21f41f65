import { execFileSync } from "node:child_process";
import { cpSync, statSync } from "node:fs";
import { gzipSync } from "node:zlib";
import { callscope, corpus, fixture } from "../support/command";
import { link, serveBytes, test } from "../support/hosts";
import { expect, scratch } from "../support/page";

const FIXTURES = fixture("");
const TOTAL = /8\.25 s/;

function publish(...args) {
  const { status, stderr, stdout } = callscope("publish", ...args, "--out", scratch("site"));
  expect(status, stderr).toBe(0);
  return stdout;
}

test("a published site opens under a sub-path, by range, from its own origin alone", async ({
  page,
  visitor: viewer,
  hosts,
}) => {
  publish(fixture("synthetic-v4"));
  const nginx = await hosts.nginx(scratch("site"));
  const requests = [];
  page.on("request", (request) => requests.push(request.url()));
  // Only the summary needs the trace, for the elapsed time. All else must open while it is held back.
  const trace = new Promise((resolve) => page.route("**/trace.db", resolve));
  await page.goto(nginx.site);
  await expect(viewer.row("<total>")).toHaveText(TOTAL);
  expect(requests.filter((url) => !url.startsWith(nginx.site) && !url.startsWith("blob:"))).toEqual(
    [],
  );
  expect(nginx.bytesSent("profile.db")).toBeLessThan(
    statSync(fixture("synthetic-v4/profile.db")).size / 2,
  );
  await expect(viewer.row("<total>").locator(".sketch")).toBeVisible();
  expect(nginx.bytesSent("cct.db")).toBeLessThan(statSync(fixture("synthetic-v4/cct.db")).size / 2);
  expect(nginx.bytesSent("trace.db")).toBe(0);
  await (await trace).continue();
  await expect(page.getByLabel("Findings", { exact: true })).toContainText("elapsed");
  await expect
    .poll(() => nginx.bytesSent("trace.db"))
    .toBe(statSync(fixture("synthetic-v4/trace.db")).size);
});

test("findings on a small hosted database take few requests, and none twice", async ({
  page,
  visitor: viewer,
  hosts,
  site,
}) => {
  const requests = [];
  const host = await hosts.faulty(corpus("hpctoolkit/v4-lulesh-mpi"), ({ url, headers }) => {
    requests.push(`${url} ${headers.range}`);
  });
  await viewer.opens(() => page.goto(link(site, host)));
  const afterOpening = requests.length;
  await expect(viewer.findings.first()).toContainText(/<omp barrier wait> waits .* takes 28.7%/);
  expect(requests.length).toBeLessThan(200);
  const later = requests.slice(afterOpening);
  expect(later).toEqual([...new Set(later)]);
});

test("a folder with one file a rank is published as one profile", async ({
  page,
  visitor: viewer,
  hosts,
}) => {
  for (const rank of [0, 1])
    scratch(
      `tau/MULTI__TIME/profile.${rank}.0.0`,
      `1 templated_functions_MULTI_TIME\n"main" 1 0 2E6 2E6 0\n`,
    );
  publish(scratch("tau"));
  await page.goto(await hosts.python(scratch("site")));
  await expect(viewer.row("main")).toContainText("4.00 s");
});

test("publishing again makes a list, and keeps the older link", async ({
  page,
  visitor: viewer,
  hosts,
}) => {
  publish(fixture("solver.xml"));
  const site = await hosts.python(scratch("site"));
  await page.goto(site);
  await viewer.row("dot").click();
  await viewer.button("Copy link").click();
  await expect(page.getByText("Link copied")).toBeVisible();
  const older = await viewer.clipboard();

  publish(scratch("solver.xml", "other;data 1\n"));
  publish(fixture("synthetic-v4"));
  publish(fixture("synthetic-v4"));
  await page.goto(site);
  await expect(page.getByRole("link")).toHaveText([
    /^synthetic-v4/,
    /^solver\.xml/,
    /^solver\.xml/,
  ]);
  await page.getByRole("link").first().click();
  await expect(viewer.row("<total>")).toHaveText(TOTAL);
  await page.goBack();
  await expect(page.getByRole("link")).toHaveCount(3);
  await page.goto(older);
  await expect(viewer.selected).toHaveText("dot");
});

test("a file past GitHub's limit is split, and read whole again", async ({
  page,
  visitor: viewer,
  hosts,
}) => {
  const line = `main;${"x".repeat(992)} 1\n`;
  publish(scratch("large.folded", line.repeat(110_000)));
  expect(execFileSync("find", [scratch("site"), "-size", "+50M"], { encoding: "utf8" })).toBe("");
  await page.goto(await hosts.python(scratch("site")));
  await expect(viewer.details).toContainText("inclusive 110000 ");
});

test("folders, files, archives and sites open from another origin", async ({
  page,
  visitor: viewer,
  hosts,
  site,
}) => {
  publish(fixture("synthetic-xml"));
  cpSync(FIXTURES, scratch("site/a b+c"), { recursive: true });
  execFileSync("python3", ["-m", "zipfile", "-c", scratch("site/db.zip"), fixture("synthetic-v4")]);
  execFileSync("tar", ["-czf", scratch("site/db.tar.gz"), "-C", FIXTURES, "synthetic-v4"]);
  const { withCors } = await hosts.nginx(scratch("site"));
  const folders = ["synthetic-v4/", "synthetic-v4", "synthetic-v4/meta.db", "synthetic-xml/"];
  for (const path of [
    ...folders.map((name) => `a b+c/${name}`),
    "db.zip",
    "db.tar.gz",
    "",
    "callscope.json",
  ]) {
    await viewer.opens(() => page.goto(link(site, withCors + path)));
    await expect(viewer.row("<total>"), path).toHaveText(TOTAL);
  }
});

test("a host that ignores ranges sends whole files", async ({ page, visitor: viewer, hosts }) => {
  publish(fixture("solver.xml"));
  cpSync(fixture("synthetic-v4"), scratch("site/db"), { recursive: true });
  await page.goto(link(await hosts.python(scratch("site")), "db"));
  await expect(viewer.row("<total>")).toHaveText(TOTAL);
});

test("the address field opens what is typed, and names a refusal", async ({
  page,
  viewer,
  hosts,
}) => {
  const { withCors, withoutCors, site } = await hosts.nginx(FIXTURES);
  const enter = async (address) => {
    await page.getByRole("textbox", { name: "Open address" }).fill(address);
    await viewer.press("Enter");
  };
  for (const [address, message] of [
    [`${withoutCors}synthetic-v4/`, /meta\.db.*CORS/],
    [`${withoutCors}solver.xml`, /solver\.xml.*CORS/],
    [`${site}solver.xml`, /CORS/],
    ["data/missing.xml", /missing\.xml: it was not found \(404\)/],
    ["javascript:alert(1)", /only http and https/],
    ["data:text/plain,a;b 1", /only http and https/],
    ["file:///etc/hostname", /only http and https/],
  ]) {
    await enter(address);
    await expect(viewer.alert).toHaveText(message);
  }
  await enter(`${withCors}solver.xml`);
  await expect(viewer.row("<total>")).toContainText("100 s");
  await expect(page).toHaveURL(/#url=http.*solver\.xml&state=2\./);
});

const isLaterRange = ({ url, headers }) =>
  url.endsWith("profile.db") && !headers.range?.startsWith("bytes=0-");

function dropHalfway(request, response, bytes) {
  response.end = (body) =>
    response.write(body.subarray(0, body.length / 2), () => response.destroy());
  serveBytes(request, response, bytes);
  return true;
}

const PASSING_FAULTS = {
  "a 503": [(_, response) => response.writeHead(503).end(), /profile\.db: the server answered 503/],
  "a connection closed unanswered": [
    (_, response) => response.destroy(),
    /profile\.db.*drops the connection/,
  ],
  "a dropped connection": [dropHalfway, /profile\.db: the connection broke off/],
};

for (const [name, [fault, message]] of Object.entries(PASSING_FAULTS)) {
  test(`${name} is retried, and named if it lasts`, async ({
    page,
    visitor: viewer,
    hosts,
    site,
  }) => {
    let faultsLeft = Number.POSITIVE_INFINITY;
    const host = await hosts.faulty(
      FIXTURES,
      (...args) => isLaterRange(args[0]) && faultsLeft-- > 0 && fault(...args),
    );
    await page.goto(link(site, `${host}synthetic-v4/`));
    await expect(viewer.alert).toHaveText(message);
    faultsLeft = 2;
    await viewer.button("Try again").click();
    await expect(viewer.row("<total>")).toHaveText(TOTAL);
  });
}

const LASTING_FAULTS = {
  "a login page": [
    (_, response) => response.writeHead(200).end("<!DOCTYPE html><title>Sign in</title>"),
    /web page in place of data, perhaps a login page/,
  ],
  "a session that runs out": [
    (request, response) => isLaterRange(request) && response.writeHead(200).end("\n<html>Sign in"),
    /profile\.db.*login page/,
  ],
  "a missing profile.db": [
    ({ url }, response) => url.endsWith("profile.db") && response.writeHead(404).end(),
    /profile\.db: it was not found/,
  ],
  "a file that changes": [
    (request, response) => {
      const day = isLaterRange(request) ? 2 : 1;
      response.setHeader("Last-Modified", new Date(2026, 0, day).toUTCString());
    },
    /profile\.db: it changed on the server/,
  ],
  "a file cut short": [
    (request, response, bytes) =>
      request.url.endsWith("profile.db") && !serveBytes(request, response, bytes.subarray(0, 300)),
    /profile\.db.*cut short/,
  ],
};

for (const [name, [fault, message]] of Object.entries(LASTING_FAULTS)) {
  test(`${name} is named, and what was open stays`, async ({ page, viewer, hosts, site }) => {
    await viewer.open(fixture("solver.xml"));
    const host = await hosts.faulty(FIXTURES, (...args) => fault(...args) || args[1].headersSent);
    await page.goto(link(site, `${host}synthetic-v4/`));
    await expect(viewer.alert).toHaveText(message);
    await expect(viewer.row("<total>")).toContainText("100 s");
  });
}

test("files that are stored with a content encoding are fetched whole", async ({
  page,
  visitor: viewer,
  hosts,
  site,
}) => {
  const host = await hosts.faulty(FIXTURES, (request, response, bytes) => {
    if (bytes) serveBytes(request, response, gzipSync(bytes), { "Content-Encoding": "gzip" });
    return bytes;
  });
  await page.goto(link(site, `${host}synthetic-v4/`));
  await expect(viewer.row("<total>")).toHaveText(TOTAL);
});

test("a manifest can't lead out of its folder, nor pass off another file", async ({
  page,
  visitor: viewer,
  hosts,
  site,
}) => {
  const host = await hosts.faulty(scratch("host"), () => false);
  scratch("host/run", "a;b 1\n");
  const manifests = [
    [{ version: 1, files: [{ path: "../run", size: 6 }] }, /damaged/],
    [{ version: 1, files: [{ path: "run", size: 60 }] }, /doesn't match its manifest/],
    [{ version: 2 }, /newer Callscope/],
  ];
  for (const [index, [manifest, message]] of manifests.entries()) {
    scratch(`host/${index}.json`, JSON.stringify({ format: "callscope-manifest", ...manifest }));
    await page.goto(link(site, `${host}${index}.json`));
    await expect(viewer.alert).toHaveText(message);
  }
});

test("the page's policy lets no injected script run", async ({ page, site }) => {
  await page.goto(site);
  const blocked = await page.evaluate(
    () =>
      new Promise((resolve) => {
        addEventListener("securitypolicyviolation", (event) => resolve(event.effectiveDirective));
        document.body.append(
          Object.assign(document.createElement("script"), { text: "document.title = 'ran'" }),
        );
      }),
  );
  expect([blocked, await page.title()]).toEqual(["script-src-elem", "Callscope"]);
});

test("a site that lacks its wasm says so, and opens once the wasm is back", async ({
  page,
  viewer,
  hosts,
  site,
}) => {
  const host = await hosts.faulty(FIXTURES, () => false);
  // The start page may have fetched the wasm already.
  await page.goto("about:blank");
  await page.context().route("**/*.wasm", (route) => route.fulfill({ status: 404 }));
  await page.goto(link(site, `${host}solver.folded`));
  await expect(viewer.alert).toContainText("A part of Callscope is missing");
  await page.context().unrouteAll();
  await viewer.opens(() => viewer.button("Try again").click());
});
