// The dashboard's entry point. The server renders every page; this wires up what HTML cannot do alone.
import { startClock } from "./clock.ts";
import { startLive } from "./live.ts";
import { startNavigation } from "./navigation.ts";
import { startNotices, toast } from "./notices.ts";
import { startTheme } from "./theme.ts";

/** The editor is most of the code, so it is fetched when a page first needs it. */
function loadEditor(): void {
  if (!document.querySelector("hearth-editor, hearth-plan")) return;
  document.removeEventListener("htmx:after:swap", loadEditor);
  // A browser does not try a failed import again, and after an upgrade of hearth the file has another name.
  import("./editor/elements.ts").catch(() => toast("The editor could not be loaded. Reload the page."));
}

startTheme();
startNavigation();
startNotices();
startClock();
startLive();
document.addEventListener("htmx:after:swap", loadEditor);
loadEditor();
