import { COMMANDS } from "../page/commands";
import { isInNotebook } from "../page/notebook";
import { closeDialog, Dialog } from "../ui/Dialog";

function save(): void {
  closeDialog();
  COMMANDS.save.run();
}

export function ShareDialog() {
  return (
    <Dialog title={`A link can't carry ${isInNotebook ? "a notebook's" : "local"} files`}>
      <div class="share">
        {isInNotebook ? (
          <p>
            This profile comes through the notebook's kernel, and has no address. In Python, the
            viewer's “state” holds this view. You can hand it on in two ways.
          </p>
        ) : (
          <p>
            This profile was read from your own disk and never uploaded, so there is nothing for a
            link to point at. You can hand it on in two ways.
          </p>
        )}
        <h3>Send an offline copy</h3>
        <p>
          One file with the viewer, this view and the inputs that are shown. It opens with no
          network. You are asked before any source code goes in.
        </p>
        <button type="button" class="button primary" onClick={save}>
          Save as one HTML file
        </button>
        <h3>Publish it</h3>
        <p>This writes a site for any static host. There, every view has a link.</p>
        <code>callscope publish INPUT --out site</code>
      </div>
    </Dialog>
  );
}
