/** The selected row's source file. */

import { useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import type { ListedLine, Listing } from "../../../pkg/callscope";
import { element } from "../../page/command";
import { dropTarget } from "../../page/drop";
import { HostFailure } from "../../page/errors";
import { reveal } from "../../page/frame";
import { useAnswer } from "../../page/hooks";
import { loadModule } from "../../page/modules";
import { isNarrow } from "../../page/narrow";
import type { ViewProps } from "../../page/store";
import { act, fail, retries } from "../../page/store";
import { counted } from "../../page/wording";
import { CommandButton } from "../../ui/controls";
import { Icon } from "../../ui/Icon";
import { TryAgain } from "../../ui/messages";
import { setCode, TOGGLE_CODE } from "./commands";
import type { CodeView } from "./editor";
import { chooseSourceFolder, SourceFolderBar } from "./SourceFolderBar";
import { SOURCE_DROP, sourceFolder } from "./source-folder";

const CELL_WIDTH = 68;

/** On a phone, more columns would leave no room for the code. */
function withFirstColumn(listing: Listing): Listing {
  const lines = listing.lines.map((line) => ({ ...line, cells: line.cells.slice(0, 1) }));
  return {
    ...listing,
    lines,
    columns: listing.columns.slice(0, 1),
    headings: listing.headings.slice(0, 1),
  };
}

export function CodePane({ opened: { core }, screen }: ViewProps) {
  const folder = sourceFolder.value;
  const isFolderKnown = useMemo(() => core.call("setSourceFolder", folder).catch(fail), [folder]);
  // A file's text is asked for once, and arrives together with its costs.
  const last = useMemo<{ path?: string; file?: Awaited<ReturnType<typeof fileOf>> }>(
    () => ({}),
    [folder, retries.value],
  );
  const fileOf = ({ path, copyPath }: Listing) =>
    core.call("sourceFile", path, copyPath).catch((error: Error) => {
      if (error instanceof HostFailure) fail(error);
      return error;
    });
  const answer = useAnswer(async () => {
    await isFolderKnown;
    const listing = await core.ask("listing");
    if (listing && listing.path !== last.path)
      Object.assign(last, { file: await fileOf(listing), path: listing.path });
    const shown = listing && isNarrow.value ? withFirstColumn(listing) : listing;
    return { listing: shown, file: listing && last.file };
  }, [screen, folder]);
  const { listing, file: outcome } = answer ?? {};
  const file = outcome instanceof Error ? undefined : outcome;
  const view = useRef<CodeView>(undefined);
  const toggle = (label: string, isPressed: boolean, change: () => void, isDisabled = false) => (
    <button
      type="button"
      class="tool"
      aria-pressed={isPressed}
      disabled={isDisabled}
      onClick={change}
    >
      {label}
    </button>
  );
  const { allPaths } = screen.code;

  return (
    <aside
      id={SOURCE_DROP.elementId}
      class={dropTarget.value === SOURCE_DROP ? "code-pane drop-target" : "code-pane"}
      aria-label="Source code"
      onKeyDown={({ key, defaultPrevented }) => {
        if (key === "Escape" && !defaultPrevented) element("table")?.focus();
      }}
    >
      <div class="toolbar">
        <span class="segments">
          {toggle(
            "Definition",
            listing?.isCallSite === false,
            () => setCode({ atCallSite: false }),
            !listing?.hasDefinition,
          )}
          {toggle(
            "Call site",
            !!listing?.isCallSite,
            () => setCode({ atCallSite: true }),
            !listing?.hasCallSite,
          )}
        </span>
        <span class="segments">
          {toggle("This call path", !allPaths, () => setCode({ allPaths: false }))}
          {toggle("All paths", allPaths, () => setCode({ allPaths: true }))}
        </span>
        <span class="spring" />
        <button
          type="button"
          class="tool"
          aria-label="Find in the file"
          title="Find in the file"
          disabled={!file}
          onClick={() => view.current?.find()}
        >
          <Icon name="search" />
        </button>
        <CommandButton command={TOGGLE_CODE} icon="close" />
      </div>
      {answer && !listing && (
        <p class="code-note">
          This row has no known source file. Select a function, a loop or a line.
        </p>
      )}
      {outcome instanceof HostFailure && (
        <p class="code-note caution">
          The file can't be read. <TryAgain />
        </p>
      )}
      {listing && !file && !(outcome instanceof HostFailure) && (
        <p class="code-note">
          {(outcome as Error | undefined)?.message ??
            (folder.length > 0
              ? "Neither the profile nor the source folder has this file."
              : "The profile has no copy of this file.")}{" "}
          Drop the program's source folder on this pane, or{" "}
          <button type="button" class="link" onClick={chooseSourceFolder}>
            choose it
          </button>
          .
        </p>
      )}
      {file && file.rivals > 0 && (
        <p class="code-note caution">
          {counted(file.rivals, "other file")} of this name would fit as well.
        </p>
      )}
      {listing && <Headings listing={listing} path={file?.path ?? listing.path} />}
      {listing &&
        (file?.text === undefined ? (
          <BareLines listing={listing} />
        ) : (
          <Code listing={listing} text={file.text} view={view} />
        ))}
      <SourceFolderBar />
    </aside>
  );
}

function Headings({ listing, path }: { listing: Listing; path: string }) {
  const { headings, titles, columns } = listing;
  return (
    <div class="code-headings">
      {headings.map(({ measure }, index) => (
        <span
          key={index}
          class="code-heading"
          style={{ width: `${CELL_WIDTH}px` }}
          title={`${columns[index]?.metric} ${columns[index]?.side} ${measure}`}
        >
          <span>{titles[index]}</span>
          <b>
            {columns[index]?.side.slice(0, 4)}. {measure}
          </b>
        </span>
      ))}
      <span class="path-text" title={path}>
        <bdi>{path}</bdi>
      </span>
    </div>
  );
}

/**
 * A line's costs, as plain DOM with inline styles, since they also go into the editor's shadow
 * root.
 */
function drawCosts({ cells, heat }: ListedLine): HTMLElement {
  const row = document.createElement("span");
  row.style.cssText =
    "display: flex; cursor: pointer; font: 11px / 18px var(--sans-serif); color: var(--text)";
  for (const [index, { text, exact, percent }] of cells.entries()) {
    const cell = row.appendChild(document.createElement("span"));
    const strength = (55 * Math.sqrt(heat[index] ?? 0)).toFixed(0);
    cell.style.cssText = `flex: none; box-sizing: border-box; width: ${CELL_WIDTH}px; height: 18px; padding: 0 5px; overflow: hidden; text-align: right; white-space: nowrap; background: color-mix(in srgb, var(--heat) ${strength}%, transparent)`;
    Object.assign(cell, {
      className: "line-cost",
      textContent: text === "0" ? "" : text,
      title: percent ? `${exact} (${percent})` : exact,
    });
  }
  return row;
}

function selectLine(line: number): void {
  act({ type: "selectLine", line });
}

function BareLines({ listing: { lines, focus }, from = 0 }: { listing: Listing; from?: number }) {
  const listed = lines.filter(({ number }) => number === 0 || number >= from);
  const list = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => reveal(list.current?.querySelector("[aria-current=true]")), [focus]);
  return (
    <div ref={list} class="bare-lines">
      {listed.map((line) => (
        <button
          type="button"
          key={line.number}
          aria-current={line.number === focus}
          onClick={() => selectLine(line.number)}
        >
          <span ref={(costs) => costs?.replaceChildren(drawCosts(line))} />
          {line.number === 0 ? "no known line" : `line ${line.number}`}
        </button>
      ))}
    </div>
  );
}

function Code({
  listing,
  text,
  view,
}: {
  listing: Listing;
  text: string;
  view: { current: CodeView | undefined };
}) {
  const host = useRef<HTMLDivElement>(null);
  const editor = useAnswer(() => loadModule("editor"), []);
  const [lineCount, setLineCount] = useState(Number.POSITIVE_INFINITY);
  useLayoutEffect(() => {
    view.current =
      editor && host.current ? new editor.CodeView(host.current, selectLine) : undefined;
    return () => view.current?.close();
  }, [editor]);
  useLayoutEffect(() => {
    const lines = new Map(listing.lines.map((line) => [line.number, () => drawCosts(line)]));
    view.current?.show(listing.path, text, {
      lines,
      width: CELL_WIDTH * listing.columns.length,
      focus: listing.focus,
    });
    if (view.current) setLineCount(view.current.lineCount);
  }, [editor, listing, text]);
  return (
    <>
      <div ref={host} class="code" />
      {listing.lines.some(({ number }) => number > lineCount) && (
        <p class="code-note caution">
          These lines lie past the end of the file. It is not the one that was compiled.
        </p>
      )}
      <BareLines listing={listing} from={lineCount + 1} />
    </>
  );
}
