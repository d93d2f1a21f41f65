import { useEffect } from "preact/hooks";
import { idOf, publishedWhen, type SiteEntry } from "../host/manifest";
import { offlineCopy } from "../page/assets";
import { COMMANDS } from "../page/commands";
import { awaitedView, openAnew, reopen } from "../page/navigation";
import { isInNotebook } from "../page/notebook";
import { addressOf, experiments } from "../page/site-list";
import { failure, loading } from "../page/store";
import { AddressForm } from "../ui/AddressForm";
import { loadLazyModules } from "../ui/lazy";
import { Notices } from "../ui/messages";
import { FormatList } from "./FormatList";

const RECORDING = `perf record -e cpu-clock:u -F 199 -g ./primes
perf script -F +srcline | gzip > primes.perf.gz`;

const AWAITING_FILES =
  "This address holds a view of local files, and a link can't carry those. Open the same files " +
  "again, and the view comes back.";

export function Welcome() {
  if (isInNotebook) return loading.value || failure.value ? null : <NotOpened />;
  // Which start page a published site has is known only once its list has arrived.
  if (experiments.value === "pending") {
    return loading.value || failure.value ? null : (
      <main class="welcome">
        <p class="lead waiting" role="status">
          Waiting for this site's list of experiments… You can drop a profile of your own meanwhile.
        </p>
      </main>
    );
  }
  return (
    <>
      {awaitedView.value && <Notices notices={[AWAITING_FILES]} />}
      <main class="welcome">
        {experiments.value.length > 0 ? <Experiments list={experiments.value} /> : <Introduction />}
      </main>
    </>
  );
}

/** What a notebook's view shows once its opening was cancelled, or the failure dismissed. */
function NotOpened() {
  return (
    <main class="welcome">
      <p class="lead waiting">
        <button type="button" class="button" onClick={reopen}>
          Open the experiment
        </button>
      </p>
    </main>
  );
}

function Experiments({ list }: { list: SiteEntry[] }) {
  return (
    <>
      <h1>Experiments</h1>
      <ul class="experiments">
        {list.toReversed().map((entry) => (
          <li key={entry.folder}>
            <a href={addressOf(entry.folder)}>
              <b>{entry.name}</b>
              <span>{entry.description}</span>
              <small>
                <time>{publishedWhen(entry)}</time> · <code>{idOf(entry.folder)}</code>
              </small>
            </a>
          </li>
        ))}
      </ul>
      <p class="lead">You can also drop a profile of your own on this page. Nothing is uploaded.</p>
    </>
  );
}

function Example({ file, children }: { file: string; children: string }) {
  const open = () => openAnew({ files: [], addresses: [`example/${file}`] });
  return (
    <button type="button" class="link" onClick={open}>
      {children}
    </button>
  );
}

function Introduction() {
  // While the user looks for a file, there is time to load the rest of the page.
  useEffect(() => {
    if (!loading.value) loadLazyModules();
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
        {!offlineCopy && (
          <div class="examples">
            <p>
              <Example file="primes.perf.gz">Open a real recording</Example>: four threads count
              primes, and the first keeps waiting for the last
            </p>
            <pre>{RECORDING}</pre>
            <p>
              <Example file="heat3d.xml">Open the example</Example> in HPCToolkit's format: a
              synthetic heat solver on 16 ranks
            </p>
          </div>
        )}
      </div>
      <FormatList />
    </>
  );
}
