import { dropTarget, openPicked } from "../page/drop";
import { isInNotebook } from "../page/notebook";
import { dialog, opened, screen } from "../page/store";
import { PANES } from "../panes/registry";
import { AddressDialog } from "../ui/AddressForm";
import { FolderPicker } from "../ui/FolderPicker";
import { lazy, lazyComponent } from "../ui/lazy";
import { Failure, Loading, Toast } from "../ui/messages";
import { FormatsDialog } from "./FormatList";
import { TopBar } from "./TopBar";
import { Welcome } from "./Welcome";
import { Workspace } from "./Workspace";

const dialogs = lazy(async () => {
  // The palette must list the entries of all panes from the start.
  const [own] = await Promise.all([import("./dialogs"), ...PANES.map(({ parts }) => parts.load())]);
  return own;
});

const DIALOGS = {
  keys: lazyComponent(dialogs, (own) => own.KeySheet),
  palette: lazyComponent(dialogs, (own) => own.Palette),
  address: AddressDialog,
  formats: FormatsDialog,
  share: lazyComponent(dialogs, (own) => own.ShareDialog),
  save: lazyComponent(dialogs, (own) => own.SaveDialog),
  inputs: lazyComponent(dialogs, (own) => own.InputsDialog),
  formulas: lazyComponent(dialogs, (own) => own.FormulasDialog),
};

export function App() {
  const OpenDialog = dialog.value && DIALOGS[dialog.value];
  return (
    <>
      <TopBar />
      {/* That dialog shows failures itself, since it covers the page. */}
      {!(dialog.value === "inputs" && dialogs.value) && <Failure />}
      {opened.value && screen.value ? (
        <Workspace key={opened.value.id} opened={opened.value} screen={screen.value} />
      ) : (
        <Welcome />
      )}
      <Loading />
      <Toast />
      {OpenDialog && <OpenDialog />}
      {dropTarget.value === "page" && !isInNotebook && <div class="drop-hint">Drop to open</div>}
      <input
        id="pick-files"
        type="file"
        aria-label="Files to open"
        multiple
        hidden
        onChange={openPicked}
      />
      <FolderPicker id="pick-folder" label="Folder to open" onPick={openPicked} />
    </>
  );
}
