/** Work that no call waits for: loading the whole profile, and reading sources and traces. */

import type { Work } from "../../pkg/callscope";
import { reply } from "./messages";
import { loadWhole, session } from "./opening";
import { answerWaitingCalls, step } from "./steps";

let isWorking = false;
let hasNewCalls = false;

/** Reads what the view needs, and tells the page whenever there is more to show. */
export async function workInBackground(): Promise<void> {
  hasNewCalls = true;
  if (isWorking) return;
  isWorking = true;
  try {
    // The panes ask together, and none of their answers should wait for a step of work.
    await answerWaitingCalls();
    await loadWhole();
    // The call that starts a rebuild takes its steps, and answers with the new screen.
    for (let work: Work = "busy"; (work !== "idle" || hasNewCalls) && !session.isRebuilding(); ) {
      hasNewCalls = false;
      work = await step(session);
      if (work === "changed" && !session.isRebuilding())
        reply({ update: { screen: session.screen() } });
    }
  } finally {
    isWorking = false;
  }
  reply({ update: {} });
}
