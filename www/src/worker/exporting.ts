/** Writes the current view as a file for the user to download. */

import type { Export } from "../../pkg/callscope";
import { reply } from "./messages";
import { step } from "./steps";

/** The notices say what had to be left out or rounded. */
export async function written(job: Export): Promise<{ content: Blob; notices: string[] }> {
  const pieces: Blob[] = [];
  try {
    while ((await step(job)) !== "idle");
    const notices = job.write((bytes) => pieces.push(new Blob([bytes as BlobPart])));
    return { content: new Blob(pieces), notices };
  } finally {
    job.free();
    reply({ update: {} });
  }
}
