/** Writes the current view as a file for the user to download. */

import type { Session } from "../../pkg/callscope";
import { exportView, type Format } from "../host/export";
import { reply } from "./messages";
import { session } from "./opening";
import { step } from "./steps";

/** The notices say what had to be left out or rounded. */
export async function exportAs(format: Format): Promise<{ content: Blob; notices: string[] }> {
  const [own, pieces] = [session.fork(), [] as Blob[]];
  const finish = async (working: Session) => {
    while ((await step(working)) !== "idle");
  };
  try {
    const notices = await exportView(own, format, {}, finish, (bytes) =>
      pieces.push(new Blob([bytes as BlobPart])),
    );
    return { content: new Blob(pieces), notices };
  } finally {
    own.free();
    reply({ update: {} });
  }
}
