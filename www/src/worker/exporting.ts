/** Writes the current view as a file for the user to download. */

import type { ExportFormat } from "../../pkg/callscope";
import { reply } from "./messages";
import { session } from "./opening";
import { step } from "./steps";

/** The notices say what had to be left out or rounded. */
export async function exportAs(
  format: ExportFormat,
): Promise<{ content: Blob; notices: string[] }> {
  const [job, pieces] = [session.startExport(format), [] as Blob[]];
  try {
    while ((await step(job)) !== "idle");
    const notices = job.write((bytes) => pieces.push(new Blob([bytes as BlobPart])));
    return { content: new Blob(pieces), notices };
  } finally {
    job.free();
    reply({ update: {} });
  }
}
