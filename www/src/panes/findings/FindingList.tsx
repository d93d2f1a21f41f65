/** The findings, which say where to look and how far the data can be trusted. */

import { useLayoutEffect, useState } from "preact/hooks";
import type { Finding, FindingKind } from "../../../pkg/callscope";
import { reveal } from "../../page/frame";
import { useAnswer } from "../../page/hooks";
import { firstViewDrawnId } from "../../page/opening";
import type { ViewProps } from "../../page/store";
import { rebuilds } from "../../page/store";
import { Icon } from "../../ui/Icon";
import { TryAgain } from "../../ui/messages";
import {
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
  waiting: "Waiting",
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

  if (!found) return <p class="findings-note">Looking for what stands out…</p>;
  return (
    <>
      {found.judgement && (
        <p class={`verdict ${found.judgement.verdict}`}>{found.judgement.text}</p>
      )}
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
        {found.list.map((finding, position) => (
          <Item
            key={position}
            finding={finding}
            position={position}
            isOpen={finding.message === chosen}
          />
        ))}
      </ol>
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
  isOpen: boolean;
}

function Item({ finding: { kind, message, evidence, gain }, position, isOpen }: ItemProps) {
  const isWarning = !gain && !["improvement", "change", "prediction"].includes(kind);
  return (
    <li class={isOpen ? "finding open" : "finding"} ref={isOpen ? reveal : undefined}>
      <button
        type="button"
        title="Show it"
        aria-expanded={isOpen}
        onClick={() => showFinding(position)}
      >
        <b class={isWarning ? "caution" : undefined}>
          {isWarning && <Icon name="warning" />}
          {TITLES[kind]}
        </b>
        {gain && <span class="fact-name">up to {gain.percent.toFixed(0)}% to gain</span>}
        <span class="finding-message">{message}</span>
      </button>
      {isOpen && (
        <>
          {[...evidence, ...(gain ? [gain.text] : [])].map((text) => (
            <p key={text}>{text}</p>
          ))}
          <div>
            <button type="button" class="tool link" onClick={() => copyLinkTo(position)}>
              Copy its link
            </button>
            <button type="button" class="tool link" onClick={() => saveFigureOf(position)}>
              Save as a figure
            </button>
          </div>
        </>
      )}
    </li>
  );
}
