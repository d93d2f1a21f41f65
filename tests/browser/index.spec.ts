// Published experiments with an index.

import { cpSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { callscope, corpus, fixture } from "../support/command";
import { link, serveBytes, test } from "../support/hosts";
import { expect, scratch } from "../support/page";

const STILL_LOADING = "The small rows are still loading";

/** Returns the folder that has the experiment's manifest. */
function publish(input) {
  expect(callscope("publish", input, "--out", scratch("site")).stdout).toContain("an index");
  return join(scratch("site/data"), readdirSync(scratch("site/data"))[0]);
}

/** One costly function, and 60,000 contexts of one sample each. */
function manyStacks() {
  const small = Array.from({ length: 60_000 }, (_, n) => `main;cold;f${n % 50};function_${n} 1\n`);
  return scratch("run.folded", `${small.join("")}main;hot 9940000\n`);
}

/** Whether the request is for the profile itself, beyond its first bytes. */
function isLarge(request, bytes) {
  const [start, last] = request.headers.range?.match(/\d+/g).map(Number) ?? [0, bytes?.length];
  return request.url.endsWith(".folded") && !(last - start < 200_000);
}

/** A host that holds back the large requests until it is released. */
async function slowHost(hosts, folder) {
  const held = [];
  let isReleased = false;
  const origin = await hosts.faulty(folder, (request, response, bytes) => {
    const isHeld = isLarge(request, bytes) && !isReleased;
    return isHeld && held.push(() => serveBytes(request, response, bytes));
  });
  const release = () => {
    isReleased = true;
    for (const answer of held) answer();
  };
  return { origin, release };
}

test("the first screen comes before the data, says so, and keeps what the user did", async ({
  page,
  visitor: viewer,
  site,
  hosts,
}) => {
  const { origin, release } = await slowHost(hosts, publish(manyStacks()));
  await viewer.opens(() => page.goto(link(site, origin)));
  await expect(page.getByRole("banner")).toContainText(`60,053 contexts · ${STILL_LOADING}`);
  await expect(viewer.row("hot")).toContainText("99.4%");
  await viewer.row("cold").dblclick();
  await viewer.row("f1").click();
  await expect(viewer.details).toContainText("inclusive 1200");

  // These rows would lack the small contexts, so they wait.
  await viewer.tab("Bottom-up").click();
  await expect(viewer.tab("Top-down")).toHaveAttribute("aria-selected", "true");
  await expect(page.getByRole("banner")).toContainText("Waiting for all rows");
  release();
  await expect(viewer.tab("Bottom-up")).toHaveAttribute("aria-selected", "true");
  await expect(page.getByRole("banner")).not.toContainText(STILL_LOADING);
  await expect(page.getByRole("banner")).not.toContainText("Waiting");
  await expect(viewer.selected).toHaveText("f1");
  await page.getByRole("searchbox").fill("function_59999");
  await expect(page.getByText("1 match")).toBeVisible();
});

test("an action that waits for the data doesn't override a later one", async ({
  page,
  visitor: viewer,
  site,
  hosts,
}) => {
  const { origin, release } = await slowHost(hosts, publish(manyStacks()));
  await viewer.opens(() => page.goto(link(site, origin)));
  await viewer.tab("Bottom-up").click();
  await viewer.tab("Top-down").click();
  await expect(page.getByRole("banner")).toContainText("Waiting for all rows");
  release();
  await expect(page.getByRole("banner")).not.toContainText("Waiting");
  await expect(viewer.tab("Top-down")).toHaveAttribute("aria-selected", "true");
});

test("if the data fails after the first screen, the next view asks for it again", async ({
  page,
  visitor: viewer,
  site,
  hosts,
}) => {
  let isDown = true;
  const origin = await hosts.faulty(
    publish(manyStacks()),
    (request, response, bytes) =>
      isDown && isLarge(request, bytes) && response.writeHead(403).end(),
  );
  await viewer.opens(() => page.goto(link(site, origin)));
  await expect(viewer.alert).toContainText("403");
  await expect(viewer.row("hot")).toContainText("99.4%");

  isDown = false;
  await viewer.tab("Bottom-up").click();
  await expect(viewer.tab("Bottom-up")).toHaveAttribute("aria-selected", "true");
  await expect(page.getByRole("banner")).not.toContainText(STILL_LOADING);
});

test("a link to a row that the first screen lacks opens on that row", async ({
  page,
  visitor: viewer,
  site,
  hosts,
}) => {
  const origin = await hosts.faulty(publish(manyStacks()), () => false);
  await viewer.opens(() => page.goto(link(site, origin)));
  await page.getByRole("searchbox").fill("function_59999");
  await page.getByRole("searchbox").press("Enter");
  await expect(viewer.selected).toHaveText("function_59999");
  await page.getByRole("searchbox").fill("");
  await viewer.button("Copy link").click();
  await expect(page.getByText("Link copied")).toBeVisible();
  const address = await viewer.clipboard();
  await page.goto("about:blank");
  await viewer.opens(() => page.goto(address));
  await expect(viewer.selected).toHaveText("function_59999");
  await expect(page.getByText("no longer exists")).toBeHidden();
});

test("a site opens with a stale index, and without its index", async ({
  page,
  visitor: viewer,
  site,
  hosts,
}) => {
  const folder = publish(manyStacks());
  const data = join(folder, "run.folded");
  writeFileSync(data, readFileSync(data, "utf8").replace("hot 9940000", "hot 1940000"));
  const origin = await hosts.faulty(folder, () => false);
  for (const cause of [/made from other files/, /404/]) {
    await viewer.opens(() => page.goto(link(site, origin)));
    await expect(viewer.row("hot")).toContainText("97.0%");
    await expect(page.getByText("The index is not used")).toHaveText(cause);
    rmSync(`${data}.index`, { force: true });
    await page.goto("about:blank");
  }
});

test("a database's index gives its rows and its statistics", async ({
  page,
  viewer,
  site,
  hosts,
}) => {
  cpSync(corpus("hpctoolkit/v4-lulesh-mpi"), scratch("db"), { recursive: true });
  const origin = await hosts.faulty(publish(scratch("db")), () => false);
  const sortedByImbalance = async () => {
    await expect(page.getByRole("banner")).not.toContainText(STILL_LOADING);
    await viewer.button("Columns").click();
    await page.getByLabel("What the columns measure").selectOption("Imbalance: max − mean");
    await page.getByRole("checkbox", { name: "inclusive" }).first().check();
    await viewer.press("Escape");
    await page.getByRole("columnheader", { name: "max − mean" }).click();
    await expect(viewer.labels.nth(1)).toHaveText("unknown entry");
    await expect(viewer.rows.locator(".cell", { hasText: "…" })).toHaveCount(0);
    return () => viewer.rows.allTextContents();
  };
  await viewer.open(scratch("db"));
  const expected = await (await sortedByImbalance())();
  await viewer.opens(() => page.goto(link(site, origin)));
  await expect.poll(await sortedByImbalance()).toEqual(expected);
  await expect(page.getByText("The index is not used")).toBeHidden();
});

/** Splits each record of a trace.db into `count` that hold as long together. */
function lengthen(path, count) {
  const file = readFileSync(path);
  const number = (at) => Number(file.readBigUInt64LE(at));
  const [section, pieces] = [number(0x18), [file.subarray(0, -8)]];
  let end = file.length - 8;
  for (let line = 0; line < file.readUInt32LE(section + 8); line++) {
    const header = number(section) + 24 * line;
    const [first, last] = [number(header + 8), number(header + 16) - 12];
    file.writeBigUInt64LE(BigInt(end), header + 8);
    for (let at = first; at <= last; at += 12) {
      const records = Buffer.alloc(at < last ? 12 * count : 12, file.subarray(at, at + 12));
      const time = file.readBigUInt64LE(at);
      for (let part = 1; 12 * part < records.length; part++) {
        const length = file.readBigUInt64LE(at + 12) - time;
        records.writeBigUInt64LE(time + (length * BigInt(part)) / BigInt(count), 12 * part);
      }
      pieces.push(records);
      end += records.length;
    }
    file.writeBigUInt64LE(BigInt(end), header + 16);
  }
  writeFileSync(path, Buffer.concat([...pieces, file.subarray(-8)]));
}

test("a long trace is first drawn from the index, and says so", async ({
  page,
  viewer,
  site,
  hosts,
}) => {
  cpSync(fixture("synthetic-v4"), scratch("db"), { recursive: true });
  lengthen(scratch("db/trace.db"), 30_000);
  const host = await hosts.nginx(publish(scratch("db")));
  const [status, shares] = [
    page.locator(".trace-status"),
    page.getByRole("region", { name: "Functions in the picture" }),
  ];
  const drawn = async () => {
    await expect(page.getByRole("application")).toHaveAttribute("aria-busy", "false");
    await expect(shares).toContainText("%");
    return (await shares.innerText()).match(/[\d.]+(?=%)/g).map(Number);
  };
  await viewer.open(fixture("synthetic-v4"));
  await viewer.tab("Trace").click();
  const exact = await drawn();

  await viewer.opens(() => page.goto(link(site, host.withCors)));
  await viewer.tab("Trace").click();
  await expect(status).toContainText("Coarse in time");
  for (const [position, share] of (await drawn()).entries())
    expect(Math.abs(share - exact[position])).toBeLessThan(1);
  expect(host.bytesSent("trace.db")).toBeLessThan(2e6);
  await viewer.button("Draw all").click();
  await expect(status).not.toContainText("Coarse in time");
});
