// The browser's half of tab.py. It names the tab, wakes a tab that has lost its case, and warns of unsaved changes.

function start() {
  const digits = (byte) => byte.toString(16).padStart(2, "0");
  const tab = { id: Array.from(crypto.getRandomValues(new Uint8Array(16)), digits).join("") };
  try {
    tab.id = sessionStorage.fairdashTab ??= tab.id;
  } catch {
    // With storage forbidden, the name lasts until the page is loaded again.
  }
  tab.others = new BroadcastChannel("fairdash");
  tab.others.onmessage = ({ data: loser }) => loser === tab.id && tab.redraw?.();
  window.addEventListener("beforeunload", (event) => tab.unsaved && event.preventDefault());
  return tab;
}

export default function ({ data, setStateValue, setTriggerValue }) {
  const tab = (window.fairdashTab ??= start());
  if (data.asking) {
    if (tab.told !== data.asking) setStateValue("name", tab.id);
    tab.told = data.asking;
    return;
  }
  tab.unsaved = data.unsaved;
  tab.redraw = () => setTriggerValue("lost", true);
  if (data.claim && data.claim !== tab.claim) tab.others.postMessage(data.takenFrom);
  tab.claim = data.claim;
}
