import type { Operation, Overview, Target } from "../../pkg/callscope";
import type { Command } from "./command";
import { configure, transform } from "./opening";

const LABELS: [Operation, string][] = [
  ["focus", "Focus"],
  ["filter", "Keep only paths through it"],
  ["hide", "Hide: its cost moves to the caller"],
  ["hide-subtree", "Hide with its subtree"],
  ["collapse", "Collapse its subtree"],
  ["collapse-recursion", "Collapse its recursion"],
  ["collapse-module", "Collapse its module"],
  ["fold-inlined", "Fold into its host, if inlined"],
  ["drop", "Drop with its cost"],
];

function command(label: string, operation: Operation, target: Target): Command {
  return { label, keys: [], group: "Rows", run: () => transform(operation, target) };
}

export const FOR_SELECTION = LABELS.flatMap(([operation, label]) => [
  command(label, operation, "selection"),
  ...(operation === "collapse-module"
    ? [command("Collapse its category, such as all of MPI", operation, "its-category")]
    : []),
]);
export const FOR_MATCHES = LABELS.map(([operation, label]) => command(label, operation, "search"));
export const FOR_EVERYTHING = [
  command("Collapse all recursion", "collapse-recursion", "everything"),
  command("Fold all inlined code", "fold-inlined", "everything"),
];

/** Removes the step that is on screen at `index`. Steps before it may have been removed since. */
export function removeStep({ setup }: Overview, index: number): void {
  const step = JSON.stringify(setup.transforms[index]);
  configure(({ setup: { transforms } }) => {
    const position = transforms
      .slice(0, index + 1)
      .findLastIndex((own) => JSON.stringify(own) === step);
    return { transforms: transforms.filter((_, other) => other !== position) };
  });
}
