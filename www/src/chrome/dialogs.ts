/** The components that a first view does without. `later.tsx` loads them. */

export { FormulasDialog } from "../formulas/FormulasDialog";
export { CodePane } from "../panes/code/CodePane";
export { FindingList } from "../panes/findings/FindingList";
export { CallGraphPane, GraphTools } from "../panes/graph/CallGraphPane";
export { InformationPane } from "../panes/information/InformationPane";
export { MatchPane } from "../panes/matches/MatchPane";
export { SourcesPane } from "../panes/sources/SourcesPane";
export { ColumnChooser } from "../panes/table/ColumnChooser";
export { TracePane } from "../panes/trace/TracePane";
export { TraceNotices, TraceTools } from "../panes/trace/TraceTools";
export { InputsDialog } from "../setup/InputsDialog";
export { KeySheet } from "./KeySheet";
export { Palette } from "./Palette";
export { ShareDialog } from "./ShareDialog";
