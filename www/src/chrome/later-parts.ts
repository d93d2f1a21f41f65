/** The components that a first view does without. `later.tsx` loads them. */

export { CodePane } from "../code/CodePane";
export { FindingList } from "../findings/FindingList";
export { FormulasDialog } from "../formulas/FormulasDialog";
export { CallGraphPane, GraphTools } from "../graph/CallGraphPane";
export { Palette } from "../palette/Palette";
export { InformationPane } from "../questions/InformationPane";
export { MatchPane } from "../questions/MatchPane";
export { InputsDialog } from "../runs/InputsDialog";
export { SourcesPane } from "../runs/SourcesPane";
export { ColumnChooser } from "../table/ColumnChooser";
export { TracePane } from "../trace/TracePane";
export { TraceNotices, TraceTools } from "../trace/TraceTools";
export { KeySheet } from "./KeySheet";
export { ShareDialog } from "./ShareDialog";
