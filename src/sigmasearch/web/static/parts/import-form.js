// Choosing files, seeing what they would do, and importing them into a new project or an existing one.

import { latestOnly, post } from "../lib/api.js";
import { button, card, el, put, row } from "../lib/dom.js";
import { session } from "../lib/session.js";
import { withActivity } from "./activity.js";
import { filePicker } from "./file-picker.js";
import { importPreview } from "./import-report.js";
import { problemBox, reportProblem } from "./problem.js";

const UNFIT_SETTINGS = 422;

/**
 * Posts the files and `extra()` to `path`. `between` goes between the files and their preview.
 * `onPreview` is given what each file was taken for.
 * Returns the nodes, and `preview`, to be called when `extra()` changes how the files are read.
 */
export function importForm({ title, between, submit, path, extra = () => ({}), onPreview, onDone }) {
  const picker = filePicker(preview);
  const files = el("fieldset", { class: "stack" }, card(title, picker.nodes), between);
  const outcome = el("div", { class: "stack", id: "preview" });
  const start = button(submit, () => run(picker.listed()), { class: "primary", disabled: true });
  let changes = 0;

  const requestFor = (uploads) => ({
    batch: picker.batch,
    files: uploads.map(({ reading }) => reading.request()),
    reviewer: session.reviewer,
    ...extra(),
  });
  const waitFor = (work, headline) =>
    withActivity(work, headline, (node) => put(outcome, el("div", { class: "card" }, node)));

  const fetchPreview = latestOnly(async (change) => {
    const uploads = picker.listed();
    if (!uploads.length) return put(outcome);
    try {
      const asked = picker.arrived().then(() => post("preview", requestFor(uploads)));
      const found = await waitFor(asked, "Reading the files…");
      if (change === changes) showPreview(uploads, found);
    } catch (error) {
      if (change !== changes) return;
      const box =
        error.status === UNFIT_SETTINGS
          ? problemBox("First correct what you entered above.", error.message)
          : problemBox("The files could not be read.", error.message, button("Try again", preview));
      put(outcome, box).classList.remove("outdated");
    }
  });

  /** Nothing can be imported until the preview matches what is on the page. */
  function preview() {
    start.disabled = true;
    outcome.classList.add("outdated");
    fetchPreview(++changes);
  }

  function showPreview(uploads, { files: readings, summary, problem }) {
    uploads.forEach(({ reading }, place) => reading.show(readings[place]));
    onPreview?.(readings);
    const troubled = uploads.filter((_, place) => readings[place].problem).map(({ name }) => name);
    if (summary) put(outcome, importPreview(summary));
    else if (troubled.length)
      put(
        outcome,
        el("p", { class: "callout" }, `First settle what is asked above about ${troubled.join(", ")}.`),
      );
    else put(outcome, problemBox("These files cannot be imported together.", problem));
    outcome.classList.remove("outdated");
    start.disabled = !summary;
  }

  async function run(uploads) {
    start.disabled = files.disabled = true;
    try {
      onDone(await waitFor(post(path, requestFor(uploads)), "Importing…"));
    } catch (error) {
      if (error.body?.detail) {
        reportProblem(outcome, "Nothing was imported.", error.message);
        start.disabled = files.disabled = false;
        return;
      }
      // Without the server's reply, nobody knows. The list stays locked, and the same batch is imported once.
      const message = `${error.message} Checking again never imports anything twice.`;
      reportProblem(
        outcome,
        "It is not known whether the files were imported.",
        message,
        button("Check again", () => run(uploads)),
      );
    }
  }

  return { nodes: [files, outcome, row(start)], preview };
}
