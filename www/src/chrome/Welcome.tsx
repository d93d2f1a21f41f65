import { COMMANDS } from "../page/commands";

const EXAMPLE = "#url=example/heat3d.xml";

export function Welcome() {
  return (
    <main class="welcome">
      <h1>See where your parallel program spends its time</h1>
      <p class="lead">
        Callscope shows a calling-context profile as a flame graph and as top-down, bottom-up and
        flat tables. It runs in this tab: <b>nothing is uploaded</b>.
      </p>
      <div class="drop-zone">
        <p class="drop-title">Drop a database folder or a profile anywhere on this page</p>
        <div class="actions">
          <button type="button" class="button primary" onClick={COMMANDS.openFolder.run}>
            Choose a folder
          </button>
          <button type="button" class="button" onClick={COMMANDS.openFiles.run}>
            Choose files
          </button>
        </div>
        <p>
          <button type="button" class="link" onClick={() => location.assign(EXAMPLE)}>
            Open the example
          </button>
          : a synthetic profile of a heat solver on 16 ranks
        </p>
      </div>
      <dl class="formats">
        <div>
          <dt>HPCToolkit v4</dt>
          <dd>
            The folder with <code>meta.db</code> and <code>profile.db</code>. Only the parts that
            are needed are read.
          </dd>
        </div>
        <div>
          <dt>HPCToolkit XML</dt>
          <dd>
            The folder with <code>experiment.xml</code>, versions 2.0 to 2.2, or that file alone.
          </dd>
        </div>
        <div>
          <dt>Folded stacks</dt>
          <dd>
            Lines like <code>main;solve 42</code>, from perf, py-spy and many more.
          </dd>
        </div>
      </dl>
    </main>
  );
}
