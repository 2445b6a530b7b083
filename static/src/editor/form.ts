// The server renders the parameter and settings fields empty. Their values live in the draft.
import type { Draft } from "./draft.ts";

type Field = HTMLInputElement | HTMLSelectElement | HTMLTextAreaElement;

function own(values: Record<string, string>, name: string): string | undefined {
  return Object.hasOwn(values, name) ? values[name] : undefined;
}

function include(names: string[], name: string, wanted: boolean): string[] {
  return [...names.filter((other) => other !== name), ...(wanted ? [name] : [])];
}

/** Puts the draft's values into the fields within an element. */
export function fill(within: Element, draft: Draft): void {
  for (const field of within.querySelectorAll<Field>("[data-parameter], [data-setting], [data-clear]")) {
    const { parameter, setting, clear } = field.dataset;
    const value = parameter === undefined ? own(draft.settings, setting ?? "") : own(draft.parameters, parameter);
    if (field instanceof HTMLInputElement && field.type === "checkbox") {
      field.checked = clear === undefined ? Boolean(value) : draft.cleared.includes(clear);
    } else if (field.value !== (value ?? "")) {
      field.value = value ?? "";
    }
    if (parameter === undefined) continue;
    const lost = value === undefined && draft.typed.includes(parameter);
    field.closest(".field")?.classList.toggle("lost", lost);
    field.closest(".field")?.classList.toggle("set", value !== undefined);
  }
}

/** Takes a field's value into the draft. A blank field sets nothing, so that the default applies. */
export function take(target: EventTarget | null, draft: Draft): boolean {
  const field = target as Field;
  const { parameter, setting, clear } = field.dataset;
  const value = field instanceof HTMLInputElement && field.type === "checkbox" && !field.checked ? "" : field.value;
  const store = (values: Record<string, string>, name: string) => {
    if (value === "") delete values[name];
    else values[name] = value;
  };
  if (parameter !== undefined) {
    store(draft.parameters, parameter);
    draft.typed = include(draft.typed, parameter, field.type === "password" && value !== "");
  } else if (setting !== undefined) {
    store(draft.settings, setting);
  } else if (clear !== undefined) {
    draft.cleared = include(draft.cleared, clear, value !== "");
  } else {
    return false;
  }
  return true;
}
