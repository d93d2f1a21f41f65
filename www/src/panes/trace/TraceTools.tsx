/** The trace's controls, status line and notices. */

import type { TracePicture } from "../../../pkg/callscope";
import { act, type ViewProps } from "../../page/store";
import { counted } from "../../page/wording";
import { CommandButton } from "../../ui/controls";
import { Notices, TryAgain } from "../../ui/messages";
import { timeIn } from "./axis";
import { TRACE_COMMANDS } from "./commands";
import { change, latestPicture, settings } from "./viewport";

export function TraceTools({ screen: { flame } }: ViewProps) {
  const hasCategories = flame.colouring === "category";
  const { lineCount = 0, depth } = latestPicture.value ?? {};
  const { filter } = settings();
  if (lineCount === 0) return null;
  return (
    <>
      {/* A phone has neither a wheel nor keys. */}
      <span class="on-narrow">
        <CommandButton command={TRACE_COMMANDS.zoomIn} icon="plus" />
        <CommandButton command={TRACE_COMMANDS.zoomOut} icon="line" />
      </span>
      <label title="The call depth whose functions give the colours">
        Depth{" "}
        <input
          type="number"
          class="trace-depth"
          min={1}
          value={settings().depth ?? (depth || undefined)}
          onInput={({ currentTarget: { valueAsNumber, validity } }) =>
            validity.valid && valueAsNumber < 2 ** 32 && change({ depth: valueAsNumber })
          }
        />
      </label>
      <input
        type="text"
        class="trace-filter"
        key={filter}
        aria-label="Choose lines"
        placeholder="Lines: 0-7, thread 0"
        title="Ranks, ranges or text. Commas mean or, blanks mean and."
        defaultValue={filter}
        onChange={({ currentTarget }) => change({ filter: currentTarget.value, lanes: undefined })}
      />
      <button
        type="button"
        class="tool"
        title="Colour by compute, MPI, I/O and the other categories"
        aria-pressed={hasCategories}
        onClick={() => {
          act({ type: "patchFlame", patch: { colouring: hasCategories ? "name" : "category" } });
          change({ isLightOff: true });
        }}
      >
        Categories
      </button>
    </>
  );
}

interface StatusProps {
  picture: TracePicture | undefined;
  onDrawAll(): void;
}

export function TraceStatus({ picture, onDrawAll }: StatusProps) {
  if (!picture?.lineCount) return <div class="trace-status" />;
  const { lineCount, recordCount, emptyCount, window, rows, range, isBusy, isComplete } = picture;
  const inWindow = window[1] - window[0];
  const isShort = !isBusy && !isComplete && rows.length > 0;
  const { withEmpty, range: zoomed, lanes } = settings();
  const words = [
    rows.length < inWindow && `Sampled: ${rows.length} of ${counted(inWindow, "line")}`,
    picture.isCoarse && "Coarse in time",
  ];
  const shortcuts = words.filter(Boolean).join(" · ");
  const why = isComplete ? "" : isBusy ? " so far…" : ", to save downloads";
  return (
    <div class="trace-status">
      <p role="status">
        {counted(lineCount, "line")}, {counted(recordCount, "record")} · {timeIn(range, range[0])}{" "}
        to {timeIn(range, range[1])}
        {picture.sharesClock && (
          <span title="The files of a run overlap in time. Clocks of two machines may still be apart.">
            {" · Files taken to be on one clock"}
          </span>
        )}
        {picture.hidesMessages && " · Zoom in to see messages"}
        {rows.length > 0 ? shortcuts && <b> · {shortcuts + why}</b> : isBusy && <b> · Reading…</b>}
      </p>
      {isShort && (
        <button type="button" class="tool link" onClick={onDrawAll}>
          Draw all
        </button>
      )}
      {emptyCount > 0 && (
        <button
          type="button"
          class="tool link"
          onClick={() => change({ withEmpty: !withEmpty, lanes: undefined })}
        >
          {withEmpty ? "Hide" : "Show"} {emptyCount.toLocaleString("en")} empty
        </button>
      )}
      <span class="spring" />
      <CommandButton command={TRACE_COMMANDS.whole} icon="zoom" disabled={!zoomed && !lanes} />
      <CommandButton command={TRACE_COMMANDS.profile} icon="filter" disabled={!recordCount}>
        Profile this range
      </CommandButton>
      {picture.hasGpu && (
        <CommandButton command={TRACE_COMMANDS.gpusIdle}>While GPUs idle</CommandButton>
      )}
      <CommandButton command={TRACE_COMMANDS.save} icon="save" disabled={rows.length === 0}>
        PNG
      </CommandButton>
    </div>
  );
}

export function NoTrace({ picture }: { picture: TracePicture | undefined }) {
  if (!picture || picture.isBusy) return <p class="flame-empty">Reading the trace…</p>;
  if (picture.isUnreadable)
    return (
      <p class="flame-empty">
        The trace can't be read. <TryAgain />
      </p>
    );
  if (picture.recordCount > 0)
    return (
      <p class="flame-empty">No line with records fits this choice. Try 0-7, rank 3 or thread 0.</p>
    );
  const lack = picture.lineCount > 0 ? "The trace has no records." : "This profile has no trace.";
  return (
    <div class="flame-empty trace-advice">
      <h2>{lack}</h2>
      <p>
        To record one, run <code>hpcrun -t -e CPUTIME ./app</code>, and then <code>hpcstruct</code>{" "}
        and <code>hpcprof</code> as usual.
      </p>
      <p>
        OTF2 archives, trace events, <code>perf script</code>, speedscope and{" "}
        <code>.cpuprofile</code> files have times too.
      </p>
    </div>
  );
}

export function TraceNotices() {
  return <Notices notices={latestPicture.value?.notices ?? []} />;
}
