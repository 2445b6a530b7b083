// The dashboard's entry point. The server renders every page; this wires up what HTML cannot do alone.
import { startClock } from "./clock.ts";
import { startLive } from "./live.ts";
import { startNavigation } from "./navigation.ts";
import { startNotices } from "./notices.ts";
import { startTheme } from "./theme.ts";

/** The editor is most of the code, so it is fetched when a page first needs it. */
function loadEditor(): void {
  if (document.querySelector("hearth-editor, hearth-plan")) void import("./editor/elements.ts");
}

startTheme();
startNavigation();
startNotices();
startClock();
startLive();
loadEditor();
document.addEventListener("htmx:after:swap", loadEditor);
