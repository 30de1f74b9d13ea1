// Batches that go out as a spreadsheet, to be filled in elsewhere, and come back.

import { address, freshKey, get, post, request } from "../lib/api.js";
import {
  button,
  card,
  columns,
  el,
  field,
  form,
  link,
  muted,
  paragraph,
  put,
  row,
  select,
  small,
  stack,
  strong,
} from "../lib/dom.js";
import { count, plural } from "../lib/format.js";
import { attempt } from "../lib/notice.js";
import { goal, session } from "../lib/session.js";
import { withActivity } from "../parts/activity.js";
import { saveAs, SHEET_FORMATS } from "../parts/downloads.js";
import { oneFileZone } from "../parts/drop-zone.js";
import { reportProblem } from "../parts/problem.js";
import { stageTabs } from "../parts/stage-tabs.js";

const MOST_PROBLEMS = 20;

function outgoingCard() {
  const size = el("input", { type: "number", min: 1, max: 10_000, value: 20, required: true });
  const format = select(SHEET_FORMATS, "xlsx");
  const waiting = stack();
  const take = attempt("The batch was not made.", async () => {
    const asked = post("sheets", {
      count: size.valueAsNumber,
      format: format.value,
      reviewer: session.reviewer,
    });
    const content = await withActivity(asked, "Choosing the items…", (node) => put(waiting, node));
    saveAs(content, `-batch.${format.value}`);
  });
  const answer = goal().kind === "number" ? "value" : "answer";
  return form(
    take,
    { class: "card" },
    el("h2", {}, "1. Take a batch"),
    muted(
      `Write each ${answer} in the column “decision”. The items are held for you for 14 days, and those without one come again in your next batch.`,
    ),
    columns(field("Items", size), field("Format", format)),
    row(el("button", { class: "primary" }, "Download the batch")),
    waiting,
  );
}

function receipt(name, { entries, unchanged, notes, stale, problems }) {
  const isBlank = entries.length + unchanged + notes + stale + problems.length === 0;
  const remarks = [
    isBlank && "It has nothing in the column “decision”. Put the answers there, and bring it back again.",
    unchanged > 0 && `${plural(unchanged, "row")} said what the project had already.`,
    notes > 0 && `${plural(notes, "note")} came without an answer.`,
    stale > 0 && `${plural(stale, "unedited row")} had been changed in the project since, which stands.`,
    ...problems.slice(0, MOST_PROBLEMS),
    problems.length > MOST_PROBLEMS &&
      `And ${count(problems.length - MOST_PROBLEMS)} more rows match no item.`,
  ];
  return el(
    "div",
    { class: `callout stack ${problems.length || isBlank ? "tone-maybe" : "tone-yes"}`, role: "status" },
    strong(`Recorded ${plural(entries.length, "answer")} from `, el("bdi", {}, name), "."),
    remarks.filter(Boolean).map((remark) => paragraph(remark)),
    !isBlank && paragraph("Take the next batch above, or see the ", link("progress", "progress"), "."),
  );
}

function incomingCard() {
  const outcome = stack();
  async function read(file, column = null) {
    const [batch, { name }] = [freshKey(), file];
    const sent = request("PUT", address(`uploads/${batch}`, { name }), { body: file }).then(() =>
      post("sheets/read", { batch, name, column, reviewer: session.reviewer }),
    );
    try {
      put(
        outcome,
        receipt(name, await withActivity(sent, "Reading the answers…", (node) => put(outcome, node))),
      );
    } catch (error) {
      const { choice, detail } = error.body;
      const candidates = choice?.option === "label_column" && choice.candidates;
      const headline = detail
        ? `Nothing was recorded from ${name}.`
        : `Add ${name} again. Nothing is ever recorded twice.`;
      const buttons = candidates && candidates.map((each) => button(each, () => read(file, each)));
      reportProblem(
        outcome,
        headline,
        candidates ? "Which column holds the answers?" : error.message,
        buttons,
      );
    }
  }
  return card(
    "2. Bring it back",
    oneFileZone(read, "Choose the file", ".xlsx,.csv,.tsv", [
      strong("Drop the filled-in spreadsheet here"),
      small("Rows may be left empty, or put in another order."),
    ]),
    outcome,
  );
}

export async function batchesView(root) {
  put(
    root,
    stageTabs("batches", await get("status", { estimates: false })),
    el("div", { class: "page" }, el("h1", {}, "In batches"), outgoingCard(), incomingCard()),
  );
}
