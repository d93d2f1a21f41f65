import { element } from "../../page/command";
import { pickedFiles } from "../../page/drop";
import { counted } from "../../page/wording";
import { FolderPicker } from "../../ui/FolderPicker";
import { setSourceFolder, sourceFolder } from "./source-folder";

export function chooseSourceFolder(): void {
  element("pick-source")?.click();
}

/** Says which folder the code comes from, where the profile has no copy. */
export function SourceFolderBar() {
  const files = sourceFolder.value;
  const tops = [...new Set(files.map(({ path }) => path.split("/")[0]))];
  const pick = (event: Event) => {
    const picked = pickedFiles(event);
    if (picked.length > 0) setSourceFolder(picked);
  };
  return (
    <>
      {files.length > 0 && (
        <p class="source-folder">
          <span class="label">
            Source folder: <b>{tops.join(", ")}</b> ({counted(files.length, "file")})
          </span>
          <button type="button" class="tool link" onClick={chooseSourceFolder}>
            Change
          </button>
          <button type="button" class="tool link" onClick={() => setSourceFolder([])}>
            Remove
          </button>
        </p>
      )}
      <FolderPicker id="pick-source" label="Source folder" onPick={pick} />
    </>
  );
}
