// Writes the first screen's example: an invented heat solver on 16 ranks, as an experiment.xml.
// Nothing in it was measured. The ranks that hold the hot plate do more work, and the others wait.

import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";

const RANKS = 16;
const MODULES = { heat: "heat3d", mpi: "libmpi.so.40", libc: "libc.so.6", hdf5: "libhdf5.so.310" };

/**
 * @typedef {(rank: number) => number} Skew
 * @typedef {[name: string, file: string, line: number, module: string]} Routine
 */

/** @type {Skew} */
const even = (rank) => 1 + ((rank * 7) % 5) / 100;
/** @type {Skew} */
const busy = (rank) => (rank >= 4 && rank < 8 ? 1.9 : 0.7) * even(rank);
/** @type {Skew} */
const waiting = (rank) => (rank >= 4 && rank < 8 ? 0.08 : 1.3) * even(rank + 3);
/** @type {Skew} */
const rankZero = (rank) => (rank === 0 ? RANKS : 0);

/** @param {string} text */
const quoted = (text) => text.replaceAll("&", "&amp;").replaceAll("<", "&lt;");

/**
 * A statement that takes `seconds` on the average rank, with `missRate` million misses a second.
 * @param {number} line
 * @param {number} seconds
 */
function statement(line, seconds, missRate = 0.5, skew = even) {
  const values = Array.from({ length: RANKS }, (_, rank) => {
    const time = seconds * skew(rank);
    const misses = Math.round(time * missRate * 1e6);
    return time
      ? `<M n="${rank}" v="${time.toFixed(4)}"/><M n="${RANKS + rank}" v="${misses}"/>`
      : "";
  });
  return `<S l="${line}">${values.join("")}</S>\n`;
}

/** @type {(line: number, ...body: string[]) => string} */
const loop = (line, ...body) => `<L l="${line}">\n${body.join("")}</L>\n`;

/** @type {(routine: Routine) => string} */
const place = ([name, file, line, module]) =>
  `n="${quoted(name)}" f="${file}" l="${line}" lm="${module}"`;

/** @type {(line: number, routine: Routine, ...body: string[]) => string} */
const call = (line, routine, ...body) =>
  `<C l="${line}"><PF ${place(routine)}>\n${body.join("")}</PF></C>\n`;

/** @type {(line: number, routine: Routine, ...body: string[]) => string} */
const inline = (line, routine, ...body) =>
  `<Pr n="" l="${line}"><Pr ${place(routine)}>\n${body.join("")}</Pr></Pr>\n`;

/** @type {(name: string, file: string, line: number) => Routine} */
const own = (name, file, line) => [name, `src/${file}`, line, MODULES.heat];
/** @type {(name: string, module: string) => Routine} */
const library = (name, module) => [name, module, 0, module];

/** @type {(line: number, seconds: number, skew?: Skew) => string} */
const copy = (line, seconds, skew) =>
  call(line, library("memcpy", MODULES.libc), statement(0, seconds, 21, skew));

/** @type {(line: number, name: string, seconds: number, skew?: Skew) => string} */
function mpi(line, name, seconds, skew = waiting) {
  const poll = call(
    0,
    library("poll_network", MODULES.mpi),
    statement(0, seconds * 0.6, 0.1, skew),
  );
  const progress = call(
    0,
    library("progress_engine", MODULES.mpi),
    poll,
    statement(0, seconds * 0.35, 0.1, skew),
  );
  return call(line, library(name, MODULES.mpi), progress, statement(0, seconds * 0.05, 0.2, skew));
}

const FIELD = "heat::Field<double, heat::Layout<3> >";

/** @type {(line: number, seconds: number) => string} */
const exchange = (line, seconds) =>
  call(
    line,
    own(`heat::Halo::exchange(${FIELD}&)`, "halo.cpp", 41),
    loop(
      44,
      call(46, own("heat::Halo::pack(heat::Face)", "halo.cpp", 18), copy(24, seconds * 0.14)),
      mpi(48, "MPI_Isend", seconds * 0.06, even),
    ),
    mpi(53, "MPI_Waitall", seconds * 0.8),
  );

