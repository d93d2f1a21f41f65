/** The user's notes and chosen findings, and the report that is made of them. */

import { useRef } from "preact/hooks";
import type { Screen } from "../../../pkg/callscope";
import { writeFragment } from "../../host/link";
import { type Command, paletteEntry } from "../../page/command";
import { download } from "../../page/download";
import { restore } from "../../page/opening";
import {
  act,
  fail,
  failAnd,
  largeStep,
  lastAction,
  opened,
  type ViewProps,
} from "../../page/store";
import { Icon } from "../../ui/Icon";

const REPORTS = [
  ["html", "HTML", "html"],
  ["markdown", "Markdown", "md"],
] as const;

async function saveReport([format, title, ending]: (typeof REPORTS)[number]): Promise<void> {
  if (!opened.value) return;
  const { core, overview, inputs } = opened.value;
  const addresses = inputs.files.length === 0 ? inputs.addresses : [];
  const link = location.href.split("#")[0] + writeFragment({ addresses, state: undefined });
  const retry = () => saveReport([format, title, ending] as (typeof REPORTS)[number]);
  const written = await core.call("saveSummary", format, link).catch(failAnd(retry));
  if (written) download(written.content, `${overview.title}-report`, ending);
}

async function showNote(position: number): Promise<void> {
  const state = await opened.value?.core.ask("noteState", position).catch(fail);
  if (state && (await restore({ state, fit: "exact" }, () => showNote(position))))
    lastAction.value = largeStep("note");
}

export function paletteEntries({ screen }: ViewProps): Command[] {
  return [
    ...REPORTS.map((own) => paletteEntry(`Save the report as ${own[1]}`, () => saveReport(own))),
    ...screen.notes.map(({ subject }, position) =>
      paletteEntry(`Note: ${subject}`, () => showNote(position)),
    ),
  ];
}

function subjectOf({ finding, pane, selection }: Screen): string {
  if (finding) return "this finding";
  return pane === "trace" ? "the range that the trace shows" : selection.name;
}

export function View({ screen }: ViewProps) {
  const field = useRef<HTMLTextAreaElement>(null);
  const add = async () => {
    const [text, count] = [field.current?.value.trim(), screen.notes.length];
    const next = text ? await act({ type: "addNote", text }) : undefined;
    // A note that was refused stays in the field.
    if (field.current && next && next.notes.length > count) field.current.value = "";
  };
  return (
    <aside class="notes" aria-label="Notes">
      <textarea
        ref={field}
        rows={2}
        aria-label="New note"
        placeholder={`A note on ${subjectOf(screen)}`}
        onKeyDown={(event) => event.key === "Enter" && (event.ctrlKey || event.metaKey) && add()}
      />
      <div>
        <button type="button" class="tool link" title="Ctrl+Enter" onClick={add}>
          Add note
        </button>
        <span class="spring" />
        <span class="fact-name">Report:</span>
        {REPORTS.map((own) => (
          <button type="button" class="tool link" key={own[0]} onClick={() => saveReport(own)}>
            {own[1]}
          </button>
        ))}
      </div>
      <ol>
        {screen.notes.map(({ subject, text }, position) => (
          <li key={`${position} ${subject} ${text}`}>
            <button
              type="button"
              class="note-subject"
              title="Show its view"
              onClick={() => showNote(position)}
            >
              {subject}
            </button>
            <button
              type="button"
              class="tool"
              aria-label={`Remove the note on ${subject}`}
              onClick={() => act({ type: "removeNote", position })}
            >
              <Icon name="close" />
            </button>
            <textarea
              rows={Math.min(1 + Math.floor(text.length / 48) + text.split("\n").length - 1, 8)}
              aria-label={`The note on ${subject}`}
              placeholder="Add your own words"
              defaultValue={text}
              onChange={({ currentTarget }) =>
                act({ type: "editNote", position, text: currentTarget.value })
              }
            />
          </li>
        ))}
      </ol>
    </aside>
  );
}
