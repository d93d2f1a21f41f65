/** What the page tells the user beside the profile: errors, notices, progress and confirmations. */

import type { ComponentChildren } from "preact";
import { useEffect, useState } from "preact/hooks";
import { cancelOpening } from "../page/opening";
import { tryAgain } from "../page/retry";
import { dialog, failedRead, failure, loading, opened, toast } from "../page/store";
import { Icon } from "./Icon";

interface BannerProps {
  role: "alert" | "status";
  lines: string[];
  onClose(): void;
  children?: ComponentChildren;
}

/** The core ends a message about an unknown file with this, which suits the command. */
const SEE_FORMATS = "For the list of formats, run callscope formats.";

function withLink(line: string): ComponentChildren {
  if (!line.endsWith(SEE_FORMATS)) return line;
  const show = () => {
    dialog.value = "formats";
  };
  return (
    <>
      {line.slice(0, -SEE_FORMATS.length)}
      <button type="button" class="link" onClick={show}>
        See the list of formats
      </button>
    </>
  );
}

function Banner({ role, lines, onClose, children }: BannerProps) {
  return (
    <div class={`banner banner-${role}`}>
      <Icon name="warning" />
      <div role={role}>
        {lines.map((line) => (
          <p key={line}>{withLink(line)}</p>
        ))}
      </div>
      {children}
      <button type="button" class="tool" aria-label="Dismiss" onClick={onClose}>
        <Icon name="close" />
      </button>
    </div>
  );
}

export function Failure() {
  const { message = failedRead.value, retry, isOfHost, alternative } = failure.value ?? {};
  const dismiss = () => {
    if (opened.value && (isOfHost || failure.value?.isOfOpening || !failure.value))
      opened.value.core.failedRead.value = undefined;
    failure.value = undefined;
  };
  return message ? (
    <Banner role="alert" lines={message.split("\n")} onClose={dismiss}>
      {(retry || isOfHost || !failure.value) && (
        <button type="button" class="tool link" onClick={tryAgain}>
          Try again
        </button>
      )}
      {alternative && (
        <button type="button" class="tool link" onClick={alternative.run}>
          {alternative.label}
        </button>
      )}
    </Banner>
  ) : null;
}

/** For a pane that lacks something. While the banner offers to try again, once is enough. */
export function TryAgain() {
  return failedRead.value || failure.value?.retry || failure.value?.isOfHost ? null : (
    <button type="button" class="link" onClick={tryAgain}>
      Try again
    </button>
  );
}

export function Notices({ notices }: { notices: string[] }) {
  const [dismissed, setDismissed] = useState<string[]>([]);
  const [inAlert] = failedRead.value?.split("\n") ?? [];
  const lines = notices.filter(
    (notice) => !dismissed.includes(notice) && !(inAlert && notice.endsWith(inAlert)),
  );
  return lines.length > 0 ? (
    <Banner role="status" lines={lines} onClose={() => setDismissed(notices)} />
  ) : null;
}

export function Loading() {
  if (!loading.value) return null;
  const { name, progress } = loading.value;
  const megabytes = (bytes: number) => (bytes / 1e6).toFixed(0);
  const isMeasured = progress && Number.isFinite(progress.total) && progress.total > 0;
  const amount =
    progress &&
    `${megabytes(isMeasured ? Math.min(progress.done, progress.total) : progress.done)}${isMeasured ? ` of ${megabytes(progress.total)}` : ""} MB`;
  return (
    <div class="loading">
      <p>
        {progress?.phase ?? "Opening"} <b>{name}</b>
      </p>
      {isMeasured ? (
        <progress key="measured" aria-label="Progress" value={progress.done} max={progress.total} />
      ) : (
        <progress aria-label="Progress" />
      )}
      <span>{amount}</span>
      <button type="button" class="button" onClick={cancelOpening}>
        Cancel
      </button>
    </div>
  );
}

export function Toast() {
  const shown = toast.value;
  useEffect(() => {
    const hide = () => {
      toast.value = undefined;
    };
    const timer = shown && setTimeout(hide, 1500 + 50 * shown.text.length);
    return () => clearTimeout(timer);
  }, [shown]);
  return <div aria-live="polite">{shown && <p class="toast">{shown.text}</p>}</div>;
}
