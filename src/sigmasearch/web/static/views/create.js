// A new project: its files, its goal and its criteria.

import { card, el, folded, option, page, put } from "../lib/dom.js";
import { goTo, session } from "../lib/session.js";
import { importForm } from "../parts/import-form.js";
import {
  classesField,
  criteriaField,
  fullTextField,
  queryField,
  screenersField,
  switchField,
  valuesOf,
} from "../parts/settings-fields.js";

const GOALS = [
  ["search", "Find the relevant items", "Screen papers, e-mails or accounts with yes and no."],
  ["classify", "Sort every item into a class", "Label a few, and the model labels the rest."],
  ["survey", "Measure the share of each class", "Estimate how common each class is."],
  ["regress", "Give every item a number", "Rate a few, and the model estimates the rest."],
  ["maximize", "Find the highest values", "Measure the most promising candidates first."],
  ["minimize", "Find the lowest values", "The same where less is better, as with docking scores."],
];

export function createView(root) {
  const fields = {
    classes: classesField(),
    criteria: criteriaField(),
    query: queryField(),
    screeners: screenersField(1),
    full_text: fullTextField(false),
    embeddings: switchField(
      "Also compare texts by their meaning",
      `This downloads the language model ${session.text_model} once, and makes importing slower. Your texts stay on this computer.`,
      "",
      ["", session.text_model],
    ),
  };
  fields.embeddings.node.hidden = true;
  const chosen = () => goals.querySelector(":checked").value;
  function showFields() {
    const { kind, has_classes: hasClasses, takes_query: takesQuery } = session.goals[chosen()];
    fields.classes.node.hidden = !hasClasses;
    fields.query.node.hidden = !takesQuery;
    fields.full_text.node.hidden = kind !== "relevance";
  }
  const goals = el(
    "div",
    { class: "options", role: "radiogroup", "aria-label": "Goal", onchange: showFields },
    GOALS.map(([value, name, example], place) =>
      option({ type: "radio", name: "goal", value, checked: place === 0 }, name, example),
    ),
  );
  showFields();

  const shownFields = () => Object.fromEntries(Object.entries(fields).filter(([, { node }]) => !node.hidden));
  const team = folded(
    "Team and systematic review",
    false,
    el("div", { class: "options" }, fields.screeners.node, fields.full_text.node),
  );
  const { nodes, preview } = importForm({
    title: "Your files",
    between: card(
      "Your goal",
      goals,
      fields.classes.node,
      fields.criteria.node,
      fields.query.node,
      fields.embeddings.node,
      team,
    ),
    submit: "Create the project",
    path: "project",
    extra: () => ({ settings: { goal: chosen(), ...valuesOf(shownFields()) } }),
    onPreview(files) {
      const hasTexts = files.some(({ columns }) => Object.values(columns).includes("text"));
      fields.embeddings.node.hidden = !(session.text_model && (hasTexts || fields.embeddings.value()));
    },
    onDone: () => goTo("files"),
  });
  // These decide how the files are read.
  for (const node of [goals, fields.classes.node, fields.embeddings.node, team])
    node.addEventListener("input", preview);
  put(root, page("Start a review", nodes));
}
