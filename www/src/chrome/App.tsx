import { dropTarget, openPicked } from "../page/drop";
import { dialog, opened, screen } from "../page/store";
import { AddressDialog } from "../ui/AddressForm";
import { later } from "../ui/lazy";
import { Failure, Loading, Toast } from "../ui/messages";
import { TopBar } from "./TopBar";
import { Welcome } from "./Welcome";
import { Workspace } from "./Workspace";

const DIALOGS = {
  keys: later("KeySheet"),
  palette: later("Palette"),
  address: AddressDialog,
  share: later("ShareDialog"),
  inputs: later("InputsDialog"),
  formulas: later("FormulasDialog"),
};

export function App() {
  const OpenDialog = dialog.value && DIALOGS[dialog.value];
  return (
    <>
      <TopBar />
      <Failure />
      {opened.value && screen.value ? (
        <Workspace key={opened.value.id} opened={opened.value} screen={screen.value} />
      ) : (
        <Welcome />
      )}
      <Loading />
      <Toast />
      {OpenDialog && <OpenDialog />}
      {dropTarget.value === "page" && <div class="drop-hint">Drop to open</div>}
      <input
        id="pick-files"
        type="file"
        aria-label="Files to open"
        multiple
        hidden
        onChange={openPicked}
      />
      <input
        id="pick-folder"
        type="file"
        aria-label="Folder to open"
        hidden
        onChange={openPicked}
        {...{ webkitdirectory: true }}
      />
    </>
  );
}
