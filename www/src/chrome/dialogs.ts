/** The dialogs that are loaded lazily, together. */

export { FormulasDialog } from "../formulas/FormulasDialog";
export { InputsDialog } from "../setup/InputsDialog";
export { KeySheet } from "./KeySheet";
export { Palette } from "./Palette";
export { SaveDialog } from "./SaveDialog";
export { ShareDialog } from "./ShareDialog";