/** @type {(line: number, seconds: number) => string} */
function stencil(line, seconds) {
  const conductivity = own("heat::conductivity(double)", "material.hpp", 12);
  const cell = [statement(35, seconds * 0.58, 14, busy), statement(37, seconds * 0.14, 6, busy)];
  cell.push(inline(34, conductivity, statement(15, seconds * 0.24, 1, busy)));
  const routine = own(`heat::apply_stencil(${FIELD} const&, ${FIELD}&)`, "stencil.cpp", 27);
  return call(line, routine, loop(30, loop(31, statement(31, seconds * 0.04), loop(32, ...cell))));
}

/** @type {(line: number, level: number) => string} */
function vCycle(line, level) {
  const scale = 0.45 ** level;
  const smooth = own("heat::Multigrid::smooth(int)", "multigrid.cpp", 52);
  return call(
    line,
    own("heat::Multigrid::v_cycle(int)", "multigrid.cpp", 88),
    call(91, smooth, loop(54, stencil(56, 6.2 * scale), exchange(55, 2.1 * scale))),
    call(
      93,
      own("heat::Multigrid::coarsen(int)", "multigrid.cpp", 21),
      loop(24, statement(26, 0.9 * scale, 17)),
    ),
    level < 3 ? vCycle(95, level + 1) : "",
    call(
      96,
      own("heat::Multigrid::refine(int)", "multigrid.cpp", 36),
      loop(39, statement(42, 1.1 * scale, 15)),
    ),
  );
}

/** @type {(line: number, seconds: number) => string} */
const dot = (line, seconds) =>
  call(
    line,
    own(`heat::dot(${FIELD} const&, ${FIELD} const&)`, "blas.cpp", 9),
    loop(12, statement(13, seconds * 0.3, 19)),
    mpi(16, "MPI_Allreduce", seconds * 0.7),
  );

function program() {
  const axpy = inline(
    74,
    own("heat::axpy(double)", "blas.hpp", 31),
    loop(33, statement(34, 1.9, 23)),
  );
  const iteration = loop(
    66,
    vCycle(68, 0),
    exchange(70, 2.4),
    stencil(71, 7.5),
    dot(72, 3.6),
    axpy,
    dot(76, 1.2),
  );
  const solve = call(
    58,
    own("heat::ConjugateGradient::solve(double)", "solver.cpp", 61),
    iteration,
  );
  const deflate = call(0, library("deflate_chunk", MODULES.hdf5), statement(0, 0.5, 2, rankZero));
  const write = call(29, library("H5Dwrite", MODULES.hdf5), deflate, copy(0, 0.1, rankZero));
  const checkpoint = call(
    61,
    own("heat::write_checkpoint(int)", "output.cpp", 17),
    mpi(22, "MPI_Gatherv", 1.3, even),
    write,
  );
  const mesh = call(
    44,
    own("heat::build_mesh(int)", "mesh.cpp", 73),
    loop(80, statement(83, 1.2, 9)),
    copy(91, 0.4),
  );
  const main = call(
    0,
    own("main", "main.cpp", 38),
    mpi(40, "MPI_Init", 0.7, even),
    mesh,
    loop(55, solve, checkpoint),
  );
  return `<PF n="&lt;program root>">\n${main}</PF>\n`;
}

/** @param {string} folder */
export function writeExample(folder) {
  const metrics = ["CPUTIME (sec)", "cache-misses"].flatMap((name, metric) =>
    Array.from(
      { length: RANKS },
      (_, rank) => `<Metric i="${metric * RANKS + rank}" n="${name}.[${rank},0]" v="raw"/>\n`,
    ),
  );
  const xml = `<?xml version="1.0"?>
<HPCToolkitExperiment version="2.2">
<Header n="heat3d (synthetic example)"/>
<SecCallPathProfile i="0" n="heat3d">
<SecHeader><MetricTable>
${metrics.join("")}</MetricTable></SecHeader>
<SecCallPathProfileData>
${program()}</SecCallPathProfileData>
</SecCallPathProfile>
</HPCToolkitExperiment>
`;
  mkdirSync(folder, { recursive: true });
  writeFileSync(join(folder, "heat3d.xml"), xml);
}
