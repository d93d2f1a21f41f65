/** `init` and `open`, for either platform. */

import startCore from "../pkg/callscope";
import { load } from "../src/host/load";
import { Traffic } from "../src/host/traffic";
import { explainingTraps, OpenedExperiment } from "./experiment";
import type { Experiment, Input, Options } from "./index";
import { filesOf } from "./inputs";
import { checkOptions, linkOf } from "./options";
import type { Platform } from "./platform";

export function libraryOn(platform: Platform) {
  let started: Promise<void> | undefined;

  function init(wasm?: string | URL | Uint8Array): Promise<void> {
    started ??= (async () => {
      const bytes = wasm instanceof Uint8Array ? wasm : await platform.readWasm(wasm);
      await startCore({ module_or_path: bytes as BufferSource });
    })().catch((error) => {
      started = undefined;
      throw error;
    });
    return started;
  }

  async function open(given: Input | readonly Input[], options: Options = {}): Promise<Experiment> {
    checkOptions("open", options);
    const listed = [given].flat() as Input[];
    const inputs = listed.length > 0 ? listed : linkOf(options).addresses;
    if (inputs.length === 0) throw new Error("Name a profile: open(input).");
    await init();
    const [traffic, skipped] = [new Traffic(), [] as string[]];
    const disk = platform.searchDisk?.((notice) => skipped.push(notice));
    let experiment: OpenedExperiment | undefined;
    try {
      const files = await filesOf(inputs, disk, traffic);
      const session = await explainingTraps(() => load(files, traffic));
      experiment = new OpenedExperiment(session, { files, disk, traffic }, options);
      // The options are applied at once, so that their faults and the notices come with the opening.
      await experiment.report({ depth: 0 });
    } catch (error) {
      (experiment ?? disk)?.free();
      throw error;
    }
    experiment.notices.unshift(...skipped);
    return experiment;
  }

  return { init, open };
}
