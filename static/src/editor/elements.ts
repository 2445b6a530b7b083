import { EditorPage } from "./editor.ts";
import { PlanPage } from "./plan.ts";

customElements.define("hearth-editor", EditorPage);
customElements.define("hearth-plan", PlanPage);
