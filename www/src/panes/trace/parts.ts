export { paletteEntries } from "./commands";
export { TracePane as View } from "./TracePane";
export { TraceNotices as Notices, TraceTools as Tools } from "./TraceTools";
