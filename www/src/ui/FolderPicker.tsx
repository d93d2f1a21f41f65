type Props = { id: string; label: string; onPick: (event: Event) => void };

/** The browser's folder dialog, which opens on a click at the element with this id. */
export function FolderPicker({ id, label, onPick }: Props) {
  return (
    <input
      id={id}
      type="file"
      aria-label={label}
      hidden
      onChange={onPick}
      {...{ webkitdirectory: true }}
    />
  );
}
