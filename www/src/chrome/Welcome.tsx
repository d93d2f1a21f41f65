import { useEffect } from "preact/hooks";
import type { SiteEntry } from "../host/manifest";
import { offlineCopy } from "../page/assets";
import { COMMANDS } from "../page/commands";
import { addressOf, awaitedView, experiments, openAnew } from "../page/navigation";
import { loading } from "../page/store";
import { fetchRest } from "../worker/core";
import { AddressForm } from "./AddressForm";
import { Notices } from "./messages";

const EXAMPLE = "example/heat3d.xml";

const AWAITING_FILES =
  "This address holds a view of local files, and a link can't carry those. Open the same files " +
  "again, and the view comes back.";

export function Welcome() {
  // Which start page a published site has is known only once its list has arrived.
  if (experiments.value === "pending") return null;
  return (
    <>
      {awaitedView.value && <Notices notices={[AWAITING_FILES]} />}
      <main class="welcome">
        {experiments.value.length > 0 ? <Experiments list={experiments.value} /> : <Introduction />}
      </main>
    </>
  );
}

function Experiments({ list }: { list: SiteEntry[] }) {
  return (
    <>
      <h1>Experiments</h1>
      <ul class="experiments">
        {list.toReversed().map(({ folder, name, description, published }) => (
          <li key={folder}>
            <a href={addressOf(folder)}>
              <b>{name}</b>
              <span>{description}</span>
              <time>{published}</time>
            </a>
          </li>
        ))}
      </ul>
      <p class="lead">You can also drop a profile of your own on this page. Nothing is uploaded.</p>
    </>
  );
}

function Introduction() {
  // The user needs a while to find a file.
  useEffect(() => {
    if (!loading.value) fetchRest();
  }, []);
  return (
    <>
      <h1>See where your parallel program spends its time</h1>
      <p class="lead">
        Callscope shows a calling-context profile as a flame graph and as top-down, bottom-up and
        flat tables. Drop several to compare them. It runs in this tab: <b>nothing is uploaded</b>.
      </p>
      <div class="drop-zone">
        <p class="drop-title">
          Drop a database folder, a profile or an archive anywhere on this page
        </p>
        <div class="actions">
          <button type="button" class="button primary" onClick={COMMANDS.openFolder.run}>
            Choose a folder
          </button>
          <button type="button" class="button" onClick={COMMANDS.openFiles.run}>
            Choose files
          </button>
        </div>
        <AddressForm />
        <p hidden={!!offlineCopy}>
          <button
            type="button"
            class="link"
            onClick={() => openAnew({ files: [], addresses: [EXAMPLE] })}
          >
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
            Lines like <code>main;solve 42</code>, from perf, py-spy and many more. Caliper's
            json-split opens too.
          </dd>
        </div>
      </dl>
    </>
  );
}
