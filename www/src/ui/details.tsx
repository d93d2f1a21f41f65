/**
 * All that is known about one row: under the table for the selection, and on hover in the graph.
 */

import type { Cell, Details, Kind } from "../../pkg/callscope";
import { act, opened } from "../page/store";
import { Icon } from "./Icon";

export const KIND_NAMES: Record<Kind, string> = {
  root: "Whole profile",
  entry: "Entry point",
  function: "Function",
  inlined: "Inlined function",
  loop: "Loop",
  line: "Line",
  scope: "Code from another file",
  file: "File",
  module: "Module",
};

/** What a row is called. The root is not the whole profile while only some ranks count. */
export function kindName(kind: Kind): string {
  const share = kind === "root" && opened.value?.overview.chosenShare;
  return share ? `Total of ${share}` : KIND_NAMES[kind];
}

export const INCOMPLETE = "Incomplete: the unwind failed, or rows below were pruned from the file";
export const APART = "An artificial root: its cost is not part of the total";

function Fact({ name, value }: { name: string; value: string | undefined }) {
  return value ? (
    <span class="fact">
      <span class="fact-name">{name}</span> {value}
    </span>
  ) : null;
}

function Path({ name, value }: { name: string; value: string | undefined }) {
  return value ? (
    <span class="fact path" title={value}>
      <span class="fact-name">{name}</span>{" "}
      <span class="path-text">
        <bdi>{value}</bdi>
      </span>
    </span>
  ) : null;
}

export function DetailsView({ details, exact }: { details: Details; exact: boolean }) {
  const cost = (cell: Cell | undefined) =>
    cell && `${exact ? cell.exact : cell.text}${cell.percent && ` (${cell.percent})`}`;
  return (
    <>
      <div class="details-name">
        <Icon name={details.kind} />
        <span>{details.name}</span>
      </div>
      <div class="facts">
        <span class="fact fact-name">{kindName(details.kind)}</span>
        <Fact name="inclusive" value={cost(details.inclusive)} />
        <Fact name="exclusive" value={cost(details.exclusive)} />
        <Fact name={details.coloured?.[0] ?? ""} value={details.coloured?.[1]} />
        <Fact
          name="contexts"
          value={details.contextCount > 1 ? details.contextCount.toLocaleString("en") : ""}
        />
        <Fact name="address" value={details.address} />
        {details.allocator && (
          <button type="button" class="fact link" onClick={() => act({ type: "goToAllocator" })}>
            allocated at {details.allocator}
          </button>
        )}
        {details.incomplete && <span class="fact caution">{INCOMPLETE}</span>}
        {details.apart && <span class="fact caution">{APART}</span>}
        <Path name="at" value={details.definition} />
        <Path name="call at" value={details.callSite} />
        <Path name="in" value={details.module} />
      </div>
    </>
  );
}
