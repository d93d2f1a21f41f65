import type { Fault } from "../../pkg/callscope";

/** The number of characters that are shown on either side of a fault. */
const CONTEXT = 36;

interface FaultProps {
  text: string;
  fault: Fault;
  /** Gets the corrected text in two parts, which meet where the caret belongs. */
  onFix(head: string, tail: string): void;
}

/** A fault in a formula or a pattern, with its place marked. */
export function FaultView({
  text,
  fault: { message, column, length, suggestion },
  onFix,
}: FaultProps) {
  const characters = [...text];
  const [start, end] = [column - 1, column - 1 + length];
  const part = (from: number, to?: number) => characters.slice(Math.max(from, 0), to).join("");
  return (
    <div class="fault">
      {column > 0 && (
        <code class="excerpt">
          {start > CONTEXT && "…"}
          {part(start - CONTEXT, start)}
          <mark>{part(start, Math.min(end, start + CONTEXT)) || " "}</mark>
          {part(end, end + CONTEXT)}
        </code>
      )}
      <p>
        {column > 0 && `Column ${column}: `}
        {message}{" "}
        {suggestion && (
          <button
            type="button"
            class="link"
            onClick={() => onFix(part(0, start) + suggestion, part(end))}
          >
            Use {suggestion}
          </button>
        )}
      </p>
    </div>
  );
}
