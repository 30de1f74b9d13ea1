// How to read the files, for the cases that the readers cannot settle by themselves.

import { columns, el, field, select, small, stack } from "../lib/dom.js";

const AUTOMATIC = ["", "Automatic"];
const SEVERAL = "Separate several with commas.";

// Keyed as in sigmasearch.formats.Options.
const GROUPS = {
  Records: {
    id_column: { label: "Id column" },
    title_column: { label: "Title column" },
    text_column: { label: "Text column", several: true },
    label_column: { label: "Column of earlier decisions", placeholder: "None" },
    image_column: { label: "Column of image paths" },
    feature_columns: { label: "Columns to learn from", several: true },
    vector_columns: { label: "Vector columns", several: true, placeholder: "None" },
    hint_column: { label: "Columns of outside scores", several: true, placeholder: "None" },
    shared_columns: { label: "Columns of shared identifiers", several: true, placeholder: "None" },
  },
  Links: {
    source_column: { label: "Column of one end" },
    target_column: { label: "Column of the other end" },
    weight_column: { label: "Weight column" },
    weighting: {
      label: "Weighting",
      choices: [
        AUTOMATIC,
        ["count", "By count of rows"],
        ["amount", "By amount"],
        ["log", "By logarithm of amount"],
      ],
    },
    directed: {
      label: "Direction",
      choices: [AUTOMATIC, ["true", "From one end to the other"], ["false", "None"]],
    },
    refunds: {
      label: "Negative amounts",
      choices: [
        ["", "Refuse the file"],
        ["size", "Take their size"],
        ["drop", "Leave them out"],
      ],
    },
    unknown_ends: {
      label: "Ends without a record",
      choices: [
        ["", "Keep them as items"],
        ["drop", "Leave their links out"],
      ],
    },
  },
  "Events, linked by who took part": {
    participant_columns: { label: "Participant columns", several: true, placeholder: "None" },
    time_column: { label: "Time column" },
    time_scale: { label: "Days over which links fade" },
    strongest: { label: "Links kept for each event" },
  },
  "File format": {
    sheet: { label: "Sheet" },
    separator: { label: "Separator" },
    encoding: { label: "Encoding" },
    decimal: { label: "Decimal mark", choices: [AUTOMATIC, [".", "Point"], [",", "Comma"]] },
    header: {
      label: "First row of links",
      choices: [AUTOMATIC, ["true", "Names the columns"], ["false", "Is data"]],
    },
    skip_bad_rows: {
      label: "Unreadable rows",
      choices: [
        ["", "Refuse the file"],
        ["true", "Leave them out"],
      ],
    },
  },
};
const OPTIONS = new Map(Object.values(GROUPS).flatMap(Object.entries));
// A flag in a message, with the word "pass" before it and a known or quoted value after it.
const KNOWN_VALUE = "NAME|CHARACTER|count|amount|log|size|drop|keep|[.,]";
const FLAG = new RegExp(`(?:([Pp])ass )?\\B--(no-)?([a-z-]+)(?: (${KNOWN_VALUE})(?=\\W|$)| ("[^"]*"))?`, "g");

/** What a file can hold, by the role that the server knows it under. */
export const ROLES = {
  records: "Items to judge",
  edges: "Links between items",
  vectors: "Vectors of the items",
  labels: "Earlier decisions",
  hints: "Outside scores (hints)",
};

const optionOf = (flag) => flag.replaceAll("-", "_");

export const optionLabel = (name) => OPTIONS.get(name)?.label ?? name;

/** A reader's message with each command-line flag replaced by the name of its field on this page. */
export const inPageWords = (message) =>
  message.replace(FLAG, (whole, pass, negated, flag, value, quoted) => {
    const option = OPTIONS.get(optionOf(flag));
    const role = flag === "as-records" ? "records" : flag;
    if (!option) return Object.hasOwn(ROLES, role) ? `“${ROLES[role]}”` : whole;
    const chosen =
      quoted?.slice(1, -1) ?? option.choices?.find(([each]) => each === (value ?? String(!negated)))?.[1];
    return `${{ P: "Set ", p: "set " }[pass] ?? ""}“${option.label}”${chosen ? ` to “${chosen}”` : ""}`;
  });

/** The options of one file, which start with the nodes in `first`. */
export function readingOptions(onchange, first) {
  const controls = new Map(
    [...OPTIONS].map(([name, { choices, placeholder = "Automatic" }]) => [
      name,
      choices ? select(choices, "", { name }) : el("input", { name, placeholder, autocomplete: "off" }),
    ]),
  );
  const picked = new Map(); // Names taken from a list, which may hold commas.
  const node = el(
    "details",
    { onchange },
    el("summary", {}, "Reading options"),
    stack(
      small("Usual columns and formats are recognised. What you set here applies to this file alone."),
      first,
      Object.entries(GROUPS).map(([title, group]) => [
        el("h3", {}, title),
        columns(
          Object.entries(group).map(([name, { label, several }]) =>
            field(label, controls.get(name), several && SEVERAL),
          ),
        ),
      ]),
    ),
  );

  function valueOf(name) {
    const { value } = controls.get(name);
    if (!OPTIONS.get(name).several) return value;
    return picked.get(name) === value
      ? [value]
      : value
          .split(",")
          .map((part) => part.trim())
          .filter(Boolean);
  }

  return {
    node,
    values: () =>
      Object.fromEntries(
        [...controls].filter(([, { value }]) => value).map(([name]) => [name, valueOf(name)]),
      ),
    pick(name, value) {
      controls.get(name).value = value;
      picked.set(name, value);
    },
    /** Mark the fields that a message mentions, and return the first. */
    markMentioned(message) {
      const mentioned = [...message.matchAll(FLAG)]
        .map((match) => controls.get(optionOf(match[3])))
        .filter(Boolean);
      for (const control of controls.values())
        control.parentNode.classList.toggle("mentioned", mentioned.includes(control));
      return mentioned[0];
    },
  };
}
