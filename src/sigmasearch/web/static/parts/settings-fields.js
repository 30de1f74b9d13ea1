// The fields that both creating a project and changing its settings ask for.

import { el, field } from "../lib/dom.js";

export function settingsFields({ criteria = "", query = "" } = {}) {
  const criteriaBox = el("textarea", { rows: 4, dir: "auto" }, criteria);
  const queryBox = el("input", { value: query, dir: "auto" });
  const classesBox = el("textarea", { rows: 3, dir: "auto" });
  return {
    criteria: field("Criteria", criteriaBox, "What decides an answer. It stays beside every item."),
    query: field(
      "What you are looking for, in a sentence",
      queryBox,
      "Optional. It guides the first picks among texts.",
    ),
    classes: (label) => field(label, classesBox, "One on each line."),
    values: () => ({
      criteria: criteriaBox.value.trim(),
      query: queryBox.value.trim(),
      classes: classesBox.value
        .split("\n")
        .map((name) => name.trim())
        .filter(Boolean),
    }),
  };
}
