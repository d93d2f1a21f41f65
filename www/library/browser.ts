/** The library in a browser or a web worker. */

import type * as api from "./index";
import { libraryOn } from "./library";
import { fetchWasm, packagedWasm } from "./platform";

export { Loader, Session } from "../pkg/callscope";

export const { init, open }: Pick<typeof api, "init" | "open"> = libraryOn({
  readWasm: (place) => fetchWasm(place ?? packagedWasm()),
});
