import { readLink } from "../host/link";
import { openAnew } from "../page/navigation";
import { dialog } from "../page/store";
import { closeDialog, Dialog } from "./Dialog";

function submit(event: Event): void {
  event.preventDefault();
  const text = String(new FormData(event.currentTarget as HTMLFormElement).get("address")).trim();
  if (dialog.value === "address") closeDialog();
  // A link to another Callscope's page opens here too.
  const { addresses, state } = readLink(text.includes("#") && URL.canParse(text) ? text : "");
  const resolved = addresses.map((address) =>
    URL.canParse(address, text) ? new URL(address, text).href : address,
  );
  openAnew({ files: [], addresses: resolved.length > 0 ? resolved : [text] }, state);
}

export function AddressForm({ label = "Open address" }: { label?: string }) {
  return (
    <form class="address-form" onSubmit={submit}>
      <input
        type="text"
        name="address"
        inputMode="url"
        aria-label={label}
        placeholder="https://… of a database folder or a profile"
        spellcheck={false}
        required
      />
      <button type="submit" class="button">
        {label}
      </button>
    </form>
  );
}

export function AddressDialog() {
  return (
    <Dialog title="Open a hosted profile">
      <AddressForm />
    </Dialog>
  );
}
