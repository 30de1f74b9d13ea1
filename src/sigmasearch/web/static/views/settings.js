// The settings that can change during a review.

import { address, request } from "../lib/api.js";
import { el, form, put } from "../lib/dom.js";
import { attempt } from "../lib/notice.js";
import { isSearch, session } from "../lib/session.js";
import { answerTag } from "../parts/answers.js";
import { settingsFields } from "../parts/settings-fields.js";

export function settingsView(root) {
  const known = session.classes;
  const fields = settingsFields(session.settings);
  const save = attempt("The settings were not saved.", async () => {
    const { classes: added, ...texts } = fields.values();
    await request("PATCH", address("project"), {
      json: { ...texts, ...(added.length && { classes: [...known, ...added] }) },
    });
    location.hash = "judge";
  });
  put(
    root,
    el(
      "div",
      { class: "page" },
      el("h1", {}, "Settings"),
      form(
        save,
        { class: "card" },
        fields.criteria,
        isSearch() && fields.query,
        ["classify", "survey"].includes(session.settings.goal) && [
          el("p", { class: "row" }, el("strong", {}, "Classes"), known.map(answerTag)),
          fields.classes("More classes"),
        ],
        el("div", { class: "row" }, el("button", { class: "primary" }, "Save")),
      ),
    ),
  );
}
