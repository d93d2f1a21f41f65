import { cpSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { callscope, corpus, fixture, report } from "../support/command";
import { link, test } from "../support/hosts";
import { expect, scratch } from "../support/page";

function traceOf(page) {
  const canvas = page.locator(".trace canvas");
  const trace = {
    canvas,
    status: page.locator(".trace-status [role=status]"),
    stack: page.getByRole("region", { name: "Call stack" }),
    shares: page.getByRole("region", { name: "Functions in the picture" }),
    drawn: () => expect(page.getByRole("application")).toHaveAttribute("aria-busy", "false"),
    async show() {
      await page.getByRole("tab", { name: "Trace" }).click();
      await expect(page.locator(".trace")).toBeVisible();
      await trace.drawn();
    },
    /** Clicks at a share of the time axis, in the first line. */
    async clickAt(share) {
      const [{ width }, labels] = [await canvas.boundingBox(), 164];
      await canvas.click({ position: { x: labels + share * (width - labels), y: 24 } });
    },
    /** How many pixels have the colour of what is lit. */
    litCount: () =>
      canvas.evaluate((element) => {
        const { data } = element.getContext("2d").getImageData(0, 0, element.width, element.height);
        return new Uint32Array(data.buffer).filter((pixel) => pixel === 0xff52d4ff).length;
      }),
  };
  return trace;
}

/** For each line of a trace.db, the stretches in which it is not idle, in seconds. */
function busyTimes(folder) {
  const file = readFileSync(`${folder}/trace.db`);
  const number = (at) => Number(file.readBigUInt64LE(at));
  const [section, origin] = [number(0x18), file.readBigUInt64LE(number(0x18) + 0x10)];
  const time = (at) => Number(file.readBigUInt64LE(at) - origin) / 1e9;
  return Array.from({ length: file.readUInt32LE(section + 8) }, (_, line) => {
    const [header, stretches] = [number(section) + 24 * line, []];
    for (let at = number(header + 8); at + 12 < number(header + 16); at += 12) {
      if (file.readUInt32LE(at + 8) !== 0) stretches.push([time(at), time(at + 12)]);
    }
    return stretches;
  });
}

const length = (stretches) => stretches.reduce((sum, [from, to]) => sum + to - from, 0);
const total = async (viewer) =>
  Number(/inclusive\s*([\d.]+)/.exec(await viewer.details.innerText())[1]);

test("every real trace has its lines and records, and no flaw", async ({ page, viewer }) => {
  test.slow();
  const [folder, trace] = [corpus("hpctoolkit"), traceOf(page)];
  for (const name of readdirSync(folder).filter((name) => name.endsWith(".expected.json"))) {
    const { traces } = JSON.parse(readFileSync(`${folder}/${name}`, "utf8"));
    await viewer.open(`${folder}/${name.replace(".expected.json", "")}`);
    await trace.show();
    if (!traces?.records)
      await expect(page.getByRole("application"), name).toContainText("hpcrun -t");
    if (!traces) continue;
    const [lines, records] = [traces.lines, traces.records].map((count) =>
      count.toLocaleString("en"),
    );
    await expect(trace.status, name).toHaveText(new RegExp(`^${lines} lines?, ${records} records`));
    await expect(
      page.getByText(/out of order|header is wrong|cut short|profile lacks|lie outside/),
      name,
    ).toHaveCount(0);
  }
});

test("LULESH: zoom, crosshair, link, lighting, hiding, and a picture", async ({ page, viewer }) => {
  const [database, trace] = [corpus("hpctoolkit/v4-lulesh-mpi"), traceOf(page)];
  await viewer.open(database);
  await trace.show();
  await expect(trace.status).toContainText("0 to 8.19 s");
  await page.getByLabel("Depth").fill("3");
  await expect(trace.shares.locator(".label").first()).toHaveText("LagrangeLeapFrog");

  await trace.canvas.click({ position: { x: 600, y: 22 } });
  await expect(trace.stack.getByRole("heading")).toContainText("node 0 rank 0 thread 0 at 3.");
  await expect(trace.stack.locator("[aria-current=true]")).toContainText("LagrangeLeapFrog");
  await expect(viewer.selected).not.toHaveText("<total>");
  expect(await trace.litCount()).toBe(0);

  await viewer.press("+", "+");
  await expect(trace.status).toContainText(/ 2\.\d+ s to 4\.\d+ s/);
  const zoomed = await trace.status.innerText();
  await page.mouse.wheel(0, -200);
  await expect(trace.status).not.toHaveText(zoomed);
  await trace.canvas.dragTo(trace.canvas, {
    sourcePosition: { x: 1000, y: 60 },
    targetPosition: { x: 200, y: 60 },
  });
  await expect(trace.status).toContainText(/ [34]\.\d+ s to 5\.\d+ s/);
  await expect.poll(() => viewer.addressed()?.settings.trace.range?.[1]).toBeGreaterThan(5);
  const [status, stack] = [await trace.status.innerText(), await trace.stack.innerText()];
  await page.reload();
  await viewer.open(database);
  await expect(trace.status).toHaveText(status);
  await expect(trace.stack).toHaveText(stack, { useInnerText: true });

  await page.getByRole("searchbox").fill("CalcKinematicsForElems");
  await expect.poll(trace.litCount).toBeGreaterThan(1000);
  await page.getByRole("searchbox").fill("");
  await viewer.row("LagrangeLeapFrog").click({ button: "right" });
  await expect.poll(trace.litCount).toBeGreaterThan(200_000);
  await page.getByRole("menuitem", { name: /^Hide/ }).first().click();
  await expect(trace.shares).toContainText("In or below loop at lulesh.cc:2745");
  await viewer.press("Escape");
  await expect(trace.shares.locator(".label").first()).toHaveText("LagrangeNodal");

  const download = await viewer.download(viewer.button("PNG"));
  const png = readFileSync(await download.path());
  expect([download.suggestedFilename(), png.toString("latin1", 1, 4)]).toEqual([
    "lulesh2.0-trace.png",
    "PNG",
  ]);
  expect(png.length).toBeGreaterThan(50_000);
});

test("LULESH: the profile of the whole trace has the time of its records", async ({
  page,
  viewer,
}) => {
  const database = corpus("hpctoolkit/v4-lulesh-mpi");
  await viewer.open(database);
  await traceOf(page).show();
  await viewer.button("Profile this range").click();
  await expect(page.getByRole("note")).toContainText(
    "Computed from the trace: 81 lines for 8.19 s",
  );
  const expected = length(busyTimes(database).flat());
  expect(await total(viewer)).toBeCloseTo(expected, 6);
  await expect.poll(() => viewer.addressed()?.setup?.excerpt).toBeTruthy();
  const { metrics } = report(database, "--state", page.url());
  expect([metrics[0].name, metrics[0].total]).toEqual([
    "trace time (sec)",
    expect.closeTo(expected, 6),
  ]);
  await viewer.button("Back to the measured profile").click();
  await expect(viewer.row("<total>")).toContainText("638 s");
});

test("the stencil: an area is chosen with Shift, and its profile is of those lines alone", async ({
  page,
  viewer,
}) => {
  const trace = traceOf(page);
  await viewer.open(corpus("hpctoolkit/xml22-stencil-unfair"));
  await trace.show();
  await page.getByLabel("Choose lines").fill("thread 0");
  await viewer.press("Enter");
  await expect(trace.shares).not.toContainText("gomp_thread_start");
  await page.keyboard.down("Shift");
  await trace.canvas.dragTo(trace.canvas, {
    sourcePosition: { x: 400, y: 100 },
    targetPosition: { x: 900, y: 190 },
  });
  await page.keyboard.up("Shift");
  await expect(trace.status).toContainText(/ 9\.\d+ s to 29\.\d+ s/);
  await viewer.button("Profile this range").click();
  await expect(page.getByRole("note")).toContainText("2 lines for 20.");
  const [from, to] = (await trace.status.innerText()).match(/[\d.]+(?= s)/g).map(Number);
  expect(await total(viewer)).toBeCloseTo(2 * (to - from), 1);
  await viewer.tab("Flame graph").click();
  await expect(page.getByLabel("Metric")).toHaveValue("trace time (sec)");
});

test("a GPU run: what the CPU did while the GPU was idle", async ({ page, viewer }) => {
  const [database, trace] = [corpus("hpctoolkit/v4-gpu-openacc"), traceOf(page)];
  await viewer.open(database);
  await trace.show();
  await expect(trace.shares).toContainText("idle");
  await viewer.button("While GPUs idle").click();
  await expect(page.getByRole("note")).toContainText("while their rank's GPUs were idle");
  const [gpu, cpu] = busyTimes(database).sort((a, b) => length(a) - length(b));
  const both = cpu.flatMap((own) =>
    gpu.map((busy) => [Math.max(own[0], busy[0]), Math.min(own[1], busy[1])]),
  );
  expect(await total(viewer)).toBeCloseTo(
    length(cpu) - length(both.filter(([from, to]) => from < to)),
    8,
  );
});

test("raw measurements have the trace of the database that was made of them", async ({
  page,
  viewer,
}) => {
  const [trace, seen] = [traceOf(page), []];
  for (const name of ["raw-small", "v4-small"]) {
    await viewer.open(corpus(`hpctoolkit/${name}`));
    await trace.show();
    await page.getByLabel("Depth").fill("3");
    await expect(trace.shares).toContainText("at depth 3");
    seen.push(await trace.shares.innerText());
  }
  expect(seen[0]).toContain("caller");
  expect(seen[0]).toBe(seen[1]);
});

/** The fixture, with 600 lines of 3,000 records that each repeat its first line's contexts. */
function withLongTrace(folder) {
  cpSync(fixture("synthetic-v4"), folder, { recursive: true });
  const [old, lines, count] = [readFileSync(`${folder}/trace.db`), 600, 3000];
  const [first, start] = [Number(old.readBigUInt64LE(72)), 64 + 24 * lines];
  const file = Buffer.alloc(start + 12 * lines * count);
  const write = (at, ...numbers) =>
    numbers.map((number, i) => file.writeBigUInt64LE(BigInt(number), at + 8 * i));
  old.copy(file, 0, 0, 16);
  write(16, start - 32, 32, 64, lines + 24 * 2 ** 32, 0, (count - 1) * 1e6);
  for (let line = 0; line < lines; line++) {
    write(
      64 + 24 * line,
      1 + (line % 4),
      start + 12 * count * line,
      start + 12 * count * (line + 1),
    );
    for (let i = 0, at = start + 12 * count * line; i < count; i++, at += 12) {
      write(at, i * 1e6);
      file.writeUInt32LE(old.readUInt32LE(first + 12 * (i % 50) + 8), at + 8);
    }
  }
  writeFileSync(`${folder}/trace.db`, file);
  return file.length;
}

test("a hosted trace is sampled, and read in part until all is asked for", async ({
  page,
  viewer,
  hosts,
  site,
}) => {
  const [size, trace] = [withLongTrace(scratch("host/db")), traceOf(page)];
  const nginx = await hosts.nginx(scratch("host"));
  await viewer.opens(() => page.goto(link(site, `${nginx.withCors}db/`)));
  await expect(page.getByLabel("Findings", { exact: true })).toContainText("elapsed");
  // For the elapsed time, the summary reads the header and the ends of a few lines.
  expect(nginx.bytesSent("trace.db")).toBeLessThan(size / 200);
  await trace.show();
  await expect(trace.status).toHaveText(
    /600 lines, 1,800,000 records.*Sampled: \d+ of 600 lines, to save downloads/,
  );
  expect(nginx.bytesSent("trace.db")).toBeLessThan(size / 2);
  await viewer.button("Draw all").click();
  await expect(trace.status).toHaveText(/Sampled: 2\d\d of 600 lines$/);
});

test("a published trace opens from its link, and a hosted folder may have none", async ({
  page,
  viewer,
  hosts,
  site,
}) => {
  const trace = traceOf(page);
  expect(callscope("publish", fixture("synthetic-v4"), "--out", scratch("site")).status).toBe(0);
  await page.goto(await hosts.python(scratch("site")));
  await trace.show();
  await expect.poll(() => viewer.addressed()?.settings.pane).toBe("trace");
  await page.reload();
  await expect(trace.shares).toContainText("%");
  await expect
    .poll(() => page.evaluate(() => performance.getEntriesByName("callscope:first-view").length))
    .toBe(1);

  // S3 refuses every file that it lacks.
  const host = await hosts.faulty(
    fixture(""),
    ({ url }, response, bytes) =>
      (url.endsWith("trace.db") || !bytes) && response.writeHead(403).end(),
  );
  await page.goto(link(site, `${host}synthetic-v4/`));
  await trace.show();
  await expect(page.getByText("This profile has no trace.")).toBeVisible();
  await expect(viewer.alert).toHaveCount(0);
});

test("an exact event shows its duration and its arguments, as text", async ({ page, viewer }) => {
  const [trace, event] = [traceOf(page), page.getByRole("region", { name: "Event" })];
  await viewer.open(fixture("seeds/events/a.json"));
  await trace.show();
  await trace.clickAt(0.22);
  await trace.stack.getByRole("button", { name: /^mm/ }).click();
  await expect(event).toContainText("20.5");
  await expect(event).toContainText("[[8, 8]]");
  await expect(event).toContainText("<b>x</b>");

  await viewer.open(fixture("seeds/otf2"));
  await trace.show();
  await trace.clickAt(0.31);
  await trace.stack.getByRole("button", { name: /^MPI_Send/ }).click();
  await expect(event).toContainText(/64 bytes.*rank 1/);
});
