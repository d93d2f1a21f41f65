/** Runs the core off the page's thread, and answers its calls. One worker holds one experiment. */

import { HostError } from "../host/transfer";
import { isTrap } from "../host/trap";
import { workInBackground } from "./background";
import { forgetFailures, traffic } from "./files";
import { type Call, reply } from "./messages";
import { loadWhole, preview, session } from "./opening";
import { PROCEDURES, type Procedure } from "./procedures";

function procedureFor(call: Call): Procedure {
  if ("procedure" in call) return Reflect.get(PROCEDURES, call.procedure);
  return {
    suitsPreview: call.suitsPreview,
    startsWork: () => call.startsWork,
    run: (...args) => Reflect.get(session, call.method).apply(session, args),
  };
}

addEventListener("message", async ({ data: call }: MessageEvent<Call>) => {
  const [{ id, args }, { run, suitsPreview, startsWork }] = [call, procedureFor(call)];
  const failuresBefore = traffic.failedReads.count;
  let isAnswered = false;
  forgetFailures();
  try {
    if (preview && !suitsPreview) await loadWhole();
    const result = await Reflect.apply(run, undefined, args);
    reply({ id, result });
    isAnswered = true;
    if (startsWork?.(result as never)) await workInBackground();
  } catch (error) {
    const { message } = error as Error;
    const isOfHost = error instanceof HostError || traffic.failedReads.count > failuresBefore;
    if (isTrap(error)) reply({ id, error: message, cause: "trap" });
    else if (!isAnswered) reply({ id, error: message, cause: isOfHost ? "host" : "other" });
    // The page knows of a failed read already.
    else reply({ update: { failure: isOfHost ? undefined : message } });
  }
});
