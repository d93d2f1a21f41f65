// A host that fails during a visit, and a browser that refuses to change the address.

import { cpSync } from "node:fs";
import { callscope, corpus, fixture } from "../support/command";
import { link, test } from "../support/hosts";
import { expect, scratch } from "../support/page";

function published(input) {
  const { status, stderr } = callscope("publish", input, "--out", scratch("site"));
  expect(status, stderr).toBe(0);
  return scratch("site");
}

const unavailable = (response) => response.writeHead(503).end();

/** A host whose files fail while their address matches `down`. */
async function switchable(hosts, root, fault = unavailable) {
  const host = { down: undefined };
  host.origin = await hosts.faulty(
    root,
    ({ url }, response) => host.down?.test(url) && fault(response),
  );
  return host;
}

async function restore(host, viewer) {
  host.down = undefined;
  await viewer.button("Try again").click();
  await expect(viewer.alert).toHaveCount(0);
}

async function copiedLink(page, viewer) {
  await page.evaluate(() => navigator.clipboard.writeText(""));
  await viewer.button("Copy link").click();
  await expect.poll(viewer.clipboard).toContain("state=");
  return await viewer.clipboard();
}

test("a trace that fails is named, and comes with Try again or with the next step", async ({
  page,
  viewer,
  hosts,
  site,
}) => {
  const host = await switchable(hosts, published(corpus("hpctoolkit/v4-lulesh-mpi")));
  const status = page.locator(".trace-status");
  for (const goOn of [() => viewer.button("Try again").click(), () => viewer.tab("Flat").click()]) {
    await page.goto("about:blank");
    // The summary reads the trace's times soon after the first view.
    host.down = /trace\.db/;
    await viewer.opens(() => page.goto(link(site, host.origin)));
    await viewer.tab("Trace").click();
    await expect(viewer.alert).toContainText("trace.db: the server answered 503");
    await expect(page.locator("#flame")).toHaveText(/^The trace can't be read\.\s*$/);
    await expect(page.getByText("answered 503")).toHaveCount(1);
    host.down = undefined;
    await goOn();
    await expect(status).toContainText("records");
    await expect(viewer.alert).toHaveCount(0);
  }
});

test("a trace that a host drops is not taken for one that was never recorded", async ({
  page,
  visitor: viewer,
  hosts,
  site,
}) => {
  const host = await switchable(hosts, fixture(""), (response) => response.destroy());
  host.down = /trace\.db/;
  await viewer.opens(() => page.goto(link(site, `${host.origin}synthetic-v4/`)));
  await viewer.tab("Trace").click();
  await expect(viewer.alert).toContainText(/trace\.db.*drops the connection/);
  const refusing = await switchable(hosts, fixture(""), (response) =>
    response.writeHead(403).end(),
  );
  refusing.down = /trace\.db/;
  const other = await page.context().newPage();
  await other.goto(link(site, `${refusing.origin}synthetic-v4/`));
  await other.getByRole("tab", { name: "Trace" }).click();
  await expect(other.getByRole("alert")).toContainText(/trace\.db.*403/);
  await restore(host, viewer);
  await expect(page.locator(".trace-status")).toContainText("records");
});

test("findings and plots say that sources are missing, and then get them", async ({
  page,
  viewer,
  hosts,
  site,
}) => {
  await viewer.open(corpus("hpctoolkit/v4-lulesh-mpi"));
  await expect(viewer.findings.first()).toContainText("waits for");
  const whole = await viewer.findings.allTextContents();

  const host = await switchable(hosts, corpus("hpctoolkit/v4-lulesh-mpi"));
  await page.goto("about:blank");
  await page.route(/\.db$/, (route) => {
    // The first view reads only the starts of the files, and the sums.
    const isOfSources =
      /cct\.db/.test(route.request().url()) && !/=0-16383$/.test(route.request().headers().range);
    return isOfSources || isOpen
      ? route.fulfill({ status: 503, headers: { "Access-Control-Allow-Origin": "*" } })
      : route.continue();
  });
  let isOpen = false;
  await viewer.opens(() => page.goto(link(site, host.origin)));
  isOpen = true;
  await viewer.press("r");
  await expect(viewer.alert).toContainText("503");
  await expect(page.getByLabel("Findings", { exact: true })).toContainText("may be missing");
  await page.unrouteAll();
  await restore(host, viewer);
  await expect(viewer.findings).toHaveText(whole);
  await expect(page.locator(".statistics")).toContainText("mean");
  await expect(page.getByText("may be missing")).toHaveCount(0);
});

test("source code, the editor and Save try again", async ({
  page,
  visitor: viewer,
  hosts,
  site,
}) => {
  cpSync(fixture("solver.xml"), scratch("db/experiment.xml"));
  scratch("db/src/main.c", "int main_of_the_solver;\n".repeat(40));
  const host = await switchable(hosts, published(scratch("db")));
  await viewer.opens(() => page.goto(link(site, host.origin)));
  await viewer.row("solve").click();
  host.down = /./;
  await viewer.press("v");
  await expect(viewer.alert).toContainText("main.c: the server answered 503");
  await expect(page.getByText("source folder")).toHaveCount(0);

  await page.route(/editor.*\.js/, (route) => route.fulfill({ status: 503 }));
  host.down = undefined;
  await viewer.button("Try again").click();
  await expect(viewer.alert).toContainText("A part of Callscope could not be loaded");
  await page.unrouteAll();
  await restore(host, viewer);
  await expect(page.locator(".cm-line.focus")).toHaveText("int main_of_the_solver;");

  host.down = /./;
  await viewer.button("Save as one HTML file").click();
  await viewer.button("Save with the source code").click();
  await expect(viewer.alert).toContainText("503");
  host.down = undefined;
  const saved = await viewer.download(viewer.button("Try again"));
  expect(saved.suggestedFilename()).toMatch(/\.html$/);
  await expect(viewer.alert).toHaveCount(0);
});

test("a link to some ranks keeps its address and its numbers while a rank's file fails", async ({
  page,
  visitor: viewer,
  hosts,
  site,
}) => {
  const host = await switchable(hosts, published(corpus("hpctoolkit/xml21-allgather")));
  await viewer.opens(() => page.goto(link(site, host.origin)));
  await viewer.press("r");
  await page.getByLabel("Choose ranks and threads").fill("0-1");
  await viewer.press("Enter");
  await expect(viewer.row("<total>")).toContainText("5.23 s");
  const shared = await copiedLink(page, viewer);

  await page.goto("about:blank");
  host.down = /-000001-000-/;
  await page.goto(shared);
  await expect(viewer.alert).toContainText(/-000001-000-.*503/);
  await expect(viewer.rows).toHaveCount(0);
  expect(page.url()).toBe(shared);

  await viewer.opens(() => viewer.button("Open the rest").click());
  await expect(viewer.alert).toContainText(/503.*choice of ranks, runs and columns may be lost/s);
  expect([page.url(), await copiedLink(page, viewer)]).toEqual([shared, shared]);
  // The warning outlasts the user's steps and the host's recovery, and leads back to the link.
  host.down = undefined;
  await viewer.tab("Flat").click();
  await expect(viewer.row("<total>").locator(".sketch")).toBeVisible();
  await expect(viewer.alert).toContainText("may be lost");
  await restore(host, viewer);
  await expect(viewer.row("<total>")).toContainText("5.23 s");
  expect(page.url()).toBe(shared);
});

test("of two inputs with one name, none takes the other's place", async ({
  page,
  visitor: viewer,
  hosts,
  site,
}) => {
  scratch("host/a/run.folded", "main;first 100\n");
  scratch("host/b/run.folded", "main;second 7\n");
  const host = await switchable(hosts, scratch("host"));
  const bare = link(site, `${host.origin}a/run.folded`, `${host.origin}b/run.folded`);
  host.down = /^\/a\//;
  await viewer.opens(() => page.goto(bare));
  await expect(viewer.alert).toContainText("a/run.folded: the server answered 503");
  await expect(viewer.row("second")).toBeVisible();
  expect(page.url()).toBe(bare);
  await restore(host, viewer);
  await expect(viewer.row("first")).toBeVisible();
  const shared = await copiedLink(page, viewer);

  await page.goto("about:blank");
  host.down = /^\/a\//;
  await page.goto(shared);
  await expect(viewer.alert).toContainText("may not be those of this link");
  await restore(host, viewer);
  await expect(viewer.row("first")).toBeVisible();
  expect(page.url()).toBe(shared);
});

test("a manifest that gets no answer is not reported as missing", async ({
  page,
  visitor: viewer,
  hosts,
  site,
}) => {
  const root = published(fixture("solver.xml"));
  const host = await switchable(hosts, root, (response) =>
    setTimeout(() => response.destroy(), 100),
  );
  host.down = /callscope\.json/;
  await page.goto(link(site, host.origin));
  await expect(viewer.alert).toContainText(/callscope\.json.*doesn't answer/);
  await restore(host, viewer);
  await expect(viewer.row("<total>")).toContainText("100 s");
});

test("a site's list that hangs is waited for in words, and then named", async ({
  page,
  viewer,
  hosts,
}) => {
  const origin = await hosts.python(published(fixture("solver.xml")));
  await page.route("**/callscope.json", () => {});
  await page.clock.install();
  await page.goto(origin);
  await expect(page.getByText("Waiting for this site's list")).toBeVisible();
  await page.clock.fastForward(31_000);
  await expect(viewer.alert).toContainText(/callscope\.json.*has sent nothing for 30 s/);
  await page.unrouteAll({ behavior: "ignoreErrors" });
  await viewer.button("Try again").click();
  await expect(viewer.row("<total>")).toContainText("100 s");
});

test("Copy link gives the open profile, and a dead address stays in the history", async ({
  page,
  visitor: viewer,
  hosts,
  site,
}) => {
  const { origin } = await switchable(hosts, fixture(""));
  await viewer.opens(() => page.goto(link(site, `${origin}solver.xml`)));
  const [open, dead] = [await copiedLink(page, viewer), link(site, `${origin}missing.xml`)];
  await page.goto(dead);
  await expect(viewer.alert).toContainText("404");
  expect(await copiedLink(page, viewer)).toBe(open);
  expect(page.url()).toBe(dead);
  await viewer.row("dot").click();
  await expect(page).toHaveURL(/solver\.xml&state/);
  await page.goBack();
  await expect(page).toHaveURL(dead);
});

test("the address, undo and Copy link outlast a refused change of the history", async ({
  page,
  visitor: viewer,
  hosts,
  site,
}) => {
  const { origin } = await switchable(hosts, fixture(""));
  await viewer.opens(() => page.goto(link(site, `${origin}solver.xml`)));
  await expect(page).toHaveURL(/state=/);
  await page.evaluate(() => {
    history.pushState = history.replaceState = () => {
      throw new DOMException("Too many calls", "SecurityError");
    };
  });
  await viewer.tab("Flat").click();
  await viewer.tab("Bottom-up").click();
  await expect(viewer.tab("Bottom-up")).toHaveAttribute("aria-selected", "true");
  await viewer.press("Control+z");
  await expect(viewer.tab("Flat")).toHaveAttribute("aria-selected", "true");
  const copied = await copiedLink(page, viewer);
  await page.evaluate(() => delete history.pushState && delete history.replaceState);
  await expect(page).toHaveURL(copied);
  expect(viewer.addressed().settings.view).toBe("flat");
});
