import { planToConfirm, save } from "../page/saving";
import { counted } from "../page/wording";
import { closeDialog, Dialog } from "../ui/Dialog";

export function SaveDialog() {
  const plan = planToConfirm.value;
  if (!plan) return null;
  const choose = (withSources: boolean) => () => {
    closeDialog();
    save(plan, withSources);
  };
  return (
    <Dialog title="Source code goes into this file">
      <div class="share">
        <p>
          The profile comes with {counted(plan.sources.length, "source file")}. Whoever gets the
          HTML file can read them, and all ranks and functions of the inputs that are shown.
        </p>
        <div class="actions">
          <button type="button" class="button primary" onClick={choose(true)}>
            Save with the source code
          </button>
          <button type="button" class="button" onClick={choose(false)}>
            Save without it
          </button>
        </div>
      </div>
    </Dialog>
  );
}
