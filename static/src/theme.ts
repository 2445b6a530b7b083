import { hit } from "./dom.ts";

const key = "hearth.theme";

function apply(): void {
  document.documentElement.style.colorScheme = localStorage.getItem(key) ?? "";
}

/** The theme follows the system. The switch chooses the other one, and a second press follows the system again. */
export function startTheme(): void {
  apply();
  addEventListener("storage", apply);
  document.addEventListener("click", (event) => {
    if (!hit(event, "#theme")) return;
    const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
    if ((localStorage.getItem(key) ?? system) !== system) localStorage.removeItem(key);
    else localStorage.setItem(key, system === "dark" ? "light" : "dark");
    apply();
  });
}
