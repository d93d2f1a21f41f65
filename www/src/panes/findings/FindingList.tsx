/** The findings, which say where to look and how far the data can be trusted. */

import { useLayoutEffect, useState } from "preact/hooks";
import type { Finding, FindingKind } from "../../../pkg/callscope";
import { reveal } from "../../page/frame";
import { useAnswer } from "../../page/hooks";
import { firstViewDrawnId } from "../../page/opening";
import type { ViewProps } from "../../page/store";
import { rebuilds } from "../../page/store";
import { counted } from "../../page/wording";
import { RunSummary } from "../../ui/CategoryBar";
import { Icon } from "../../ui/Icon";
import { TryAgain } from "../../ui/messages";
import {
  addToReport,
  copyLinkTo,
  findings,
  readAllSources,
  saveFigureOf,
  showFinding,
  thoroughFor,
} from "./actions";

const TITLES: Record<FindingKind, string> = {
  regression: "Regression",
  "scaling-loss": "Scaling loss",
  improvement: "Improvement",
  change: "Change",
  prediction: "Predicted",
  outlier: "Outlier",
  "hot-spot": "Hot spot",
  "hot-loop": "Hot loop",
  imbalance: "Imbalance",
  serial: "Serial",
  "slow-ranks": "Slow ranks",
  waiting: "Waiting",
  "gpu-idle": "Idle GPUs",
  "gpu-copies": "GPU copies",
  "gpu-sync": "GPU synchronisation",
  "gpu-stalls": "GPU stalls",
  "failed-unwinds": "Failed unwinds",
  "unknown-symbols": "Unknown symbols",
  "few-samples": "Few samples",
  "missing-files": "Missing files",
  "skipped-lines": "Skipped lines",
  totals: "Totals",
};

const SHOWN_AT_FIRST = 5;

const isWarning = ({ gain, kind }: Finding) =>
  !gain && !["improvement", "change", "prediction"].includes(kind);

export function FindingList({ opened: { core, id }, screen }: ViewProps) {
  const isThorough = thoroughFor.value === id;
  const isDue = firstViewDrawnId.value === id;
  // The core sends a new screen once the findings are ready, so until then each screen asks again.
  const found = useAnswer(
    () => (isDue ? core.ask("findings", { isThorough }) : undefined),
    [
      isDue,
      rebuilds.value,
      isThorough,
      screen.metric,
      screen.finding,
      findings.peek() ? undefined : screen,
    ],
  );
  const [chosen, setChosen] = useState(screen.finding);
  useLayoutEffect(() => {
    if (screen.finding) setChosen(screen.finding);
  }, [screen.finding]);
  useLayoutEffect(() => {
    findings.value = found;
    return () => {
      findings.value = undefined;
    };
  }, [found]);

  const [showsAll, setShowsAll] = useState(false);

  if (!found) return <p class="findings-note">Looking for what stands out…</p>;
  const { list } = found;
  const heads = [...list.entries()].filter(([, { partOf }]) => partOf === undefined);
  const at = list.findIndex(({ message }) => message === chosen);
  const open = list[at]?.partOf ?? at;
  const hidden = showsAll
    ? []
    : heads.slice(SHOWN_AT_FIRST).filter(([position]) => position !== open);
  const warnings = hidden.filter(([, finding]) => isWarning(finding)).length;
  return (
    <>
      {found.judgement && (
        <p class={`verdict ${found.judgement.verdict}`}>{found.judgement.text}</p>
      )}
      {found.summary && screen.pane !== "summary" && <RunSummary summary={found.summary} isBrief />}
      {found.cautions.map((text) => (
        <p class="findings-note" key={text}>
          {text}
        </p>
      ))}
      {found.failure && (
        <p class="findings-note caution" title={found.failure}>
          A file can't be read, so findings about ranks and threads may be missing. <TryAgain />
        </p>
      )}
      {found.list.length === 0 && !found.failure && (
        <p class="findings-note">
          {found.isSigned
            ? "Hot spots are not looked for in a metric with negative values."
            : "Nothing stands out."}
        </p>
      )}
      <ol>
        {heads
          .filter((own) => !hidden.includes(own))
          .map(([position, finding]) => (
            <Item
              key={position}
              finding={finding}
              position={position}
              list={list}
              chosen={position === open ? at : undefined}
            />
          ))}
      </ol>
      {hidden.length > 0 && (
        <button type="button" class="tool link" onClick={() => setShowsAll(true)}>
          Show {hidden.length} more{warnings > 0 && `, with ${counted(warnings, "warning")}`}
        </button>
      )}
      {found.isPartial && (
        <p class="findings-note">
          Only the costliest functions were checked for imbalance.{" "}
          <button type="button" class="link" onClick={readAllSources}>
            Read all ranks and threads
          </button>
        </p>
      )}
    </>
  );
}

interface ItemProps {
  finding: Finding;
  position: number;
  list: Finding[];
  /** If it is open: the position of the finding whose view is shown, which may be one of its parts. */
  chosen: number | undefined;
}

function Item({ finding, position, list, chosen }: ItemProps) {
  const { kind, message, gain } = finding;
  const [isOpen, shown] = [chosen !== undefined, list[chosen ?? position] ?? finding];
  const percent = gain && `${(gain.elapsedPercent ?? gain.percent).toFixed(0)}%`;
  return (
    <li class={isOpen ? "finding open" : "finding"} ref={isOpen ? reveal : undefined}>
      <button
        type="button"
        title="Show it"
        aria-expanded={isOpen}
        onClick={() => showFinding(position)}
      >
        <b class={isWarning(finding) ? "caution" : undefined}>
          {isWarning(finding) && <Icon name="warning" />}
          {TITLES[kind]}
        </b>
        {gain && <span class="fact-name">up to {percent} to gain</span>}
        <span class="finding-message">{message}</span>
      </button>
      {chosen !== undefined && (
        <>
          {list.map(
            (part, own) =>
              part.partOf === position && (
                <button
                  type="button"
                  class="finding-part"
                  key={own}
                  aria-pressed={own === chosen}
                  onClick={() => showFinding(own)}
                >
                  {part.message}
                </button>
              ),
          )}
          {[...shown.evidence, ...(shown.gain ? [shown.gain.text] : [])].map((text) => (
            <p key={text}>{text}</p>
          ))}
          <p class="finding-advice">{shown.advice}</p>
          <div>
            <button type="button" class="tool link" onClick={() => copyLinkTo(chosen)}>
              Copy its link
            </button>
            <button type="button" class="tool link" onClick={() => saveFigureOf(chosen)}>
              Save as a figure
            </button>
            <button type="button" class="tool link" onClick={() => addToReport(chosen)}>
              Add to the report
            </button>
          </div>
        </>
      )}
    </li>
  );
}
