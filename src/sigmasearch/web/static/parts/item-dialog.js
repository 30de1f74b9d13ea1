// Any item, opened from a list to be read, judged, judged again or given a note.

import { get, record } from "../lib/api.js";
import { openDialog } from "../lib/dialog.js";
import { button, el, field, put } from "../lib/dom.js";
import { listen } from "../lib/keys.js";
import { attempt } from "../lib/notice.js";
import { session } from "../lib/session.js";
import { answerControls } from "./answers.js";
import { itemBody } from "./item.js";

export const openItem = attempt("The item could not be opened.", async (id, onSaved) => {
  const item = await get("item", { id });
  const note = el("input", { autocomplete: "off", dir: "auto" });
  const problem = el("p", { class: "callout problem", role: "alert" });
  let saving = false;

  async function save(path, content, headline) {
    if (saving) return;
    saving = true;
    try {
      await record(path, { id, reviewer: session.reviewer, ...content });
      dialog.close();
      onSaved?.(id);
    } catch (error) {
      put(problem, el("strong", {}, headline), " ", error.message);
      problem.scrollIntoView({ block: "nearest" });
    } finally {
      saving = false;
    }
  }

  const controls = answerControls((answer) => save("answers", { answer, note: note.value }, "Your answer was not saved."));
  const saveNote = () => (note.value.trim() ? save("notes", { note: note.value }, "Your note was not saved.") : note.focus());
  const dialog = openDialog({ "aria-label": "Item" },
    el("div", { tabindex: -1, autofocus: true }, itemBody(item)),
    field("Note", note, "Saved with the answer that you give next."),
    controls.node,
    problem,
    el("div", { class: "row apart" }, button("Save only the note", saveNote), button("Close", () => dialog.close())));
  controls.input?.focus({ preventScroll: true });
  listen(dialog, { ...controls.keys, m: () => note.focus() });
});
