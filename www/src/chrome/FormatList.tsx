import { Dialog } from "../ui/Dialog";

export function FormatList() {
  return (
    <dl class="formats">
      <div>
        <dt>HPCToolkit</dt>
        <dd>
          The folder with <code>meta.db</code> or <code>experiment.xml</code>, or hpcrun's
          measurements as they are, also of GPUs.
        </dd>
      </div>
      <div>
        <dt>Score-P, Caliper and TAU</dt>
        <dd>
          <code>.cubex</code>, the folder with <code>traces.otf2</code>, <code>.cali</code>,
          json-split, and the folder with <code>profile.0.0.0</code>.
        </dd>
      </div>
      <div>
        <dt>Other profilers</dt>
        <dd>
          Trace events (PyTorch, rocprof, viztracer, Clang, Chrome), <code>perf script</code>,
          pprof, cProfile, speedscope, <code>.cpuprofile</code>, callgrind and folded stacks.
        </dd>
      </div>
    </dl>
  );
}

export function FormatsDialog() {
  return (
    <Dialog title="Formats that Callscope opens">
      <FormatList />
      <p>All also in zip and tar files, and compressed with gzip, bzip2, xz or zstd.</p>
    </Dialog>
  );
}
